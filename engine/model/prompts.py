"""Builds prompts. Search and training both use these functions, so they cannot drift apart."""

import sys
import textwrap
from dataclasses import dataclass

from proofgrove.engine.lean.results import Fault
from proofgrove.engine.model import answers
from proofgrove.engine.model.backend import Message, Query
from proofgrove.engine.model.profile import Profile, fill_slots
from proofgrove.engine.model.statements import PromptContext, Statement
from proofgrove.engine.search.tree import Code
from proofgrove.engine.source.text import Source

INDENT = "  "
STATE_OPENING = "/- tactic state:\n"


def state_comment(goals: tuple[str, ...], column: int) -> str:
    margin = " " * column
    lines = "".join(f"{margin}  {line}\n" for line in "\n\n".join(goals).split("\n"))
    return f"{margin}{STATE_OPENING}{lines}{margin}-/\n"


def proof_lines(script: str) -> str:
    """Tactics as they stand under `:= by`, ending with a line break."""
    return textwrap.indent(script.rstrip(), INDENT) + "\n" if script.strip() else ""


@dataclass(frozen=True)
class Problem:
    context: PromptContext
    statement: Statement
    goal: str
    notes: str = ""
    """Words for the model: the user's hints, premises, failed attempts."""
    prefix: str = ""
    state: str = ""

    def proof_in(self, reply: str) -> str:
        """The tactics for the goal in a chat model's reply."""
        shown = self.context.header(self.statement, sys.maxsize)
        script = answers.proof_in(reply, self.statement.name, known=shown)
        return script and self.statement.with_prologue(script)

    def query(self, profile: Profile, with_thoughts: bool, room: int) -> Query:
        informal = "\n".join(filter(None, [self.context.informal, self.notes]))
        informal = informal.replace("-/", "- /").replace("/-", "/ -").replace("```", "'''")
        slots = {
            "doc": f"/-- {informal}-/\n" if informal else "",
            "informal": informal,
            "statement": self.statement.text,
            "goal": self.goal,
            "prefix": self.prefix,
            "state": self.state,
        }
        uses_cot = profile.cot_prompt and (with_thoughts or profile.always_cot)
        template = profile.cot_prompt if uses_cot else profile.prompt
        spare = room - len(fill_slots(template, header="", **slots)) - len(profile.system)
        text = fill_slots(template, header=self.context.header(self.statement, spare), **slots)
        system: tuple[Message, ...] = (("system", profile.system),) if profile.system else ()
        prompt = (*system, ("user", text)) if profile.kind == "chat" else text
        return Query(prompt, profile.max_tokens, profile.temperature, profile.top_p, profile.stop)


@dataclass(frozen=True)
class Resumption:
    """Truncate-and-resume: what a model is shown of a partial proof."""

    problem: Problem
    before: str
    """The tactics that a completion goes on from."""

    def added(self, completion: str) -> str:
        return answers.continuation(completion, len(INDENT) if self.problem.prefix else None)

    def whole(self, completion: str) -> str:
        return self.before + self.added(completion)


def resume(
    context: PromptContext,
    root_goal: str,
    code: Code | None = None,
    goals: tuple[str, ...] = (),
    notes: str = "",
) -> Resumption:
    """From `code`, or from the start. Any `goals` are shown as the state after the code."""
    statement = context.statement(root_goal, is_root=True)
    opening = statement.with_prologue("")
    code = code or Code(opening)
    before, column = code.before.rstrip(" "), code.column
    if before and not before.endswith("\n"):
        line = before.rpartition("\n")[2]
        before, column = f"{before}\n", len(line) - len(line.lstrip(" ·")) + 2
    problem = Problem(
        context,
        statement,
        goals[0] if goals else root_goal,
        notes,
        prefix=proof_lines(before.removeprefix(opening)),
        state=state_comment(goals, column + len(INDENT)) if goals else "",
    )
    return Resumption(problem, before)


def marked_error(script: str, fault: Fault) -> str:
    """The error in the form that Goedel-Prover-V2 was trained to correct."""
    lines = script.split("\n")
    place = fault.place or Source(script).end
    number = min(place.line, len(lines)) - 1
    line = lines[number]
    marked = f"{line[: place.column]}<error>{line[place.column :]}</error>"
    code = proof_lines(
        "\n".join([*lines[max(number - 4, 0) : number], marked, *lines[number + 1 :][:1]])
    )
    message = fault.message[:1500]
    return f"\nError 1:\n\nCorresponding Code:\n```lean4\n{code}```\n\nError Message: {message}\n"
