"""The tree at one moment, as the rows that stand on the screen."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from proofgrove.engine import events
from proofgrove.engine.recording.history import NOW, History, NodeRecord
from proofgrove.engine.source.names import target_of

MARKS = {
    "proof-path": ("★", "on the proof's path"),
    "expanding": ("◐", "being expanded"),
    "closed": ("⊘", "pruned, or nothing left to try"),
    "new": ("✚", "new, and not yet expanded"),
    "merged": ("⇄", "reached in more than one way"),
    "expanded": ("○", "expanded"),
}


class Row(NamedTuple):
    """A node; with `error_class`, a group of its failed attempts; with `attempt`, one of those."""

    node: NodeRecord
    error_class: str = ""
    attempt: int | None = None

    @property
    def depth(self) -> int:
        return self.node.depth + bool(self.error_class) + (self.attempt is not None)


@dataclass
class Folds:
    closed: set[NodeRecord] = field(default_factory=set)
    """Nodes whose children are hidden."""
    opened: set[Row] = field(default_factory=set)
    """Nodes whose groups of failures are shown, and groups whose attempts are."""


@dataclass(frozen=True)
class SearchView:
    """A search as it stood at one moment."""

    history: History
    moment: int = NOW

    @property
    def proof_path(self) -> tuple[int, ...]:
        proof = self.history.proofs.last(self.moment)
        return proof.path if proof else ()

    @property
    def ending(self) -> events.SearchEnded | None:
        return self.history.endings.last(self.moment)

    def closing(self, node: NodeRecord) -> events.NodeClosed | None:
        above = node.parent
        while above:
            if pruned := [c for c in above.closings.until(self.moment) if c.with_subtree]:
                return pruned[0]
            above = above.parent
        return node.closings.last(self.moment)

    def mark_of(self, node: NodeRecord) -> str:
        selections = node.selections.count(self.moment)
        if node.added.node in self.proof_path:
            return "proof-path"
        if selections > node.updates.count(self.moment) and not self.ending:
            return "expanding"
        if self.closing(node):
            return "closed"
        if node.merges.count(self.moment):
            return "merged"
        return "expanded" if selections else "new"

    def failures(self, node: NodeRecord) -> dict[str, list[events.Checked]]:
        groups = defaultdict(list)
        for attempt in node.failures.until(self.moment):
            groups[attempt.error_class].append(attempt)
        return dict(sorted(groups.items(), key=lambda group: -len(group[1])))

    def cause_of_retry(self, row: Row) -> events.Checked | None:
        attempts = self.history.attempts
        if row.attempt is not None:
            number = attempts[row.attempt].retry_of
        else:
            number = None if row.error_class else row.node.added.retry_of
        return None if number is None else attempts.get(number)

    def rows(self, folds: Folds, *, only_proof: bool = False) -> list[Row]:
        rows, moment, path = [], self.moment, self.proof_path
        pending = self.history.roots[::-1]
        while pending:
            node = pending.pop()
            if node.added_at <= moment and not (only_proof and node.added.node not in path):
                row = Row(node)
                rows.append(row)
                if folds.opened and row in folds.opened:
                    rows += self._failure_rows(node, folds)
                if node.children and node not in folds.closed:
                    pending += node.children[::-1]
        return rows

    def _failure_rows(self, node: NodeRecord, folds: Folds) -> Iterator[Row]:
        for error_class, attempts in self.failures(node).items():
            yield (group := Row(node, error_class))
            if group in folds.opened:
                yield from (Row(node, error_class, attempt.attempt) for attempt in attempts)


def one_line(text: str) -> str:
    return " ".join(text.split())


def step_summary(step: str) -> str:
    """Arms that are left open say nothing."""
    return one_line(re.sub(r" with(\n\|.*=> \?_)+", "", step))


def goal_summary(goals: tuple[str, ...]) -> str:
    if not goals:
        return "no goals"
    more = f" (+{len(goals) - 1})" if goals[1:] else ""
    return f"⊢ {one_line(target_of(goals[0]))}{more}"
