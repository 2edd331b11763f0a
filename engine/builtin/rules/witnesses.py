"""Witnesses for a target that says something exists."""

import itertools
from collections.abc import Iterator

from proofgrove.engine.builtin.candidate import Candidate
from proofgrove.engine.builtin.goal import GoalView

_STEP = 0.005


def _witnesses(goal: GoalView) -> Iterator[tuple[str, float]]:
    names = [v.name for v in goal.variables if v.head == goal.shape.carrier][-4:]
    yield from ((name, 0.2) for name in names)
    if goal.shape.carrier in ("Nat", "Int", "Rat", "Real"):
        yield from ((str(number), 0.08) for number in range(3))
        yield from ((f"{name} {sign} 1", 0.06) for name in names for sign in "+-")
        for first, second in itertools.combinations(names, 2):
            yield from ((f"{first} {operator} {second}", 0.08) for operator in "+*-")


def candidates(goal: GoalView) -> Iterator[Candidate]:
    plainly = 1.0 if goal.shape.core == goal.target.head else 0.6
    for term, chance in _witnesses(goal):
        weight = min(3 * chance, 0.5) * plainly
        yield Candidate(f"refine ⟨{term}, ?_⟩", "witness", chance, _STEP, weight)
    yield from (Candidate(f"exact ⟨_, {p}⟩", "witness", 0.1, _STEP) for p in ("rfl", "‹_›"))
    yield Candidate("apply Exists.intro", "witness", 0.1, _STEP)
