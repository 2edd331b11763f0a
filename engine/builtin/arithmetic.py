"""Steps for goals about numbers."""

import itertools
import re
from collections.abc import Iterator

from proofgrove.engine.builtin.agenda import Idea, arithmetic_idea
from proofgrove.engine.builtin.goal import Goal
from proofgrove.engine.builtin.real_functions import real_function_ideas

_FIELDS = ("Real", "Rat", "NNReal", "Complex")
_INTEGERS = ("Nat", "Int")
_ORDERS = ("LE.le", "LT.lt", "GE.ge", "GT.gt")
_POSITIVE = re.compile(r"0 [<≤] [^∧∨→]+|[^∧∨→]+ [>≥] 0")
_NUMERAL = re.compile(r"(?<![\w.])\d+")
_NUMERIC_TYPE = re.compile(r"(?:[ℕℤℚℝℂ→≃×() ]|NNReal|Finset|Set)+")
_MOST_CASES = 1000
_SETTLE = "first | omega | simp_all"


def _square_hints(goal: Goal) -> Iterator[Idea]:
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
    numerals = sorted({int(n) for n in _NUMERAL.findall(goal.text)} - {0, 1})[:8]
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


def _over_fields(goal: Goal) -> Iterator[Idea]:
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


def _over_integers(goal: Goal) -> Iterator[Idea]:
    names = [v.name for v in goal.variables if v.head in _INTEGERS]
    numerals = sorted({int(n) for n in _NUMERAL.findall(goal.text) if len(n) < 9})
    moduli = dict.fromkeys(re.findall(r"% (\d\d?)\b|\b(\d\d?) ∣|MOD (\d\d?)\b", goal.text))
    lemmas = "Nat.add_mod, Nat.mul_mod, Nat.pow_mod, Int.add_emod, Int.mul_emod, pow_succ"
    first, second = goal.fresh_names("hb", "hr")
    for name in names[:3]:
        yield arithmetic_idea(f"interval_cases {name} <;> {_SETTLE}", 0.5, 0.15, 0.4)
        for bound in sorted({min(n, _MOST_CASES) for n in (*numerals[-2:], 12) if n > 1}):
            limit = f"have {first} : {name} ≤ {bound} := by first | omega | nlinarith"
            cases = f"interval_cases {name} <;> {_SETTLE}"
            yield arithmetic_idea(f"{limit}\n{cases}", 0.15, 0.2 + bound / 200, 0.3)
        if any(re.search(rf"\b{re.escape(name)}\b.* = ", fact.type) for fact in goal.facts):
            for bound in (12, 100):
                split = f"rcases le_or_gt {name} {bound} with {first} | {first}"
                cases = f"· interval_cases {name} <;> {_SETTLE}"
                yield arithmetic_idea(f"{split}\n{cases}", 0.03, 0.2 + bound / 100, 0.3)
        for modulus in (int("".join(groups)) for groups in moduli):
            if 1 < modulus <= 16 and f"{name} % {modulus} =" not in goal.text:
                split = " ∨ ".join(f"{name} % {modulus} = {r}" for r in range(modulus))
                arms = " | ".join([second] * modulus)
                residues = f"obtain {arms} : {split} := by omega"
                yield arithmetic_idea(
                    f"{residues}\nall_goals simp [{lemmas}, {second}]", 0.12, 0.2, 0.15
                )
    for fact in goal.facts:
        if floor := re.fullmatch(r"\d+ [≤<] (\w+)|(\w+) [≥>] \d+", fact.type):
            name = "".join(filter(None, floor.groups()))
            tactic = f"induction {name}, {fact.name} using Nat.le_induction with"
            yield arithmetic_idea(
                f"{tactic}\n| base => ?_\n| succ {name} {fact.name} ih => ?_", 0.3, 0.01
            )
    if moduli:
        yield arithmetic_idea("ring_nf; omega", 0.2, 0.05)
        yield arithmetic_idea(
            "simp only [Nat.ModEq, Int.ModEq, Nat.dvd_iff_mod_eq_zero] at *", 0.2, 0.01, 0.4
        )
    if "↑" in goal.text:
        yield from (
            arithmetic_idea(tactic, 0.2, 0.02, 0.3) for tactic in ("push_cast", "norm_cast at *")
        )
        yield from (arithmetic_idea(f"{cast}; linarith", 0.15, 0.05) for cast in ("qify", "rify"))
        yield arithmetic_idea("zify at *", 0.1, 0.02, 0.4)
    for pair in dict.fromkeys(re.findall(r"(\w+)\.(?:gcd|lcm) (\w+)", goal.text)):
        if " * ".join(pair) not in goal.text:
            yield arithmetic_idea(f"have := Nat.gcd_mul_lcm {' '.join(pair)}", 0.3, 0.005, 0.7)
    for fact in goal.facts:
        if divisor := re.fullmatch(r"(\w+) ∣ \d+", fact.type):
            limit = f"have {first} := Nat.le_of_dvd (by norm_num) {fact.name}"
            if f"{divisor[1]} ≤ " not in goal.text.partition("⊢")[0]:
                yield arithmetic_idea(limit, 0.5, 0.01, 0.9)
        elif (product := re.fullmatch(r"(\w+) \* \w+ = (\d+)", fact.type)) and "∣" not in goal.text:
            claim = f"have {second} : {product[1]} ∣ {product[2]} := Dvd.intro _ {fact.name}"
            yield arithmetic_idea(claim, 0.3, 0.005, 0.7)
        elif residue := re.fullmatch(r"(\w+) % (\d+) = (\d+)", fact.type):
            (name, base, rest), [k] = residue.groups(), goal.fresh_names("k")
            claim = f"∃ {k}, {name} = {base} * {k} + {rest}"
            step = f"obtain ⟨{k}, rfl⟩ : {claim} := ⟨{name} / {base}, by omega⟩"
            yield arithmetic_idea(f"{step}\nclear {fact.name}", 0.4, 0.01, 0.8)
    yield from _listed_sets(goal, numerals)


def _listed_sets(goal: Goal, numerals: list[int]) -> Iterator[Idea]:
    """Writes out a finite set of numbers that a hypothesis describes by its members."""
    largest = max(numerals, default=0)
    for fact in goal.facts:
        if members := re.fullmatch(r"∀ \((\w+) : ([ℕℤ])\), \1 ∈ (\w+) ↔ (.+)", fact.type):
            name, kind, collection, condition = members.groups()
            for size in sorted({largest + 1, min(2 * largest**2 + 4, _MOST_CASES)}):
                span = f"range {size}" if kind == "ℕ" else f"Icc (-{size}) {size}"
                listed = f"(Finset.{span}).filter fun {name} : {kind} => {condition}"
                rules = f"{fact.name}, Finset.mem_filter, Finset.mem_range, Finset.mem_Icc"
                claim = f"obtain rfl : {collection} = {listed} := by"
                start = f"ext {name}\n  simp only [{rules}, iff_and_self]"
                yield arithmetic_idea(f"{claim}\n  {start}\n  grind [Nat.le_of_dvd]", 0.4, 0.1, 0.9)
                start = f"refine Finset.ext fun {name} => ?_\n  simp only [{rules}, iff_and_self]"
                yield arithmetic_idea(
                    f"suffices {collection} = {listed} by\n  subst this; decide +kernel\n"
                    + start.replace("\n  ", "\n"),
                    0.2,
                    0.2,
                    0.8,
                )


def _instances(goal: Goal) -> Iterator[Idea]:
    """Puts the goal's own numbers into hypotheses that hold for all numbers."""
    numerals = sorted({0, 1, 2, *(int(n) for n in _NUMERAL.findall(goal.target) if len(n) < 5)})[:6]
    for fact in goal.facts:
        if fact.head == "∀" and f"{fact.name}_" not in goal.text:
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
        and bool(_NUMERAL.search(goal.text))
    )


def has_polynomials(goal: Goal) -> bool:
    """Whether computer algebra, which takes a moment to load, could have anything to say."""
    kinds = {goal.shape.carrier, *(variable.head for variable in goal.variables)}
    return bool(kinds.intersection((*_FIELDS, "Int")) and re.search(r" [*/^] ", goal.text))


def arithmetic_ideas(goal: Goal) -> Iterator[Idea]:
    kinds = {goal.shape.carrier, *(variable.head for variable in goal.variables)}
    if not kinds.intersection(_FIELDS + _INTEGERS) and not _NUMERAL.search(goal.target):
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
        yield arithmetic_idea("rw [Finset.sum_range_succ]", 0.3, 0.005, 0.6)
        yield arithmetic_idea("rw [Finset.prod_range_succ]", 0.3, 0.005, 0.6)
        yield arithmetic_idea("rw [Finset.sum_Icc_succ_top (by omega)]", 0.3, 0.005, 0.6)
        yield arithmetic_idea("rw [Finset.prod_Icc_succ_top (by omega)]", 0.3, 0.005, 0.6)
    if goal.shape.head in _ORDERS:
        yield arithmetic_idea("gcongr", 0.08, 0.02)
    if goal.shape.head in (*_ORDERS, "Eq", "False"):
        if goal.facts and goal.shape.carrier in (*_FIELDS, "Int", ""):
            yield arithmetic_idea("linarith", 0.25, 0.03)
            yield arithmetic_idea("nlinarith", 0.25, 0.1)
        yield from _square_hints(goal)
    yield from _instances(goal)
    yield from real_function_ideas(goal)
    for name in (variable.name for variable in goal.variables if variable.head == "Equiv"):
        there = f"have : ∀ x, {name}.invFun ({name}.toFun x) = x := {name}.left_inv"
        back = f"have : ∀ x, {name}.toFun ({name}.invFun x) = x := {name}.right_inv"
        yield arithmetic_idea(f"{there}\n{back}\ngrind", 0.3, 0.1)
    if kinds.intersection(_FIELDS):
        yield from _over_fields(goal)
    if kinds.intersection(_INTEGERS):
        yield from _over_integers(goal)
