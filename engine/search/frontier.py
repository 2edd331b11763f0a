"""Which nodes are still worth expanding."""

from typing import Any

from proofgrove.engine import events
from proofgrove.engine.runtime.notifier import Notifier
from proofgrove.engine.search.collector import ProofCollector
from proofgrove.engine.search.tree import Node


class Frontier:
    def __init__(self, collector: ProofCollector[Any], emit: events.Listener) -> None:
        self.focus: Node | None = None
        self.changed = Notifier()
        """Is notified whenever there may be a new place to expand."""
        self._collector = collector
        self._emit = emit
        self._reconsidered = 0

    def is_open(self, node: Node) -> bool:
        """Whether progress at the node could still lead to a proof."""
        if node.closed or not node.goals or (node.conditional and self._collector.best):
            return False
        if self.focus and self.focus not in node.lineage():
            return False
        return not any(above.goals[0] in self._collector.subgoals for above in (*node.serves, node))

    @property
    def reopenings(self) -> int:
        """It rises whenever a node that was not open may have become so."""
        return self._collector.subgoals.retractions + self._reconsidered

    def focus_on(self, node: Node | None) -> None:
        """Confines the search to a subtree, until the goal at its top is proved."""
        self.focus = node
        self.reconsider()

    def reconsider(self) -> None:
        """Tells the searches that nodes which they have set aside may be worth more now."""
        self._reconsidered += 1
        self.changed.notify()

    def close(self, node: Node, reason: str) -> None:
        for below in node.descendants():
            below.closed = below.closed or reason
        self._emit(events.NodeClosed(node.number, reason, with_subtree=True))
        if self.focus and self.focus.closed:
            self.focus_on(None)
