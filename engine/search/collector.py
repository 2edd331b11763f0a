"""Sends the tree's whole proofs to the gate, and keeps the best one that it accepts."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import Generic, Protocol, TypeVar

from proofgrove.engine import events
from proofgrove.engine.lean.results import Fault, Goals
from proofgrove.engine.search.objections import Objections
from proofgrove.engine.search.subgoals import Reduction, Subgoals
from proofgrove.engine.search.tree import Node
from proofgrove.engine.source.script import for_any_goal, render


class Accepted(Protocol):
    @property
    def depends_on(self) -> tuple[str, ...]: ...


Fill = TypeVar("Fill", bound=Accepted)


class ProofCollector(Generic[Fill]):
    """`given` are the unproved things that `goals` mention, so that a proof may rest on them."""

    def __init__(
        self,
        goals: Goals,
        given: Iterable[str],
        judge: Callable[[str], Awaitable[Fill | Fault]],
        emit: events.Listener,
    ) -> None:
        self.best: Fill | None = None
        self.accepted = asyncio.Event()
        """Set whenever `best` changes."""
        self.given = frozenset(given)
        self.subgoals = Subgoals()
        self.origins: dict[Reduction, Node] = {}
        """Where in the tree each reduction first led."""
        self.objections = Objections()
        self._goals = goals
        self._judge = judge
        self._emit = emit
        self._turn = asyncio.Lock()
        self._judged: set[str] = set()
        self._unjudged: dict[str, Sequence[Node]] = {}
        """Proofs whose check was cut short, with the nodes at which they end."""

    def is_outright(self, depends: Iterable[str]) -> bool:
        return self.given.issuperset(depends)

    @property
    def is_done(self) -> bool:
        """Whether no better fill can be hoped for."""
        return self.best is not None and self.is_outright(self.best.depends_on)

    async def review(self, leaf: Node | None) -> None:
        """Judges what the proved subgoals add up to, or else the code that reached `leaf`."""
        subgoals = self.subgoals
        async with self._turn:
            while not self.is_done and all(goal in subgoals for goal in self._goals):
                proofs = [subgoals[goal] for goal in self._goals]
                used = {reduction for proof in proofs for reduction in proof.reductions()}
                ends = [self.origins[found] for found in used if found in self.origins]
                script = for_any_goal([proof.script for proof in proofs])
                accepted = await self.submit(render(script), ends)
                if self.is_done:
                    return
                if self.best:
                    subgoals.retract(found for found in subgoals.reductions if found.conditional)
                if not (accepted and any(found.conditional for found in used)):
                    barred = [r for r in subgoals.reductions if self.objections.bars(*r.steps)]
                    subgoals.retract([*barred, *(found for found in used if not found.subgoals)])
            if leaf and not self.is_done and not (leaf.conditional and self.best):
                await self.submit(leaf.codes[0].before.rstrip(), [leaf])

    async def catch_up(self) -> None:
        """Judges the proofs whose check was cut short, and what has been proved since."""
        async with self._turn:
            for script, ends in [*self._unjudged.items()]:
                if not self.is_done:
                    await self.submit(script, ends)
        await self.review(None)

    async def submit(self, script: str, ends: Sequence[Node] = ()) -> bool:
        """A proof with no `ends` comes from outside the tree, so its fault teaches nothing."""
        if script in self._judged:
            return False
        self._unjudged[script] = ends
        verdict = await self._judge(script)
        if not isinstance(verdict, Fault) or verdict.is_verdict:
            self._judged.add(script)
            del self._unjudged[script]
        if isinstance(verdict, Fault):
            self._emit(events.ProofRejected(script, verdict.message))
            if ends:
                self.objections.add(verdict)
            return False
        if not self.best or len(verdict.depends_on) < len(self.best.depends_on):
            self.best = verdict
            path = sorted({node.number for end in ends for node in end.lineage()})
            self._emit(events.ProofFound(tuple(path), script, verdict.depends_on))
            self.accepted.set()
        return True
