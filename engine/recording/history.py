"""A search's events, indexed so that any moment of it can be shown at once.

A moment is a number of events. Every record notes the moment from which it holds.
"""

import bisect
import sys
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from proofgrove.engine import events

T = TypeVar("T")

NOW = sys.maxsize
ERROR_PREFIX = "error: "
"""Starts the name of an error class's total."""


class Timeline(Generic[T]):
    """Items in the order of their moments."""

    __slots__ = ("items", "moments")

    def __init__(self) -> None:
        self.moments: list[int] = []
        self.items: list[T] = []

    def add(self, moment: int, item: T) -> None:
        self.moments.append(moment)
        self.items.append(item)

    def count(self, moment: int) -> int:
        return bisect.bisect_right(self.moments, moment)

    def until(self, moment: int) -> list[T]:
        return self.items[: self.count(moment)]

    def last(self, moment: int) -> T | None:
        count = self.count(moment)
        return self.items[count - 1] if count else None


@dataclass(eq=False, slots=True)
class NodeRecord:
    added: events.NodeAdded
    added_at: int
    parent: "NodeRecord | None"
    depth: int
    made_by: events.Checked | None = None
    children: list["NodeRecord"] = field(default_factory=list)
    failures: Timeline[events.Checked] = field(default_factory=Timeline)
    selections: Timeline[events.NodeSelected] = field(default_factory=Timeline)
    updates: Timeline[events.NodeUpdated] = field(default_factory=Timeline)
    merges: Timeline[events.NodeMerged] = field(default_factory=Timeline)
    closings: Timeline[events.NodeClosed] = field(default_factory=Timeline)
    generations: Timeline[events.Proposed] = field(default_factory=Timeline)

    def generation_of(self, attempt: events.Checked) -> events.Proposed | None:
        for proposed in reversed(self.generations.items):
            if any(attempt.candidate.endswith(text) for text in proposed.candidates):
                return proposed
        return None


class History:
    def __init__(self) -> None:
        self._times: list[float] = []
        self.start: events.SearchStarted | None = None
        self.nodes: dict[int, NodeRecord] = {}
        self.roots: list[NodeRecord] = []
        self.attempts: dict[int, events.Checked] = {}
        self.active_nodes: Timeline[NodeRecord] = Timeline()
        """The node at which something last happened."""
        self.proofs: Timeline[events.ProofFound] = Timeline()
        self.phases: Timeline[events.PhaseStarted] = Timeline()
        self.settings: Timeline[events.SearchSet] = Timeline()
        self.endings: Timeline[events.SearchEnded | None] = Timeline()
        """None where an ended search was taken up again."""
        self.totals: defaultdict[str, Timeline[float]] = defaultdict(Timeline)
        self._nodes_of_next_check: list[NodeRecord] = []

    def __len__(self) -> int:
        return len(self._times)

    def time_at(self, moment: int) -> float:
        return self._times[min(moment, len(self)) - 1] if self._times and moment else 0.0

    def moment_at(self, seconds: float) -> int:
        return bisect.bisect_right(self._times, seconds)

    def total(self, name: str, moment: int) -> float:
        return self.totals[name].last(moment) or 0

    def extend(self, more: Iterable[events.AnyEvent]) -> None:
        for event in more:
            self.add(event)

    def add(self, event: events.AnyEvent) -> None:
        self._times.append(max([event.time, *self._times[-1:]]))
        moment = len(self)
        match event:
            case events.SearchStarted():
                self.start = event
            case events.SearchSet():
                self.settings.add(moment, event)
                self.endings.add(moment, None)
            case events.SearchEnded():
                self.endings.add(moment, event)
            case events.PhaseStarted():
                self.phases.add(moment, event)
            case events.ProofFound():
                self.proofs.add(moment, event)
                if event.path and event.path[-1] in self.nodes:
                    self.active_nodes.add(moment, self.nodes[event.path[-1]])
            case events.Notice() | events.ProofRejected():
                pass
            case events.NodeAdded():
                self._add_node(moment, event)
            case _ if event.node in self.nodes:
                self._add_to_node(moment, self.nodes[event.node], event)

    def _count(self, name: str, amount: float = 1) -> None:
        total = self.totals[name]
        total.add(len(self), (total.items[-1] if total.items else 0) + amount)

    def _add_node(self, moment: int, event: events.NodeAdded) -> None:
        parent = None if event.parent is None else self.nodes.get(event.parent)
        node = NodeRecord(event, moment, parent, parent.depth + 1 if parent else 0)
        self.nodes[event.node] = node
        (parent.children if parent else self.roots).append(node)
        self.active_nodes.add(moment, node)
        self._count("new")
        if parent:
            self._nodes_of_next_check.append(node)

    def _add_to_node(self, moment: int, node: NodeRecord, event: events.AnyEvent) -> None:
        match event:
            case events.Checked():
                self.attempts[event.attempt] = event
                self._count("checks")
                # A check's nodes are announced just before its verdict.
                for made in self._nodes_of_next_check:
                    made.made_by = event
                self._nodes_of_next_check.clear()
                if event.kept and not event.new_nodes:
                    self._count("repeated")
                if event.error_class:
                    node.failures.add(moment, event)
                    self._count(ERROR_PREFIX + event.error_class)
            case events.NodeSelected():
                node.selections.add(moment, event)
                self.active_nodes.add(moment, node)
            case events.NodeUpdated():
                node.updates.add(moment, event)
                self._count("expansions")
                reward = event.values.get("reward", event.values.get("new nodes"))
                self._count("rewards", bool(reward))
            case events.NodeMerged():
                node.merges.add(moment, event)
            case events.NodeClosed():
                node.closings.add(moment, event)
            case events.Proposed() if event.prompt:
                node.generations.add(moment, event)
                self._count("tokens", event.tokens)
