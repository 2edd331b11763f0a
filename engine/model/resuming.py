"""Truncate-and-resume: what a model is shown of a partial proof, in search and in training."""

from dataclasses import dataclass

from proofgrove.engine.model import answers
from proofgrove.engine.model.posing import Setting
from proofgrove.engine.model.prompts import INDENT, Problem, proof_lines, state_comment
from proofgrove.engine.search.tree import Code


@dataclass(frozen=True)
class Resumption:
    problem: Problem
    before: str
    """The tactics that a completion goes on from."""

    def added(self, completion: str) -> str:
        return answers.continuation(completion, len(INDENT) if self.problem.prefix else None)

    def whole(self, completion: str) -> str:
        return self.before + self.added(completion)


def resume(
    setting: Setting,
    root_goal: str,
    code: Code | None = None,
    goals: tuple[str, ...] = (),
    notes: str = "",
) -> Resumption:
    """From `code`, or from the start. Any `goals` are shown as the state after the code."""
    statement = setting.statement(root_goal, is_root=True)
    opening = statement.with_prologue("")
    code = code or Code(opening)
    before, column = code.before.rstrip(" "), code.column
    if before and not before.endswith("\n"):
        line = before.rpartition("\n")[2]
        before, column = f"{before}\n", len(line) - len(line.lstrip(" ·")) + 2
    problem = Problem(
        setting,
        statement,
        goals[0] if goals else root_goal,
        notes,
        prefix=proof_lines(before.removeprefix(opening)),
        state=state_comment(goals, column + len(INDENT)) if goals else "",
    )
    return Resumption(problem, before)
