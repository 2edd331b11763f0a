"""Expands a node: runs moves in Lean, and hands what worked to the tree and the collector."""

import contextlib
import itertools
from collections.abc import AsyncGenerator, Callable, Sequence
from dataclasses import replace
from typing import Any

from proofgrove.engine import events
from proofgrove.engine.lean.error_classes import error_class
from proofgrove.engine.lean.results import Fault, Goal, Limits, Result, State
from proofgrove.engine.runtime.tasks import task_group
from proofgrove.engine.search.collector import ProofCollector
from proofgrove.engine.search.frontier import Frontier
from proofgrove.engine.search.growth import TreeBuilder
from proofgrove.engine.search.move import Attempt, Move, Proposer
from proofgrove.engine.search.reuse import ProofReuse
from proofgrove.engine.search.segments import Stretch, reductions_of
from proofgrove.engine.search.stepper import Stepper
from proofgrove.engine.search.tree import Code, Node
from proofgrove.engine.source.text import Source

Checker = Callable[[State, Sequence[str], Limits], AsyncGenerator[tuple[str, Result]]]
"""All that a search asks of Lean: to run candidates at a state, and give each with its result."""

_MENDING_ROUNDS = 4
_NO_PROGRESS = Fault("lean", "the tactic made no progress")
_UNPROVED = Fault("refused", "it cites an unproved lemma, and an outright proof is being sought")
_LINTED = Fault("refused", "a linter that fails the build has objected to this tactic")


class Expander:
    def __init__(
        self,
        state: State,
        check: Checker,
        collector: ProofCollector[Any],
        emit: events.Listener,
        stepper: Stepper,
        *,
        repairs: bool,
    ) -> None:
        self.collector = collector
        self.emit = emit
        self.stepper = stepper
        self.builder = TreeBuilder(collector.given, emit, repairs=repairs)
        self.forest = self.builder.forest
        self.root = self.builder.plant(state)
        self.frontier = Frontier(collector, emit)
        self.checks = 0
        self.conjectures: dict[Goal, str] = {}
        """The statements that passed testing, by the goal of proving each."""
        self._check = check
        self._reuse = ProofReuse(self.builder, collector, self.attempt)
        self._numbers = itertools.count()
        self._stretches: dict[Node, Stretch] = {}

    async def expand(self, node: Node, proposer: Proposer) -> list[Attempt]:
        """Asks the proposer once, and checks its moves and whatever it makes of their errors."""
        return await self.attempt_all(node, await proposer.propose(node), proposer)

    async def attempt_all(
        self, node: Node, moves: Sequence[Move], proposer: Proposer, *, mends: bool = True
    ) -> list[Attempt]:
        """The check phase of an expansion. It returns when the update phase may begin."""
        await self.stepper.enter("check")
        attempts: list[Attempt] = []
        for _ in range(1 + _MENDING_ROUNDS * mends):
            latest = await self.attempt(node, moves)
            attempts += latest
            moves = [move for attempt in latest for move in await proposer.react(attempt)]
        if node.goals and not proposer.promise(node):
            self.emit(events.NodeClosed(node.number, "its proposer has nothing left to try"))
        await self.stepper.enter("update")
        return attempts

    async def attempt(self, node: Node, moves: Sequence[Move]) -> list[Attempt]:
        """Checks the moves at once, on all cores."""
        batches: dict[tuple[Node, Code, Limits], dict[str, Move]] = {}
        for move in moves:
            start, code, text = self.builder.starting_point(node, move)
            limits = Limits(move.seconds, nested=move.is_draft)
            batches.setdefault((start, code, limits), {}).setdefault(text, move)
        attempts: list[Attempt] = []

        async def check(start: Node, code: Code, limits: Limits, batch: dict[str, Move]) -> None:
            async with contextlib.aclosing(self._check(start.state, [*batch], limits)) as results:
                async for text, result in results:
                    attempts.append(await self._absorb(node, batch[text], start, code, result))

        async with task_group() as group:
            for key, batch in batches.items():
                group.create_task(check(*key, batch))
        return attempts

    async def _absorb(
        self, node: Node, move: Move, start: Node, code: Code, result: Result
    ) -> Attempt:
        collector, frontier, known = self.collector, self.frontier, len(self.forest.nodes)
        self.checks += 1
        if collector.best and not all(collector.is_outright(step.depends) for step in result.steps):
            result = replace(result, steps=(), fault=_UNPROVED)
        if move.source != "you" and collector.objections.bars(result.candidate):
            result = replace(result, steps=(), fault=_LINTED)
        stretch = self._stretches.get(start) or Stretch(start.goals)
        reductions, stretches = reductions_of(result, stretch, collector.given)
        path = self.builder.insert(start, code, move, result)
        for step, on_path in path.items():
            self._stretches.setdefault(on_path, stretches[step])
            if step in reductions:
                collector.origins.setdefault(reductions[step], on_path)
        reached = [start, *path.values()][-1]
        added = self.forest.nodes[known:]
        attempt = Attempt(
            number=next(self._numbers),
            node=node,
            move=move,
            text=result.candidate,
            follows=code if move.continues else None,
            fault=result.fault or (_NO_PROGRESS if reached is start else None),
            reached=None if reached is start else reached,
            new_nodes=len(added),
            closed_goal=reached.nested == start.nested and len(reached.goals) < len(start.goals),
            seconds=result.seconds,
        )
        self.emit(_checked(attempt, kept=max((step.stop for step in path), default=0)))
        frontier.changed.notify()
        proved = [goal for found in reductions.values() for goal in collector.subgoals.add(found)]
        if frontier.focus and frontier.focus.goals[0] in proved:
            frontier.focus_on(None)
        is_whole = not reached.goals and not reached.nested
        if proved or is_whole:
            await collector.review(reached if is_whole else None)
        await self._reuse.spread(proved, [reached, *added])
        return attempt


def _checked(attempt: Attempt, kept: int) -> events.Checked:
    fault = attempt.fault
    return events.Checked(
        attempt=attempt.number,
        node=attempt.node.number,
        candidate=attempt.text,
        source=attempt.move.source,
        seconds=attempt.seconds,
        new_nodes=attempt.new_nodes,
        error_class=error_class(fault) if fault else "",
        error=fault.message if fault else "",
        error_offset=Source(attempt.text).offset(fault.place) if fault and fault.place else 0,
        kept=kept,
        retry_of=attempt.move.retry_of,
    )
