"""Steps for goals about ℕ and ℤ: bounded cases, residues, divisors and casts."""

import re
from collections.abc import Iterator

from proofgrove.engine.builtin.agenda import Idea, arithmetic_idea
from proofgrove.engine.builtin.goal import NUMERAL, Goal

INTEGERS = ("Nat", "Int")
_MOST_CASES = 1000
_SETTLE = "first | omega | simp_all"


def integer_ideas(goal: Goal) -> Iterator[Idea]:
    names = [v.name for v in goal.variables if v.head in INTEGERS]
    numerals = sorted({int(n) for n in NUMERAL.findall(goal.text) if len(n) < 9})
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
