"""Takes the proof of a goal to every other place where that goal stands."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from proofgrove.engine.lean.results import Goal
from proofgrove.engine.search.collector import ProofCollector
from proofgrove.engine.search.growth import TreeBuilder
from proofgrove.engine.search.move import Attempt, Move
from proofgrove.engine.search.tree import Node
from proofgrove.engine.source.layout import hang
from proofgrove.engine.source.script import followed_by, render


class ProofReuse:
    def __init__(
        self,
        builder: TreeBuilder,
        collector: ProofCollector[Any],
        attempt: Callable[[Node, Sequence[Move]], Awaitable[list[Attempt]]],
    ) -> None:
        self._forest, self._gaps = builder.forest, builder.gaps
        self._collector, self._subgoals = collector, collector.subgoals
        self._attempt = attempt
        self._replayed: set[tuple[Node, str]] = set()

    async def spread(self, proved: Sequence[Goal], visited: Sequence[Node]) -> None:
        """`proved` are goals that have just been proved, and `visited` nodes just reached."""
        for node in [*visited, *(node for goal in proved for node in self._forest.facing(goal))]:
            if self._can_skip_first_goal(node):
                await self._skip_first_goal(node)
        for node in [*self._gaps] if proved else visited:
            is_closed = node in self._gaps and all(goal in self._subgoals for goal in node.goals)
            if is_closed and not self._collector.is_done:
                await self._resume_drafts(node)

    def _can_skip_first_goal(self, node: Node) -> bool:
        """Whether that goal is proved, and the state beyond it is not in the tree."""
        return (
            len(node.goals) > 1
            and node.goals[0] in self._subgoals
            and not self._collector.is_done
            and not any(above.goals[0] in self._subgoals for above in node.serves)
            and not self._forest.find(node.tree, node.nested, node.conditional, node.goals[1:])
        )

    async def _skip_first_goal(self, node: Node) -> None:
        proof = self._subgoals[node.goals[0]]
        text = f"· {hang(render(proof.script), 2)}"
        if (node, text) not in self._replayed:
            self._replayed.add((node, text))
            [attempt] = await self._attempt(node, [Move(text, "known subgoal", weight=1.0)])
            if attempt.fault:
                self._subgoals.retract({proof.reduction})

    async def _resume_drafts(self, gap: Node) -> None:
        text = render(followed_by("", [self._subgoals[goal].script for goal in gap.goals]))
        codes = dict.fromkeys(self._gaps.pop(gap))
        await self._attempt(
            gap,
            [Move(code.ending(text), "repair", continues=code, is_draft=True) for code in codes],
        )
