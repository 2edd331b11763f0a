"""A search's events, indexed so that any moment of it can be shown at once.

A moment is a number of events. Every record notes the moment from which it holds.
"""

import bisect
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from proofgrove.engine import events

T = TypeVar("T")

NOW = sys.maxsize
ERROR = "error: "
"""Starts the name of the tally of an error class."""


class Log(Generic[T]):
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
    failures: Log[events.Checked] = field(default_factory=Log)
    selections: Log[events.NodeSelected] = field(default_factory=Log)
    updates: Log[events.NodeUpdated] = field(default_factory=Log)
    merges: Log[events.NodeMerged] = field(default_factory=Log)
    closings: Log[events.NodeClosed] = field(default_factory=Log)
    generations: Log[events.Proposed] = field(default_factory=Log)

    def generation_of(self, attempt: events.Checked) -> events.Proposed | None:
        for proposed in reversed(self.generations.items):
            if any(attempt.candidate.endswith(text) for text in proposed.candidates):
                return proposed
        return None


class History:
    def __init__(self) -> None:
        self.events: list[events.AnyEvent] = []
        self.times: list[float] = []
        self.start: events.SearchStarted | None = None
        self.nodes: dict[int, NodeRecord] = {}
        self.roots: list[NodeRecord] = []
        self.attempts: dict[int, events.Checked] = {}
        self.active_nodes: Log[NodeRecord] = Log()
        """The node at which something last happened."""
        self.proofs: Log[events.ProofFound] = Log()
        self.phases: Log[events.PhaseStarted] = Log()
        self.budgets: Log[events.SearchSet] = Log()
        self.endings: Log[events.SearchEnded | None] = Log()
        """None where an ended search was taken up again."""
        self.notices: Log[str] = Log()
        self.tallies: defaultdict[str, Log[float]] = defaultdict(Log)
        """Running totals."""
        self._unclaimed: list[NodeRecord] = []

    def __len__(self) -> int:
        return len(self.events)

    def time_at(self, moment: int) -> float:
        return self.times[min(moment, len(self)) - 1] if self.times and moment else 0.0

    def moment_at(self, seconds: float) -> int:
        return bisect.bisect_right(self.times, seconds)

    def total(self, name: str, moment: int) -> float:
        return self.tallies[name].last(moment) or 0

    def add(self, event: events.AnyEvent) -> None:
        self.events.append(event)
        self.times.append(max([event.time, *self.times[-1:]]))
        moment = len(self.events)
        match event:
            case events.SearchStarted():
                self.start = event
            case events.SearchSet():
                self.budgets.add(moment, event)
                self.endings.add(moment, None)
            case events.SearchEnded():
                self.endings.add(moment, event)
            case events.PhaseStarted():
                self.phases.add(moment, event)
            case events.ProofFound():
                self.proofs.add(moment, event)
                if event.path and event.path[-1] in self.nodes:
                    self.active_nodes.add(moment, self.nodes[event.path[-1]])
            case events.Notice():
                self.notices.add(moment, event.text)
            case events.ProofRejected():
                self.notices.add(moment, f"The gate turned a proof down: {event.error}")
            case events.NodeAdded():
                self._add_node(moment, event)
            case _ if event.node in self.nodes:
                self._add_to_node(moment, self.nodes[event.node], event)

    def _count(self, name: str, amount: float = 1) -> None:
        log = self.tallies[name]
        log.add(len(self.events), (log.items[-1] if log.items else 0) + amount)

    def _add_node(self, moment: int, event: events.NodeAdded) -> None:
        parent = None if event.parent is None else self.nodes.get(event.parent)
        node = NodeRecord(event, moment, parent, parent.depth + 1 if parent else 0)
        self.nodes[event.node] = node
        (parent.children if parent else self.roots).append(node)
        self.active_nodes.add(moment, node)
        self._count("new")
        if parent:
            self._unclaimed.append(node)

    def _add_to_node(self, moment: int, node: NodeRecord, event: events.AnyEvent) -> None:
        match event:
            case events.Checked():
                self.attempts[event.attempt] = event
                self._count("checks")
                # A check's nodes are announced just before its verdict.
                for made in self._unclaimed:
                    made.made_by = event
                self._unclaimed.clear()
                if event.kept and not event.new_nodes:
                    self._count("repeated")
                if event.error_class:
                    node.failures.add(moment, event)
                    self._count(ERROR + event.error_class)
            case events.NodeSelected():
                node.selections.add(moment, event)
                self.active_nodes.add(moment, node)
            case events.NodeUpdated():
                node.updates.add(moment, event)
                self._count("expansions")
                self._count(
                    "rewards", bool(event.values.get("reward", event.values.get("new nodes")))
                )
            case events.NodeMerged():
                node.merges.add(moment, event)
            case events.NodeClosed():
                node.closings.add(moment, event)
            case events.Proposed() if event.prompt:
                node.generations.add(moment, event)
                self._count("tokens", event.tokens)
