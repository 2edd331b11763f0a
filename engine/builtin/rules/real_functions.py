"""Steps for goals with roots, logarithms, real powers, floors and absolute values."""

import math
import re
from collections.abc import Iterator

from proofgrove.engine.builtin.agenda import Idea, arithmetic_idea
from proofgrove.engine.builtin.goal import Goal

_RADICAND = re.compile(r"√(\w+|\((?:[^()]|\([^()]*\))*\))")
_LARGEST = 10**6
_LOG_RULES = "Real.logb, Real.log_mul, Real.log_div, Real.log_pow, Real.log_rpow, Real.log_sqrt"


def _small(numerals: list[str]) -> list[int]:
    return [int(text) for text in dict.fromkeys(numerals) if len(text) < len(str(_LARGEST))]


def _absolute_values(goal: Goal) -> Iterator[Idea]:
    if "|" in goal.target:
        for lemma in ("abs_le", "abs_lt", "abs_sub_lt_iff", "abs_eq_self"):
            yield arithmetic_idea(f"rw [{lemma}]", 0.3, 0.005)
    for term in dict.fromkeys(re.findall(r"\|([^|\n]+)\|", goal.text)):
        [name] = goal.fresh_names("habs")
        if f"|{term}| = {term} ∧" not in goal.text and f"|{term}| = -" not in goal.text:
            yield arithmetic_idea(f"rcases abs_cases ({term}) with {name} | {name}", 0.2, 0.01, 0.5)


def _roots(goal: Goal) -> Iterator[Idea]:
    [name] = goal.fresh_names("hsq")
    for term in list(dict.fromkeys(_RADICAND.findall(goal.text)))[:3]:
        if f"√{term} ^ 2 =" not in goal.text:
            sign = f"show (0 : ℝ) ≤ {term} by first | positivity | linarith | nlinarith"
            claim = f"have {name} := Real.sq_sqrt ({sign})"
            yield arithmetic_idea(f"{claim}\nhave := Real.sqrt_nonneg {term}", 0.4, 0.03, 0.7)
    for number in _small(re.findall(r"√(\d+)", goal.text)):
        root = next((r for r in range(math.isqrt(number), 1, -1) if number % (r * r) == 0), 0)
        if root:
            split = f"show ({number} : ℝ) = {root} ^ 2 * {number // root**2} by norm_num"
            value = f"√{number} = {root} * √{number // root**2}"
            proof = f"rw [{split}, Real.sqrt_mul (by norm_num), Real.sqrt_sq (by norm_num)]"
            yield arithmetic_idea(
                f"have {name} : {value} := by\n  {proof}\nrw [{name}] at *", 0.6, 0.03, 0.9
            )
    if goal.shape.head == "Eq" and "√" in goal.target:
        yield arithmetic_idea(
            "rw [Real.sqrt_eq_iff_eq_sq (by positivity) (by positivity)]", 0.5, 0.02, 0.8
        )
        yield arithmetic_idea("rw [← sq_eq_sq₀ (by positivity) (by positivity)]", 0.3, 0.02, 0.5)
    if "√" in goal.text:
        rules = "Real.sqrt_lt', Real.lt_sqrt, Real.sqrt_le_left, Real.le_sqrt, Real.sqrt_eq_cases"
        yield arithmetic_idea(f"norm_num [{rules}] at *", 0.2, 0.06, 0.5)


def _as_power(number: int) -> tuple[int, int] | None:
    for power in range(number.bit_length(), 1, -1):
        if (base := round(number ** (1 / power))) > 1 and base**power == number:
            return base, power
    return None


def _logarithms(goal: Goal) -> Iterator[Idea]:
    has_real_power = re.search(r"\^ (?:[^\d↑]|\d+⁻¹)", goal.text)
    if "log" in goal.text:
        yield arithmetic_idea(
            f"simp (disch := positivity) only [{_LOG_RULES}] at *", 0.6, 0.03, 0.8
        )
    elif has_real_power:
        for fact in goal.facts:
            if fact.head == "Eq" and "^" in fact.type:
                yield arithmetic_idea(
                    f"replace {fact.name} := congrArg Real.log {fact.name}", 0.2, 0.01, 0.5
                )
    for number in _small(re.findall(r"\blog (\d+)", goal.text)):
        [name] = goal.fresh_names("hlog")
        if power := _as_power(number):
            value = f"Real.log {number} = {power[1]} * Real.log {power[0]}"
            claim = f"have {name} : {value} := by rw [← Real.log_rpow] <;> norm_num"
            yield arithmetic_idea(f"{claim}\nrw [{name}] at *", 0.7, 0.03, 0.95)
        elif number > 1 and f"0 < Real.log {number}" not in goal.text:
            claim = f"have {name} : 0 < Real.log {number} := Real.log_pos (by norm_num)"
            yield arithmetic_idea(claim, 0.4, 0.02, 0.8)
    if has_real_power:
        rules = "← Real.rpow_natCast, ← Real.rpow_mul, ← Real.rpow_add, Real.sqrt_eq_rpow"
        yield arithmetic_idea(f"simp (disch := positivity) only [{rules}] at *", 0.15, 0.03, 0.4)


def _roundings(goal: Goal) -> Iterator[Idea]:
    if re.search("[⌊⌈]", goal.target):
        yield arithmetic_idea("rw [Int.floor_eq_iff]", 0.5, 0.005, 0.8)
        yield arithmetic_idea("rw [Int.ceil_eq_iff]", 0.5, 0.005, 0.8)
    [name] = goal.fresh_names("hround")
    for term, bracket, digits in re.findall(r"(([⌊⌈])√(\d{1,9})[⌋⌉])", goal.text):
        root = math.isqrt(int(digits))
        value = root + (bracket == "⌈" and root * root < int(digits))
        rules = "Int.floor_eq_iff, Int.ceil_eq_iff, Real.lt_sqrt, Real.le_sqrt, Real.sqrt_lt'"
        proof = f"norm_num [{rules}, Real.sqrt_le_left]"
        yield arithmetic_idea(
            f"have {name} : {term} = {value} := by {proof}\nrw [{name}] at *", 0.6, 0.05
        )


def real_function_ideas(goal: Goal) -> Iterator[Idea]:
    for rule in (_absolute_values, _roots, _logarithms, _roundings):
        yield from rule(goal)
