"""Grows the tree: runs moves in Lean, inserts what worked, and sends whole proofs to the gate."""

import contextlib
import itertools
from collections.abc import Sequence
from dataclasses import replace

from proofgrove.engine import events
from proofgrove.engine.lean.error_classes import error_class
from proofgrove.engine.lean.hole import Hole
from proofgrove.engine.lean.protocol import Fault
from proofgrove.engine.lean.state import Limits, Result, Step
from proofgrove.engine.lean.suggestions import spell_out
from proofgrove.engine.lean.worker import Worker
from proofgrove.engine.runtime.notifier import Notifier
from proofgrove.engine.runtime.tasks import task_group
from proofgrove.engine.search.collector import Judge, ProofCollector
from proofgrove.engine.search.move import Attempt, Move, Proposer
from proofgrove.engine.search.segments import Stretch, reductions_of, segments_of
from proofgrove.engine.search.stepper import Stepper
from proofgrove.engine.search.subgoals import Subgoals
from proofgrove.engine.search.tree import Code, Forest, Node
from proofgrove.engine.source.layout import hang
from proofgrove.engine.source.text import Source

_MENDING_ROUNDS = 4
_NO_PROGRESS = Fault("lean", "the tactic made no progress")
_UNPROVED = Fault("refused", "it cites an unproved lemma, and an outright proof is being sought")
_LINTED = Fault("refused", "a linter that fails the build has objected to this tactic")


class Expander:
    def __init__(
        self,
        worker: Worker,
        hole: Hole,
        judge: Judge,
        emit: events.Listener,
        stepper: Stepper,
        *,
        repairs: bool,
    ) -> None:
        assert hole.state
        self.worker = worker
        self.hole = hole
        self.emit = emit
        self.stepper = stepper
        self.forest = Forest()
        self.subgoals = Subgoals()
        self.collector = ProofCollector(hole, self.subgoals, judge, emit)
        self.changed = Notifier()
        """Rings whenever there may be a new place to expand."""
        self.checks = 0
        self.focus: Node | None = None
        self._reconsidered = 0
        self._state = hole.state
        self._repairs = repairs
        self._numbers = itertools.count()
        self._stretches: dict[Node, Stretch] = {}
        self._anchors: dict[tuple[int, str], Node] = {}
        self._gaps: dict[Node, list[Code]] = {}
        self._replayed: set[tuple[Node, str]] = set()
        self.root = self.plant()

    def plant(self) -> Node:
        """Starts another independent tree. Proved subgoals are shared among all."""
        root = self.forest.plant(self._state)
        self._stretches[root] = Stretch(root.goals)
        self._anchors[root.tree, ""] = root
        self.emit(events.NodeAdded(root.number, None, "", root.state.goals, ""))
        return root

    def is_open(self, node: Node) -> bool:
        """Whether progress at the node could still lead to a proof."""
        if node.closed or not node.goals or (node.conditional and self.collector.best):
            return False
        if self.focus and self.focus not in node.lineage():
            return False
        return not any(above.goals[0] in self.subgoals for above in (*node.serves, node))

    @property
    def reopenings(self) -> int:
        """It rises whenever a node that was not open may have become so."""
        return self.subgoals.retractions + self._reconsidered

    def focus_on(self, node: Node | None) -> None:
        """Confines the search to a subtree, until the goal at its top is proved."""
        self.focus = node
        self.reconsider()

    def reconsider(self) -> None:
        """Tells the searches that nodes which they have set aside may be worth more now."""
        self._reconsidered += 1
        self.changed.notify()

    def is_gap(self, node: Node) -> bool:
        return node in self._gaps

    def close(self, node: Node, reason: str) -> None:
        for below in node.descendants():
            below.closed = below.closed or reason
        self.emit(events.NodeClosed(node.number, reason, with_subtree=True))
        if self.focus and self.focus.closed:
            self.focus_on(None)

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
            start, code, text = self._starting_point(node, move)
            limits = Limits(move.seconds, nested=move.is_draft)
            batches.setdefault((start, code, limits), {}).setdefault(text, move)
        attempts: list[Attempt] = []

        async def check(start: Node, code: Code, limits: Limits, batch: dict[str, Move]) -> None:
            results = self.worker.run(start.state, list(batch), limits)
            async with contextlib.aclosing(results):
                async for result in results:
                    move = batch[result.candidate]
                    plain = await spell_out(self.worker, start.state, result, limits)
                    attempts.append(await self._absorb(node, move, start, code, plain))

        async with task_group() as group:
            for key, batch in batches.items():
                group.create_task(check(*key, batch))
        return attempts

    def _starting_point(self, node: Node, move: Move) -> tuple[Node, Code, str]:
        """A continuation runs from the last state on its way that lies in no nested block."""
        if move.continues is None:
            return node, node.codes[0], move.text
        whole = move.continues.before + move.text
        cut = len(move.continues.before) + 1
        while True:
            cut = whole.rfind("\n", 0, max(cut - 1, 0)) + 1
            anchor = self._anchors.get((node.tree, whole[:cut]))
            if anchor and not (cut and whole[cut : cut + 1] == " "):
                return anchor, Code(whole[:cut]), whole[cut:]

    async def _absorb(
        self, node: Node, move: Move, start: Node, code: Code, result: Result
    ) -> Attempt:
        self.checks += 1
        if self.collector.best and not all(
            self.collector.is_outright(s.depends) for s in result.steps
        ):
            result = replace(result, steps=(), fault=_UNPROVED)
        if move.source != "you" and self.collector.objections.bars(result.candidate):
            result = replace(result, steps=(), fault=_LINTED)
        reductions, stretches = reductions_of(result, self._stretches[start], self.collector.given)
        known = len(self.forest.nodes)
        path = self._insert(start, code, move, result)
        for step, on_path in path.items():
            self._stretches.setdefault(on_path, stretches[step])
            if step in reductions:
                self.collector.landmarks.setdefault(reductions[step], on_path)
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
        self.changed.notify()
        proved = [goal for found in reductions.values() for goal in self.subgoals.add(found)]
        if self.focus and self.focus.goals[0] in proved:
            self.focus_on(None)
        is_whole = not reached.goals and not reached.nested
        if proved or is_whole:
            await self.collector.review(reached if is_whole else None)
        await self._carry_proofs(proved, [reached, *added])
        return attempt

    def _insert(self, start: Node, code: Code, move: Move, result: Result) -> dict[Step, Node]:
        """Adds a result's valid steps to the tree, as a path from `start`."""
        path: dict[Step, Node] = {}
        parent, block, chance = start, None, move.chance
        cited = [step.stop for step in result.steps if not self.collector.is_outright(step.depends)]
        for segment in segments_of(result):
            step, whole = segment.step, code.around(segment.code)
            node, is_new = self.forest.grow(
                parent,
                segment.label,
                step.state,
                whole,
                nested=start.nested or step.block_stop is not None,
                same_block=step.block_stop == block,
                conditional=start.conditional or any(stop <= step.stop for stop in cited),
                chance=chance,
            )
            if segment.is_gap and self._repairs:
                self._gaps.setdefault(node, []).append(whole)
            if node.goals and not node.nested:
                self._anchors[node.tree, whole.before] = node
            link = node.number, parent.number, segment.label
            if is_new:
                self.emit(events.NodeAdded(*link, step.state.goals, move.source, move.retry_of))
                chance = 1.0
            elif parent not in (node, node.parent):
                self.emit(events.NodeMerged(*link))
            path[step] = parent = node
            block = step.block_stop
        for node in parent.lineage() if move.is_draft else ():
            node.in_draft = True
        return path

    async def _carry_proofs(self, proved: Sequence[str], visited: Sequence[Node]) -> None:
        """Takes the proofs of goals to every place where those goals stand."""
        for node in [*visited, *(node for goal in proved for node in self.forest.facing(goal))]:
            if self._can_skip(node):
                await self._skip(node)
        for node in [*self._gaps] if proved else visited:
            script = self.subgoals.script_for(node.goals) if node in self._gaps else None
            if script and not self.collector.is_done:
                codes = dict.fromkeys(self._gaps.pop(node))
                mended = [
                    Move(c.ending(script), "repair", continues=c, is_draft=True) for c in codes
                ]
                await self.attempt(node, mended)

    def _can_skip(self, node: Node) -> bool:
        """Whether the node's first goal is proved, and the state beyond it is not in the tree."""
        return (
            len(node.goals) > 1
            and node.goals[0] in self.subgoals
            and not self.collector.is_done
            and not any(above.goals[0] in self.subgoals for above in node.serves)
            and not self.forest.find(node.tree, node.nested, node.conditional, node.goals[1:])
        )

    async def _skip(self, node: Node) -> None:
        proof = self.subgoals[node.goals[0]]
        script = f"· {hang(proof.script, 2)}"
        if (node, script) not in self._replayed:
            self._replayed.add((node, script))
            [attempt] = await self.attempt(node, [Move(script, "known subgoal", chance=1.0)])
            if attempt.fault:
                # Two goals can print alike and still differ.
                self.subgoals.retract({proof.reduction})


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
