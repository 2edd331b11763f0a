"""VERITAS's four roles, and what they hand each other."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, Self

from proofgrove.engine.lean.error_classes import error_class
from proofgrove.engine.lean.results import Premise
from proofgrove.engine.search.move import Attempt, Move, Proposer
from proofgrove.engine.search.tree import Node
from proofgrove.engine.source.names import target_of

Strategy = Literal["direct", "induction", "contradiction", "cases", "rewrite", "apply_lemma"]

_OPENING_WORDS: dict[Strategy, str] = {
    "direct": "rfl trivial decide norm_num ring omega simp simp_all grind",
    "induction": "induction fun_induction cases rcases",
    "contradiction": "by_contra exfalso absurd contradiction",
    "cases": "cases rcases obtain by_cases split",
    "rewrite": "rw simp conv calc unfold",
    "apply_lemma": "apply exact refine have use",
}


def aligns(tactic: str, strategy: Strategy) -> bool:
    """Whether the tactic's first word belongs to the strategy."""
    word = re.match(r"\w*", tactic)
    return word is not None and word[0] in _OPENING_WORDS[strategy].split()


@dataclass(frozen=True)
class Signals:
    """How far a candidate got. Each level implies those before it."""

    parses: bool = False
    type_checks: bool = False
    progresses: bool = False
    completes: bool = False

    @classmethod
    def of(cls, attempt: Attempt) -> Self:
        if attempt.reached:
            return cls(True, True, True, not attempt.reached.goals and not attempt.reached.nested)
        kind = error_class(attempt.fault) if attempt.fault else ""
        parses = kind not in ("syntax", "unknown name", "refused")
        return cls(parses, kind in ("unsolved goals", "no progress"))

    @property
    def level(self) -> int:
        return self.parses + self.type_checks + self.progresses + self.completes


@dataclass(frozen=True)
class Plan:
    strategy: Strategy
    depth: int = 1
    rationale: str = ""


@dataclass(frozen=True)
class Assessment:
    value: float
    hints: tuple[str, ...] = ()
    prune: bool = False
    rationale: str = ""


@dataclass(frozen=True)
class Brief:
    """All that the Tactician is told."""

    plan: Plan
    premises: Sequence[Premise]
    hints: Sequence[str]
    failures: Sequence[Attempt]
    """Phase 1's failures, then those at this node, oldest first."""

    @property
    def last_failed_draft(self) -> int | None:
        return next((a.number for a in reversed(self.failures) if a.move.is_draft), None)


class Strategist(Protocol):
    async def plan(self, node: Node) -> Plan: ...


class Retriever(Protocol):
    async def retrieve(self, node: Node, count: int) -> Sequence[Premise]: ...


class Critic(Protocol):
    async def assess(
        self, node: Node, signals: Signals, premises: Sequence[Premise]
    ) -> Assessment: ...


class Tactician(Proposer, Protocol):
    async def whole_proofs(self, root: Node, count: int) -> list[Move]:
        """Phase 1's candidates."""

    async def next_steps(self, node: Node, brief: Brief, count: int) -> list[Move]:
        """Phase 2's candidates."""


@dataclass(frozen=True)
class Roles:
    strategist: Strategist
    retriever: Retriever
    critic: Critic
    tacticians: Sequence[Tactician]


def estimate(node: Node, signals: Signals) -> float:
    """A value on the Critic's scale, from the signals and from how much is left to prove."""
    if not node.goals:
        return 1.0
    if not signals.progresses and node.parent:
        return 0.1 + 0.2 * signals.parses + 0.2 * signals.type_checks
    *_, root = node.lineage()
    left = sum(len(target_of(goal.text)) for goal in node.goals)
    whole = sum(len(target_of(goal.text)) for goal in root.goals)
    return 0.4 + 0.5 * whole / (whole + left) * math.pow(node.weight, 0.25)
