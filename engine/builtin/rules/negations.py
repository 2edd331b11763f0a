"""Argues by contradiction or contraposition, and pushes negations inside quantifiers."""

from collections.abc import Collection, Iterator

from proofgrove.engine.builtin.candidate import Candidate
from proofgrove.engine.builtin.goal import GoalView
from proofgrove.engine.builtin.matching import comparison
from proofgrove.engine.lean.terms import Term

SOURCE = "contradiction"
_STEP = 0.005
_COMPOUND = ("∀", "Exists", "And", "Or", "Not")
_PUSHING = {"push": "push Not", "push_neg": "push_neg"}
"""Mathlib has renamed the tactic."""


def _is_pushable(claim: Term) -> bool:
    return claim.head == "Not" and any(part.head in _COMPOUND for part in claim.arguments)


def candidates(goal: GoalView, missing: Collection[str]) -> Iterator[Candidate]:
    push = next((tactic for word, tactic in _PUSHING.items() if word not in missing), "simp")
    if names := [fact.name for fact in goal.facts if _is_pushable(fact.type)]:
        yield Candidate(f"{push} at {' '.join(names)}", SOURCE, 0.9, _STEP, 1.2)
    if _is_pushable(goal.target):
        yield Candidate(push, SOURCE, 0.5, _STEP, 0.7)
    if goal.shape.binders or goal.target.head == "False":
        return
    [name] = goal.fresh_names("h")
    general = [fact.name for fact in goal.facts if fact.core == "∀" and fact.kind == "proof"]
    is_indirect = general and (goal.shape.core in ("Exists", "Or") or comparison(goal.target))
    chance = 0.25 if is_indirect else 0.05
    if "by_contra" in missing:
        yield Candidate(f"refine Classical.byContradiction fun {name} => ?_", SOURCE, chance / 2)
    else:
        yield Candidate(f"by_contra{'!' * (push != 'simp')} {name}", SOURCE, chance, _STEP)
    for fact in general[-2:] if "contrapose" not in missing else ():
        yield Candidate(f"contrapose! {fact}", SOURCE, chance / 2, _STEP)
