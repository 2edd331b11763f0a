"""A model as a proposer. Each expansion is one generation."""

import asyncio
import contextlib
import random
from collections import Counter, deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial

from proofgrove.engine import events
from proofgrove.engine.lean.hole import Hole
from proofgrove.engine.lean.results import printed
from proofgrove.engine.lean.supervisor import RequestFailed
from proofgrove.engine.lean.worker import Worker
from proofgrove.engine.model.answers import after_thoughts
from proofgrove.engine.model.backend import Message, Query, Reply
from proofgrove.engine.model.client import ModelClient
from proofgrove.engine.model.profile import fill_slots
from proofgrove.engine.model.prompts import Problem, marked_error, resume
from proofgrove.engine.model.repair import repairs
from proofgrove.engine.model.statements import PromptContext
from proofgrove.engine.search.expander import Expander
from proofgrove.engine.search.move import Attempt, Move
from proofgrove.engine.search.roles import Brief
from proofgrove.engine.search.tree import Code, Node
from proofgrove.engine.settings import Settings
from proofgrove.engine.source.layout import clean, hang

_CHECK_SECONDS = 60.0
_RESEMBLING = 3
_MOST_UNANSWERED = 3
_FAILURES_SHOWN = 8


@dataclass(frozen=True)
class _Exchange:
    """A conversation about one problem, up to the model's last answer or to Lean's error."""

    problem: Problem
    query: Query
    round: int = 0
    retry_of: int | None = None


def briefing(brief: Brief) -> str:
    """VERITAS's brief, in words."""
    lines = [f"Strategy: {brief.plan.strategy}."]
    if brief.premises:
        lines += ["Lemmas that may help:", *(f"{p.name} : {p.statement}" for p in brief.premises)]
    if brief.hints:
        lines.append(f"Suggested tactics: {'; '.join(brief.hints)}")
    distinct = {attempt.text: attempt for attempt in brief.failures if attempt.move.is_draft}
    for text, attempt in [*distinct.items()][-_FAILURES_SHOWN:]:
        error = attempt.fault.message[:300] if attempt.fault else ""
        lines.append(f"This failed:\n{text[:400]}\nLean said: {error}")
    return "\n".join(lines)


class ModelProposer:
    def __init__(
        self,
        expander: Expander,
        worker: Worker,
        hole: Hole,
        client: ModelClient,
        settings: Settings,
    ) -> None:
        self._worker = worker
        self._client = client
        self._expander = expander
        self._settings = settings
        self._profile = client.model.profile
        self._context = PromptContext(hole.source.text[: hole.source.offset(hole.start)])
        self._random = random.Random(settings.seed)
        self._generations = 0
        self._exchanges: dict[tuple[Node, str], _Exchange] = {}
        self._corrections: dict[Node, deque[_Exchange]] = {}
        self._unanswered: Counter[Node] = Counter()

    def promise(self, node: Node) -> float:
        return 0.0 if self._client.failure or self._unanswered[node] >= _MOST_UNANSWERED else 1.0

    async def propose(self, node: Node, notes: str = "") -> list[Move]:
        if corrections := self._corrections.get(node):
            exchange = corrections.popleft()
            return await self._converse(node, exchange, lambda _: exchange.query)
        notes = "\n".join(filter(None, [*self._settings.hint, notes]))
        if self._profile.kind == "resume":
            return await self._resume(node, notes)
        statement = self._context.statement(node.goals[0].text, is_root=node.parent is None)
        problem = Problem(self._context, statement, "\n\n".join(printed(node.goals)), notes)
        compose = partial(problem.query, self._profile, self._uses_cot(node))
        return await self._converse(node, _Exchange(problem, compose(0)), compose)

    async def whole_proofs(self, root: Node, count: int) -> list[Move]:
        return await self._several(root, "", count)

    async def next_steps(self, node: Node, brief: Brief, count: int) -> list[Move]:
        moves, retried = await self._several(node, briefing(brief), count), brief.last_failed_draft
        return [
            move if move.retry_of is not None else replace(move, retry_of=retried) for move in moves
        ]

    async def react(self, attempt: Attempt) -> list[Move]:
        move, fault = attempt.move, attempt.fault
        exchange = self._exchanges.pop((attempt.node, move.text), None)
        if fault is None:
            return []
        if exchange and exchange.round < self._profile.repair_rounds:
            errors = marked_error(attempt.text, fault)
            feedback = fill_slots(self._profile.repair_prompt, round=exchange.round, errors=errors)
            query = _continued(exchange.query, ("user", feedback))
            correction = _Exchange(exchange.problem, query, exchange.round + 1, attempt.number)
            self._corrections.setdefault(attempt.node, deque()).append(correction)
        if not (move.is_draft and self._settings.repair):
            return []
        versions = await repairs(attempt.text, fault, partial(self._resembling, attempt.node))
        # A mended proof gets only one further guess, so that guesses cannot multiply.
        mended = replace(move, source="mended", continues=attempt.follows, retry_of=attempt.number)
        return [
            replace(mended, text=text)
            for text in versions[: 1 if move.source == "mended" else None]
        ]

    async def _resembling(self, node: Node, name: str) -> list[str]:
        with contextlib.suppress(RequestFailed):
            return await self._worker.resembling(node.state, name, _RESEMBLING)
        return []

    async def _several(self, node: Node, notes: str, count: int) -> list[Move]:
        batches = await asyncio.gather(*(self.propose(node, notes) for _ in range(count)))
        return [move for batch in batches for move in batch]

    def _uses_cot(self, node: Node) -> bool:
        """The mixture gives each style half of the trees, or of a single tree's generations."""
        self._generations += 1
        turn = node.tree if self._settings.trees > 1 else self._generations
        return self._settings.prompt == "cot" or (self._settings.prompt == "mix" and turn % 2 == 0)

    async def _resume(self, node: Node, notes: str) -> list[Move]:
        """Truncate-and-resume: the model goes on from one of the codes that reached the node."""
        code = self._random.choice(node.codes) if node.parent else None
        shown = printed(node.goals) if node.parent and self._settings.state_comment else ()
        resumed = resume(self._context, self._expander.root.goals[0].text, code, shown, notes)
        compose = partial(resumed.problem.query, self._profile, self._uses_cot(node))
        answer = await self._ask(node, compose)
        if answer is None:
            return []
        return self._moves(node, answer, [resumed.added(answer[1].text)], Code(resumed.before))

    async def _converse(
        self, node: Node, exchange: _Exchange, compose: Callable[[int], Query]
    ) -> list[Move]:
        answer = await self._ask(node, compose)
        if answer is None:
            return []
        query, reply = answer
        if self._profile.kind == "step":
            return self._moves(node, answer, [clean(reply.text)])
        script = exchange.problem.proof_in(reply.text)
        if script and len(node.goals) > 1:
            script = f"· {hang(script, 2)}"
        moves = self._moves(node, answer, [script], retry_of=exchange.retry_of)
        said = after_thoughts(reply.text)
        for move in moves:
            self._exchanges[node, move.text] = replace(
                exchange, query=_continued(query, ("assistant", said))
            )
        return moves

    async def _ask(self, node: Node, compose: Callable[[int], Query]) -> tuple[Query, Reply] | None:
        answer = await self._client.ask(compose)
        if answer is None:
            self._unanswered[node] += 1
        return answer

    def _moves(
        self,
        node: Node,
        answer: tuple[Query, Reply],
        scripts: Iterable[str],
        continues: Code | None = None,
        retry_of: int | None = None,
    ) -> list[Move]:
        query, reply = answer
        texts = tuple(filter(str.strip, scripts))
        name = self._client.model.backend.name
        self._expander.emit(
            events.Proposed(node.number, name, texts, query.text, reply.text, reply.tokens)
        )
        if not texts:
            self._client.notify(f"A reply of {name} held no proof. If all do, check --profile.")
        return [
            Move(text, "model", 0.5, _CHECK_SECONDS, continues, True, retry_of) for text in texts
        ]


def _continued(query: Query, message: Message) -> Query:
    assert not isinstance(query.prompt, str)
    return replace(query, prompt=(*query.prompt, message))
