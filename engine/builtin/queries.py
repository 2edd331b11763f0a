"""Asks Lean about the goals of one hole. A question that Lean declines gets an empty answer."""

import contextlib
import itertools
from collections.abc import Sequence
from dataclasses import replace

from proofgrove.engine.builtin.candidate import Candidate
from proofgrove.engine.builtin.goal import GoalView, joined
from proofgrove.engine.builtin.vocabulary import Vocabulary
from proofgrove.engine.lean.formulas import Formulas
from proofgrove.engine.lean.protocol import NameKind
from proofgrove.engine.lean.results import Goal, Limits, Premise
from proofgrove.engine.lean.schemes import Case, PrincipleUse, Schemes
from proofgrove.engine.lean.shape import Shape
from proofgrove.engine.lean.supervisor import RequestFailed
from proofgrove.engine.lean.testing import Effort, TestReport
from proofgrove.engine.lean.theory import Theory
from proofgrove.engine.lean.worker import Worker
from proofgrove.engine.search.tree import Node

_PROBE_HEARTBEATS = 3000


class GoalQueries:
    def __init__(self, worker: Worker, probe_seconds: float = 2.0) -> None:
        self.worker = worker
        self._quick = Limits(probe_seconds, heartbeats=_PROBE_HEARTBEATS)
        self._views: dict[Goal, tuple[GoalView, Node]] = {}
        self._premises: dict[tuple[Goal, int, int], Sequence[Premise]] = {}
        self._theories: list[Theory] = []
        self._cases: dict[tuple[str, PrincipleUse], Sequence[Case]] = {}

    async def goal(self, node: Node) -> GoalView:
        if node.goals[0] not in self._views:
            shape = Shape(joined(()))
            with contextlib.suppress(RequestFailed):
                shape = await self.worker.shape(node.state)
            self._views.setdefault(node.goals[0], (GoalView(shape), node))
        return self._views[node.goals[0]][0]

    async def spelled(self, node: Node, candidates: Sequence[Candidate]) -> list[Candidate]:
        """With the goal's terms written out. One with a term that has no text is left out."""
        texts = await self.spell(node, [candidate.text for candidate in candidates])
        return [replace(c, text=text) for c, text in zip(candidates, texts, strict=True) if text]

    async def spell(self, node: Node, texts: Sequence[str]) -> list[str | None]:
        return await self.worker.spell(self._views[node.goals[0]][1].state, texts)

    async def first_accepted(
        self, node: Node, choices: Sequence[Sequence[str]]
    ) -> list[str | None]:
        """Of each list of quick tactics, the first that works, with its terms written out."""
        texts = [text for tactics in choices for text in tactics]
        spelled = dict(zip(texts, await self.spell(node, texts), strict=True))
        accepted: list[str | None] = [None] * len(choices)
        for turn in itertools.zip_longest(*choices):
            tried = [None if accepted[i] else spelled.get(text) for i, text in enumerate(turn)]
            results = self.worker.run(
                node.state, [*dict.fromkeys(filter(None, tried))], self._quick
            )
            async with contextlib.aclosing(results):
                working = {result.candidate async for result in results if not result.fault}
            accepted = [b if b in working else a for a, b in zip(accepted, tried, strict=True)]
        return accepted

    async def formulas(self, node: Node, lemmas: Sequence[str]) -> Formulas:
        with contextlib.suppress(RequestFailed):
            return await self.worker.formulas(self._views[node.goals[0]][1].state, lemmas)
        return Formulas(Shape(joined(())), joined(()))

    async def vocabulary(self, node: Node) -> Vocabulary:
        """Lean is asked again only for a goal with a symbol that no earlier answer covers."""
        goal = await self.goal(node)
        for theory in self._theories:
            if theory.covers(goal.shape.symbols):
                return Vocabulary(theory, goal)
        theory = Theory()
        with contextlib.suppress(RequestFailed):
            theory = await self.worker.theory(node.state)
            self._theories.append(theory)
        return Vocabulary(theory, goal)

    async def schemes(self, node: Node) -> Schemes:
        with contextlib.suppress(RequestFailed):
            return await self.worker.schemes(node.state)
        return Schemes()

    async def without_notation(self, node: Node, instances: Sequence[str]) -> dict[str, str]:
        with contextlib.suppress(RequestFailed):
            return await self.worker.without_notation(node.state, instances)
        return {}

    async def examples(self, node: Node, effort: Effort) -> TestReport:
        with contextlib.suppress(RequestFailed):
            return await self.worker.test(node.state, effort, denied=True)
        return TestReport()

    async def cases(self, node: Node, name: str, use: PrincipleUse) -> Sequence[Case]:
        if (name, use) not in self._cases:
            found: Sequence[Case] = ()
            with contextlib.suppress(RequestFailed):
                found = await self.worker.cases(node.state, name, use)
            self._cases[name, use] = found
        return self._cases[name, use]

    async def retrieve(self, node: Node, count: int) -> Sequence[Premise]:
        """As the Retriever of VERITAS."""
        with contextlib.suppress(RequestFailed):
            return await self.worker.premises(node.state, count, statements=True)
        return ()

    async def premises(
        self, node: Node, count: int, depth: int = 0, favoured: Sequence[str] = ()
    ) -> Sequence[Premise]:
        if (key := (node.goals[0], count, depth)) not in self._premises:
            with contextlib.suppress(RequestFailed):
                asking = self.worker.premises(node.state, count, depth=depth, favoured=favoured)
                self._premises[key] = await asking
        return self._premises.get(key, ())

    async def kinds(self, node: Node, names: Sequence[str]) -> dict[str, NameKind]:
        with contextlib.suppress(RequestFailed):
            return await self.worker.kinds(node.state, names)
        return {}
