"""Tells which kinds of numbers a goal is about, and gives the steps that suit all kinds."""

import re
from collections.abc import Iterator

from proofgrove.engine.builtin.agenda import Idea, arithmetic_idea
from proofgrove.engine.builtin.goal import NUMERAL, Goal
from proofgrove.engine.builtin.rules.fields import field_ideas, square_hints
from proofgrove.engine.builtin.rules.integers import INTEGERS, integer_ideas
from proofgrove.engine.builtin.rules.real_functions import real_function_ideas

_FIELDS = ("Real", "Rat", "NNReal", "Complex")
_BIG_OPERATORS = {"∑": "sum", "∏": "prod"}
_ORDERS = ("LE.le", "LT.lt", "GE.ge", "GT.gt")
_NUMERIC_TYPE = re.compile(r"(?:[ℕℤℚℝℂ→≃×() ]|NNReal|Finset|Set)+")


def _instances(goal: Goal) -> Iterator[Idea]:
    """Puts the goal's own numbers into hypotheses that hold for all numbers."""
    numerals = sorted({0, 1, 2, *(int(n) for n in NUMERAL.findall(goal.target) if len(n) < 5)})[:6]
    for fact in goal.facts:
        if fact.head == "∀" and f"{fact.name}_" not in goal.text:
            if re.search(" [=↔] ", fact.type):
                yield arithmetic_idea(f"simp only [{fact.name}] at *", 0.5, 0.02, 0.9)
            defined = re.fullmatch(r"∀ \(([\w ]+) : \S+\), (\S+ \1 =|\1 ∈ \S+ ↔) .*", fact.type)
            if defined and sum(other.head == "∀" for other in goal.facts) == 1:
                continue
            facts = (f"have {fact.name}_{n} := {fact.name} {n}" for n in numerals)
            yield arithmetic_idea("; ".join(facts), 0.25, 0.02, 0.5)
            for values in (range(-3, 5), range(12)):
                kind = "ℝ|ℚ|ℤ|ℂ" if values[0] else "ℕ"
                if re.match(rf"∀ (\(\w+ : ({kind})\)|\w+ [≥>≤<≠])", fact.type):
                    facts = (
                        f"have {fact.name}_{index} := {fact.name} {f'({n})' if n < 0 else n}"
                        for index, n in enumerate(values)
                    )
                    yield arithmetic_idea(f"{'; '.join(facts)}; clear {fact.name}", 0.15, 0.02, 0.4)


def is_plain_arithmetic(goal: Goal) -> bool:
    """Whether it speaks only of numbers and functions or sets of them, not of the file's own."""
    return (
        not any(definition.is_local for definition in goal.shape.definitions)
        and all(
            _NUMERIC_TYPE.fullmatch(variable.type)
            for variable in goal.shape.hypotheses
            if not variable.is_proof
        )
        and bool(NUMERAL.search(goal.text))
    )


def has_polynomials(goal: Goal) -> bool:
    """Whether computer algebra, which takes a moment to load, could have anything to say."""
    kinds = {goal.shape.carrier, *(variable.head for variable in goal.variables)}
    return bool(kinds.intersection((*_FIELDS, "Int")) and re.search(r" [*/^] ", goal.text))


def arithmetic_ideas(goal: Goal) -> Iterator[Idea]:
    kinds = {goal.shape.carrier, *(variable.head for variable in goal.variables)}
    if not kinds.intersection(_FIELDS + INTEGERS) and not NUMERAL.search(goal.target):
        return
    yield arithmetic_idea("norm_num at *", 0.1, 0.06, 0.25)
    yield arithmetic_idea("ring_nf at *", 0.05, 0.04, 0.15)
    yield arithmetic_idea("subst_vars", 0.1, 0.004, 0.6)
    if not any(variable.in_target for variable in goal.variables):
        yield arithmetic_idea("decide +kernel", 0.3, 0.1)
    if "∑" in goal.text or "∏" in goal.text:
        lemmas = "Finset.sum_range_succ, Finset.prod_range_succ, Finset.sum_Icc_succ_top"
        yield arithmetic_idea(f"simp only [{lemmas}] at *", 0.3, 0.03, 0.5)
        yield arithmetic_idea(f"norm_num [{lemmas}]", 0.2, 0.1, 0.3)
        for operator in (name for sign, name in _BIG_OPERATORS.items() if sign in goal.target):
            for lemma in ("range_succ", "Icc_succ_top (by omega)"):
                peeling = f"rw [Finset.{operator}_{lemma}]"
                yield arithmetic_idea(peeling, 0.3, 0.005, 0.6)
                if goal.induction_hypotheses:
                    yield arithmetic_idea(f"{peeling}; grind", 0.6, 0.03)
    if goal.shape.head in _ORDERS:
        yield arithmetic_idea("gcongr", 0.08, 0.02)
    if goal.shape.head in (*_ORDERS, "Eq", "False"):
        if goal.facts and goal.shape.carrier in (*_FIELDS, "Int", ""):
            yield arithmetic_idea("linarith", 0.25, 0.03)
            yield arithmetic_idea("nlinarith", 0.25, 0.1)
        yield from square_hints(goal)
    yield from _instances(goal)
    yield from real_function_ideas(goal)
    for name in (variable.name for variable in goal.variables if variable.head == "Equiv"):
        there = f"have : ∀ x, {name}.invFun ({name}.toFun x) = x := {name}.left_inv"
        back = f"have : ∀ x, {name}.toFun ({name}.invFun x) = x := {name}.right_inv"
        yield arithmetic_idea(f"{there}\n{back}\ngrind", 0.3, 0.1)
    if kinds.intersection(_FIELDS):
        yield from field_ideas(goal)
    if kinds.intersection(INTEGERS):
        yield from integer_ideas(goal)
