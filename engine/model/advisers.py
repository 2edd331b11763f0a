"""VERITAS's roles, played by a chat model. Without a usable answer, the built-in role decides."""

from collections.abc import Sequence
from typing import Annotated, TypeVar, get_args

import msgspec

from proofgrove.engine import events
from proofgrove.engine.lean.results import Premise
from proofgrove.engine.model import answers
from proofgrove.engine.model.backend import Query
from proofgrove.engine.model.client import ModelClient
from proofgrove.engine.model.proposer import ModelProposer, briefing
from proofgrove.engine.search import roles
from proofgrove.engine.search.move import Move
from proofgrove.engine.search.tree import Node
from proofgrove.engine.source.layout import clean

T = TypeVar("T")

_SHORTLIST = 16
_STRATEGIST = f"""\
You plan Lean 4 proofs, and write no tactics. Answer with one JSON object:
{{"strategy": one of {", ".join(get_args(roles.Strategy))}, "depth": the steps needed, 1 to 5, \
"rationale": one sentence}}"""
_RETRIEVER = """\
You choose the lemmas most likely to help with a Lean 4 goal. Answer with one JSON object:
{"lemmas": names from the list, the most useful first}"""
_CRITIC = """\
You judge how near a Lean 4 proof state is to a proof. Answer with one JSON object:
{"value": a number, "next_tactics": at most three, "prune": true if the goal cannot be proved, \
"rationale": one sentence}
Values: 1 closed; 0.7 to 0.9 one or two steps left; 0.4 to 0.6 well typed but no nearer; \
0.1 to 0.3 errors that can be mended; 0 hopeless."""
_TACTICIAN = """\
You write Lean 4 tactics. Give each candidate in a ```lean4 block of its own, with no prose.
Never repeat a failed attempt. Replace an unknown name by the nearest of the given lemmas.
On a type mismatch keep the lemma and mend its arguments. On "no goals" drop the last tactic.
Try simple tactics before combinators."""


class _Ranking(msgspec.Struct):
    lemmas: list[str]


class _Rating(msgspec.Struct):
    value: Annotated[float, msgspec.Meta(ge=0, le=1)]
    next_tactics: list[str] = []
    prune: bool = False
    rationale: str = ""


def _conversation(system: str, request: str, room: int) -> tuple[tuple[str, str], ...]:
    """The goal stands last in a request, so it is the start that gives way."""
    return ("system", system), ("user", request[-max(room - len(system), 200) :])


def _listed(premises: Sequence[Premise]) -> str:
    return "".join(f"{premise.name} : {premise.statement}\n" for premise in premises)


class ChatAdviser:
    """Plays the Strategist, the Retriever or the Critic, in place of the built-in ones."""

    def __init__(self, client: ModelClient, builtin: roles.Roles, emit: events.Listener) -> None:
        self._client = client
        self._builtin = builtin
        self._emit = emit

    async def plan(self, node: Node) -> roles.Plan:
        *_, root = node.lineage()
        request = f"The theorem:\n{root.goals[0].text}\n\nThe goal now:\n{node.goals[0].text}"
        plan = await self._ask(node, "Strategist", _STRATEGIST, request, 256, roles.Plan)
        return plan or await self._builtin.strategist.plan(node)

    async def retrieve(self, node: Node, count: int) -> Sequence[Premise]:
        found = await self._builtin.retriever.retrieve(node, _SHORTLIST)
        request = f"Lemmas:\n{_listed(found)}\nThe goal:\n{node.goals[0].text}"
        ranking = await self._ask(node, "Retriever", _RETRIEVER, request, 256, _Ranking)
        ranks = {name: rank for rank, name in enumerate(ranking.lemmas if ranking else ())}
        return sorted(found, key=lambda premise: ranks.get(premise.name, len(ranks)))[:count]

    async def assess(
        self, node: Node, signals: roles.Signals, premises: Sequence[Premise]
    ) -> roles.Assessment:
        steps = "\n".join(reversed([above.step for above in node.lineage() if above.step][:5]))
        request = (
            f"Lemmas:\n{_listed(premises)}\nThe last tactics:\n{steps}\n\n"
            f"Lean's signals for the last attempt: {signals}\n\nThe goal:\n{node.goals[0].text}"
        )
        if rating := await self._ask(node, "Critic", _CRITIC, request, 128, _Rating):
            hints = tuple(rating.next_tactics[:3])
            return roles.Assessment(rating.value, hints, rating.prune, rating.rationale)
        return await self._builtin.critic.assess(node, signals, premises)

    async def _ask(
        self, node: Node, role: str, system: str, request: str, tokens: int, shape: type[T]
    ) -> T | None:
        answer = await self._client.ask(
            lambda room: Query(_conversation(system, request, room), tokens, 0.3)
        )
        if answer is None:
            return None
        query, reply = answer
        self._emit(events.Proposed(node.number, role, (), query.text, reply.text, reply.tokens))
        if (found := answers.object_in(reply.text, shape)) is None:
            self._client.notify(f"The {role}'s model gave no valid JSON. The built-in one is used.")
        return found


class ChatTactician(ModelProposer):
    """A model that follows instructions gives all of a step's candidates in one call."""

    async def whole_proofs(self, root: Node, count: int) -> list[Move]:
        return await self._request(root, f"Give {count} different complete proofs.", count, None)

    async def next_steps(self, node: Node, brief: roles.Brief, count: int) -> list[Move]:
        request = f"{briefing(brief)}\n\nGive {count} different ways to go on."
        return await self._request(node, request, count, brief.last_failed_draft)

    async def _request(self, node: Node, task: str, count: int, retried: int | None) -> list[Move]:
        statement = self._context.statement(node.goals[0].text, is_root=node.parent is None)
        goal = f"{statement.text} := by"

        def compose(room: int) -> Query:
            header = self._context.header(statement, room - len(task) - len(goal) - len(_TACTICIAN))
            hints = "".join(f"Hint: {hint}\n" for hint in self._settings.hint)
            request = f"{hints}{task}\n\n```lean4\n{header}{goal}\n```"
            return Query(_conversation(_TACTICIAN, request, room), 512, 0.8, 0.95)

        answer = await self._ask(node, compose)
        if answer is None:
            return []
        blocks = answers.code_blocks(answer[1].text)[:count]
        scripts = (answers.proof_in(f"```\n{block}```", statement.name) for block in blocks)
        texts = [clean(statement.with_prologue(script)) for script in scripts if script]
        return self._moves(node, answer, texts, retry_of=retried)
