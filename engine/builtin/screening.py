"""Tests new subgoals on small values, so that no time goes into a false one."""

import contextlib

from proofgrove.engine.lean.results import Goal
from proofgrove.engine.lean.supervisor import RequestFailed
from proofgrove.engine.lean.testing import Effort, TestReport, described
from proofgrove.engine.lean.worker import Worker
from proofgrove.engine.search.expander import Expander
from proofgrove.engine.search.skeleton import keeps_truth
from proofgrove.engine.search.tree import Node

_EFFORT = Effort(steps=30_000, cases=30)
_DOUBT = 0.02
"""What is left of the promise of a node whose goal fails a test that is not certain."""


class Screening:
    """It stands aside unless the hole's own goal passes: all else would fail with that."""

    def __init__(self, expander: Expander, worker: Worker) -> None:
        self._expander = expander
        self._worker = worker
        self._reports: dict[Goal, TestReport] = {}
        self._screened: set[Node] = set()
        self._doubted: set[Node] = set()

    def trust(self, node: Node) -> float:
        is_doubted = self._doubted and not self._doubted.isdisjoint(node.lineage())
        return _DOUBT if is_doubted else 1.0

    async def sets_back(self, node: Node) -> bool:
        """Closes or doubts the node if a goal that its step made fails. Each is looked at once."""
        parent = node.parent
        if parent is None or node in self._screened or keeps_truth(node.step):
            return False
        self._screened.add(node)
        made = [position for position, goal in enumerate(node.goals) if goal not in parent.goals]
        if not made or (await self._report(self._expander.root, 0)).verdict != "passed":
            return False
        for position in made:
            report = await self._report(node, position)
            if report.verdict == "false":
                values = "".join(map(described, report.counterexamples))
                reason = "a goal here is false" + (values and f" for {values}")
                self._expander.conjectures.pop(node.goals[position], None)
                self._expander.frontier.close(node, reason)
                return True
            if report.verdict == "doubtful":
                self._doubted.add(node)
        return node in self._doubted

    async def _report(self, node: Node, position: int) -> TestReport:
        goal = node.goals[position]
        if goal not in self._reports and not goal.has_metavariables:
            with contextlib.suppress(RequestFailed):
                self._reports[goal] = await self._worker.test(node.state, _EFFORT, position)
        return self._reports.setdefault(goal, TestReport())
