"""Steps for equations and inequalities over ℚ, ℝ and ℂ."""

import itertools
from collections.abc import Iterator

from proofgrove.engine.builtin.candidate import Candidate, numeric
from proofgrove.engine.builtin.goal import GoalView
from proofgrove.engine.lean.terms import Term


def _is_positivity(fact: Term) -> bool:
    match fact:
        case Term("LT.lt" | "LE.le", [low, _]) | Term("GT.gt" | "GE.ge", [_, low]):
            return low.value == 0
    return False


def square_hints(goal: GoalView) -> Iterator[Candidate]:
    names = [v.name for v in goal.variables if v.head in ("Real", "Rat", "Int")][:4]
    pairs = list(itertools.combinations(names, 2))
    positive = [fact for fact in goal.facts if _is_positivity(fact.type)][:4]
    strict = [fact.name for fact in positive if fact.head in ("LT.lt", "GT.gt")]
    differences = [f"sq_nonneg ({a} - {b})" for a, b in pairs]
    sums = [f"sq_nonneg ({a} + {b})" for a, b in pairs]
    units = [f"sq_nonneg ({a} {sign} 1)" for a in names for sign in "-+"]
    products = [f"mul_pos {g} {h}" for g, h in itertools.combinations(strict, 2)]
    lopsided = [f"sq_nonneg ({a} - 2 * {b})" for a, b in itertools.permutations(names[:3], 2)]
    signs = list(itertools.product("-+", repeat=2))
    mixed = [f"sq_nonneg ({a} {s} {b} {t} 1)" for a, b in pairs[:3] for s, t in signs]
    numerals = [n for n in goal.whole.numerals if n > 1][:8]
    shifts = [f"sq_nonneg ({a} {sign} {n})" for a in names[:2] for n in numerals for sign in "-+"]
    scales = list(itertools.product(names[:1], itertools.permutations([1, *numerals[:3]], 2), "-+"))
    vertices = [f"sq_nonneg ({2 * m} * {a} {sign} {n})" for a, (m, n), sign in scales]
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
            yield numeric(f"nlinarith [{', '.join(hints)}]", chance, 0.4)


def field_candidates(goal: GoalView) -> Iterator[Candidate]:
    if goal.target.find("HDiv.hDiv", "Inv.inv"):
        yield numeric("field_simp", 0.4, 0.04)
        for lemma in ("div_le_div_iff₀", "div_le_iff₀", "le_div_iff₀", "div_eq_iff", "eq_div_iff"):
            yield numeric(f"rw [{lemma} (by positivity)]", 0.2, 0.01, 0.5)
    for fact in goal.facts:
        match fact.type:
            case Term("Eq", [left, Term(value=0)]) if left.find("HMul.hMul"):
                rules = "mul_eq_zero, sub_eq_zero"
                yield numeric(f"simp only [{rules}] at {fact.name}", 0.3, 0.01, 0.6)
        if fact.type.find("Inv.inv") or any(not d.literal for _, d in fact.type.pairs("HDiv.hDiv")):
            yield numeric(f"field_simp at {fact.name}", 0.3, 0.04, 0.5)
    if goal.target.head == "Eq":
        yield numeric("apply le_antisymm <;> nlinarith", 0.08, 0.2)
        for fact in goal.facts:
            for factor in ("", "-", "2 * ") if fact.head == "Eq" else ():
                yield numeric(f"linear_combination {factor}{fact.name}", 0.02, 0.02)
    if goal.whole.find("Complex.I") or goal.shape.carrier == "Complex":
        yield numeric("simp [Complex.ext_iff, pow_succ]", 0.3, 0.05)
        yield numeric("have := Complex.I_sq; grind", 0.3, 0.1)
