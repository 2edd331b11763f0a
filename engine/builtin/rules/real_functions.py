"""Steps for goals with roots, logarithms, real powers, floors and absolute values."""

import math
from collections.abc import Iterator

from proofgrove.engine.builtin.candidate import Candidate, numeric
from proofgrove.engine.builtin.goal import GoalView
from proofgrove.engine.builtin.rules.integers import CASTS
from proofgrove.engine.lean.terms import Term

_LARGEST = 10**6
_LOG_RULES = "Real.logb, Real.log_mul, Real.log_div, Real.log_pow, Real.log_rpow, Real.log_sqrt"


def _operands(goal: GoalView, head: str) -> dict[Term, Term]:
    """Each use of the function outside a binder, with its argument."""
    return {t: t.arguments[0] for t in goal.whole.find(head) if t.is_closed and t.arguments}


def _absolute_values(goal: GoalView) -> Iterator[Candidate]:
    if goal.target.find("abs"):
        for lemma in ("abs_le", "abs_lt", "abs_sub_lt_iff", "abs_eq_self"):
            yield numeric(f"rw [{lemma}]", 0.3, 0.005)
    [name] = goal.fresh_names("habs")
    for whole, term in _operands(goal, "abs").items():
        values = (right for left, right in goal.whole.pairs("Eq") if left is whole)
        if not any(value is term or value.head == "Neg.neg" for value in values):
            yield numeric(f"rcases abs_cases {term} with {name} | {name}", 0.2, 0.01, 0.5)


def _roots(goal: GoalView) -> Iterator[Candidate]:
    [name] = goal.fresh_names("hsq")
    radicands = _operands(goal, "Real.sqrt")
    powers = [left.arguments for left, _ in goal.whole.pairs("Eq") if left.head == "HPow.hPow"]
    for whole, term in list(radicands.items())[:3]:
        if not any(whole in power and power[-1].value == 2 for power in powers):
            sign = f"show (0 : ℝ) ≤ {term:operand} by first | positivity | linarith | nlinarith"
            claim = f"have {name} := Real.sq_sqrt ({sign})"
            yield numeric(f"{claim}\nhave := Real.sqrt_nonneg {term}", 0.4, 0.03, 0.7)
    for number in (n.value for n in radicands.values() if n.value and n.value < _LARGEST):
        root = next((r for r in range(math.isqrt(number), 1, -1) if number % (r * r) == 0), 0)
        if root:
            split = f"show ({number} : ℝ) = {root} ^ 2 * {number // root**2} by norm_num"
            value = f"√{number} = {root} * √{number // root**2}"
            proof = f"rw [{split}, Real.sqrt_mul (by norm_num), Real.sqrt_sq (by norm_num)]"
            claim = f"have {name} : {value} := by\n  {proof}"
            yield numeric(f"{claim}\nrw [{name}] at *", 0.6, 0.03, 0.9)
    if goal.target.head == "Eq" and goal.target.find("Real.sqrt"):
        signs = "(by positivity) (by positivity)"
        yield numeric(f"rw [Real.sqrt_eq_iff_eq_sq {signs}]", 0.5, 0.02, 0.8)
        yield numeric(f"rw [← sq_eq_sq₀ {signs}]", 0.3, 0.02, 0.5)
    if goal.whole.find("Real.sqrt"):
        rules = "Real.sqrt_lt', Real.lt_sqrt, Real.sqrt_le_left, Real.le_sqrt, Real.sqrt_eq_cases"
        yield numeric(f"norm_num [{rules}] at *", 0.2, 0.06, 0.5)


def _as_power(number: int) -> tuple[int, int] | None:
    for power in range(number.bit_length(), 1, -1):
        if (base := round(number ** (1 / power))) > 1 and base**power == number:
            return base, power
    return None


def _logarithms(goal: GoalView) -> Iterator[Candidate]:
    exponents = (exponent for _, exponent in goal.whole.pairs("HPow.hPow"))
    has_real_power = any(not n.literal and n.head not in CASTS for n in exponents)
    if goal.whole.find("Real.log", "Real.logb"):
        yield numeric(f"simp (disch := positivity) only [{_LOG_RULES}] at *", 0.6, 0.03, 0.8)
    elif has_real_power:
        for name in (h.name for h in goal.facts if h.head == "Eq" and h.type.find("HPow.hPow")):
            yield numeric(f"replace {name} := congrArg Real.log {name}", 0.2, 0.01, 0.5)
    [name] = goal.fresh_names("hlog")
    positive = [high for low, high in goal.whole.pairs("LT.lt") if low.value == 0]
    for whole, term in _operands(goal, "Real.log").items():
        number = term.value or 0
        if number < _LARGEST and (power := _as_power(number)):
            value = f"Real.log {number} = {power[1]} * Real.log {power[0]}"
            claim = f"have {name} : {value} := by rw [← Real.log_rpow] <;> norm_num"
            yield numeric(f"{claim}\nrw [{name}] at *", 0.7, 0.03, 0.95)
        elif 1 < number < _LARGEST and whole not in positive:
            claim = f"have {name} : 0 < Real.log {number} := Real.log_pos (by norm_num)"
            yield numeric(claim, 0.4, 0.02, 0.8)
    if has_real_power:
        rules = "← Real.rpow_natCast, ← Real.rpow_mul, ← Real.rpow_add, Real.sqrt_eq_rpow"
        yield numeric(f"simp (disch := positivity) only [{rules}] at *", 0.15, 0.03, 0.4)


def _roundings(goal: GoalView) -> Iterator[Candidate]:
    roundings = ("Int.floor", "Int.ceil", "Nat.floor", "Nat.ceil")
    if goal.target.find(*roundings):
        yield from (numeric(f"rw [Int.{way}_eq_iff]", 0.5, 0.005, 0.8) for way in ("floor", "ceil"))


def real_function_candidates(goal: GoalView) -> Iterator[Candidate]:
    for rule in (_absolute_values, _roots, _logarithms, _roundings):
        yield from rule(goal)
