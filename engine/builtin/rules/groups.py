"""Steps for equations in groups and monoids, where `ring` and `linarith` have nothing to say."""

from collections.abc import Iterator

from proofgrove.engine.builtin.candidate import Candidate
from proofgrove.engine.builtin.goal import GoalView
from proofgrove.engine.builtin.logic import type_head

SOURCE = "groups"
LAWS = ("mul_assoc", "mul_one", "one_mul")
_POWERS = "pow_succ, pow_zero, one_mul"
_INVERSES = (
    "mul_inv_eq_iff_eq_mul, inv_mul_eq_iff_eq_mul, eq_mul_inv_iff_mul_eq, eq_inv_mul_iff_mul_eq"
)
_STRUCTURES = ("Group", "Monoid", "CancelMonoid", "Semigroup")


def is_about_groups(goal: GoalView) -> bool:
    instances = (each for each in goal.shape.hypotheses if each.kind == "instance")
    has_products = any(not type_head(term) for term in goal.whole.find("HMul.hMul"))
    return has_products and any(each.head in _STRUCTURES for each in instances)


def candidates(goal: GoalView) -> Iterator[Candidate]:
    """Brackets go to the right to cancel on the left, and the other way round."""
    if goal.target.head != "Eq" or not is_about_groups(goal):
        return
    yield Candidate("group", SOURCE, 0.3, 0.03, 0.2)
    yield Candidate(f"grind [{', '.join(LAWS)}]", SOURCE, 0.3, 0.08, 0)
    right = f"simp only [{_POWERS}, mul_assoc, mul_right_inj] at *"
    yield Candidate(right, SOURCE, 0.5, 0.02, 0.7)
    yield Candidate("simp only [← mul_assoc, mul_left_inj] at *", SOURCE, 0.4, 0.02, 0.7)
    if goal.whole.find("Inv.inv"):
        yield Candidate(f"simp_all [← mul_assoc, {_INVERSES}]", SOURCE, 0.4, 0.03, 0.6)
