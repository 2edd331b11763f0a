"""Facts about the terms that linear arithmetic takes for unknowns: signs, order and lemmas."""

import itertools
from collections.abc import Iterator

from proofgrove.engine.builtin.clauses import is_linear
from proofgrove.engine.builtin.goal import GoalView
from proofgrove.engine.builtin.logic import NUMBERS, Logic, type_head
from proofgrove.engine.builtin.matching import comparison
from proofgrove.engine.lean.terms import Term

_MOST_TERMS, _MOST_PAIRS = 5, 4
_SCALING = ("mul_le_mul_of_nonneg_left", "mul_le_mul_of_nonneg_right", "mul_nonneg", "mul_pos")
_STRICT_SCALING = ("mul_lt_mul_of_pos_left", "mul_lt_mul_of_pos_right")
_PRODUCTS = {
    "Nat": ("mul_le_mul_left", "mul_le_mul_right", "mul_le_mul", "mul_pos", *_STRICT_SCALING),
    "Int": (*_SCALING, *_STRICT_SCALING),
    "Rat": (*_SCALING, *_STRICT_SCALING),
}
"""In each type's namespace, for where there is no `nlinarith` to multiply facts."""
_DIVISION = (
    *("Nat.div_add_mod", "Nat.mod_lt", "Nat.div_le_self"),
    *("Int.mul_ediv_add_emod", "Int.emod_nonneg", "Int.emod_lt_of_pos"),
)
_LEMMAS = {
    "HDiv.hDiv": _DIVISION,
    "HMod.hMod": _DIVISION,
    "HPow.hPow": ("Nat.pow_pos", "Nat.pow_le_pow_left", "Nat.pow_le_pow_right", "Int.sq_nonneg"),
    "Dvd.dvd": ("Nat.le_of_dvd", "Int.le_of_dvd"),
    "Nat.gcd": ("Nat.gcd_dvd_left", "Nat.gcd_dvd_right", "Nat.dvd_gcd"),
    "abs": ("abs_mul", "abs_div", "abs_nonneg"),
    "Int.floor": ("Int.floor_le", "Int.lt_floor_add_one"),
    "Int.ceil": ("Int.le_ceil", "Int.ceil_lt_add_one"),
    "Nat.floor": ("Nat.floor_le", "Nat.lt_floor_add_one"),
    "Nat.ceil": ("Nat.le_ceil", "Nat.ceil_lt_add_one"),
    "Real.sqrt": ("Real.sq_sqrt",),
    "Real.exp": ("Real.add_one_le_exp",),
    "Real.log": ("Real.log_le_sub_one_of_pos",),
    **dict.fromkeys(("Real.sin", "Real.cos"), ("Real.sin_sq_add_cos_sq",)),
}
"""What characterises each function."""
_OPERATIONS = ("HMul.hMul", "Inv.inv", "Nat.factorial", "Nat.cast", "Finset.sum", *_LEMMAS)
_ARCHIMEDEAN = ("exists_nat_one_div_lt",)


def _unknowns(goal: GoalView) -> list[Term]:
    whole = (*goal.target.subterms, *goal.whole.subterms)
    found = (term for term in dict.fromkeys(whole) if term.head in _OPERATIONS)
    return [term for term in found if term.is_closed and not is_linear(term)]


def lemmas_for(goal: GoalView, has_mathlib: bool) -> list[str]:
    """The library's lemmas that are worth instantiating in the goal, if they are imported."""
    names: list[str] = []
    for term in _unknowns(goal):
        names += _LEMMAS.get(term.head, ())
        if term.head == "HMul.hMul" and not has_mathlib:
            names += [f"{type_head(term)}.{name}" for name in _PRODUCTS.get(type_head(term), ())]
    if goal.shape.core == "Exists" and goal.shape.carrier == "Nat" and goal.is_about("Real", "Rat"):
        names += _ARCHIMEDEAN
    return list(dict.fromkeys(names))


def claims(logic: Logic) -> Iterator[list[str]]:
    """What may follow `have`, in lists that have the strongest first.

    Without its brackets, a `by` would take in the steps that follow it on the line.
    """
    if not logic.has_mathlib or not (comparison(logic.target) or logic.target.head == "False"):
        return
    orders = [each for _, each in logic.comparisons]
    terms = [term for term in _unknowns(logic.goal) if type_head(term) in NUMBERS]
    terms = [term for term in terms if term.head != "abs"][:_MOST_TERMS]
    for term in terms:
        if not any(each.low.value == 0 and each.high is term for each in orders):
            yield [f": 0 {sign} {term:bare} := (by positivity)" for sign in "<≤"]
    alike = (p for p in itertools.permutations(terms, 2) if p[0].head == p[1].head)
    for low, high in itertools.islice((p for p in alike if p[0].type is p[1].type), _MOST_PAIRS):
        if not any(each.low is low and each.high is high for each in orders):
            claim = f": {low:bare} ≤ {high:bare}"
            yield [f"{claim} := (by gcongr)", f"{claim} := (by gcongr <;> grind)"]
