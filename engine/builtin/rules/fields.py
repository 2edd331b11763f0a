"""Steps for equations and inequalities over ℚ, ℝ and ℂ."""

import itertools
import re
from collections.abc import Iterator

from proofgrove.engine.builtin.agenda import Idea, arithmetic_idea
from proofgrove.engine.builtin.goal import NUMERAL, Goal

_POSITIVE = re.compile(r"0 [<≤] [^∧∨→]+|[^∧∨→]+ [>≥] 0")


def square_hints(goal: Goal) -> Iterator[Idea]:
    names = [v.name for v in goal.variables if v.head in ("Real", "Rat", "Int")][:4]
    pairs = list(itertools.combinations(names, 2))
    positive = [fact.name for fact in goal.facts if _POSITIVE.fullmatch(fact.type)][:4]
    strict = [f.name for f in goal.facts if f.name in positive and re.search("[<>]", f.type)]
    differences = [f"sq_nonneg ({a} - {b})" for a, b in pairs]
    sums = [f"sq_nonneg ({a} + {b})" for a, b in pairs]
    units = [f"sq_nonneg ({a} {sign} 1)" for a in names for sign in "-+"]
    products = [f"mul_pos {g} {h}" for g, h in itertools.combinations(strict, 2)]
    lopsided = [f"sq_nonneg ({a} - 2 * {b})" for a, b in itertools.permutations(names[:3], 2)]
    mixed = [
        f"sq_nonneg ({a} {sign} {b} {unit} 1)"
        for a, b in pairs[:3]
        for sign in "-+"
        for unit in "-+"
    ]
    numerals = sorted({int(n) for n in NUMERAL.findall(goal.text)} - {0, 1})[:8]
    shifts = [f"sq_nonneg ({a} {sign} {n})" for a in names[:2] for n in numerals for sign in "-+"]
    vertices = [
        f"sq_nonneg ({2 * m} * {a} {sign} {n})"
        for a in names[:1]
        for m, n in itertools.permutations([1, *numerals[:3]], 2)
        for sign in "-+"
    ]
    for hints, chance in (
        (vertices, 0.15 if len(names) == 1 else 0.03),
        ([*differences, *sums], 0.2),
        ([*differences, *products], 0.15),
        ([*differences, *units], 0.15),
        (mixed, 0.08),
        ([*lopsided, *differences], 0.05),
        (shifts, 0.08),
    ):
        if hints:
            yield arithmetic_idea(f"nlinarith [{', '.join(hints)}]", chance, 0.4)


def field_ideas(goal: Goal) -> Iterator[Idea]:
    if "/" in goal.target or "⁻¹" in goal.target:
        yield arithmetic_idea("field_simp", 0.4, 0.04)
        for lemma in ("div_le_div_iff₀", "div_le_iff₀", "le_div_iff₀", "div_eq_iff", "eq_div_iff"):
            yield arithmetic_idea(f"rw [{lemma} (by positivity)]", 0.2, 0.01, 0.5)
    for fact in goal.facts:
        if (
            fact.head == "Eq"
            and "*" in fact.type.partition(" = 0")[0]
            and fact.type.endswith(" = 0")
        ):
            yield arithmetic_idea(
                f"simp only [mul_eq_zero, sub_eq_zero] at {fact.name}", 0.3, 0.01, 0.6
            )
        if re.search(r"/ [^\d]|⁻¹", fact.type):
            yield arithmetic_idea(f"field_simp at {fact.name}", 0.3, 0.04, 0.5)
    if goal.shape.head == "Eq":
        yield arithmetic_idea("apply le_antisymm <;> nlinarith", 0.08, 0.2)
        for fact in goal.facts:
            for factor in ("", "-", "2 * ") if fact.head == "Eq" else ():
                yield arithmetic_idea(f"linear_combination {factor}{fact.name}", 0.02, 0.02)
    if "Complex.I" in goal.text or goal.shape.carrier == "Complex":
        yield arithmetic_idea("simp [Complex.ext_iff, pow_succ]", 0.3, 0.05)
        yield arithmetic_idea("have := Complex.I_sq; grind", 0.3, 0.1)
