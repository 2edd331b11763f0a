"""Steps for goals about ℕ and ℤ: bounded cases, residues, divisors and casts."""

from collections.abc import Iterator

from proofgrove.engine.builtin.candidate import Candidate, numeric
from proofgrove.engine.builtin.clauses import is_linear
from proofgrove.engine.builtin.goal import GoalView, joined
from proofgrove.engine.builtin.logic import INTEGERS, type_head
from proofgrove.engine.builtin.matching import comparison
from proofgrove.engine.lean.terms import Term

_MOST_CASES, _MOST_REMAINDERS, _MOST_PRODUCTS = 1000, 16, 2
_SIGNS = (
    *("mul_pos", "mul_pos_of_neg_of_neg", "mul_neg_of_pos_of_neg", "mul_neg_of_neg_of_pos"),
    *("mul_nonneg", "mul_nonneg_of_nonpos_of_nonpos"),
    *("mul_nonpos_of_nonneg_of_nonpos", "mul_nonpos_of_nonpos_of_nonneg"),
)
_SETTLE = "first | omega | simp_all"
CASTS = ("Nat.cast", "Int.cast", "Rat.cast", "Fin.val", "Subtype.val", "PNat.val", "NNReal.toReal")


def _moduli(goal: GoalView) -> Iterator[int]:
    for term in goal.whole.subterms:
        match term:
            case Term("HMod.hMod", [_, n]) | Term("Dvd.dvd" | "Nat.ModEq" | "Int.ModEq", [n, *_]):
                if n.value is not None and n.value < 100:
                    yield n.value


def _cases(goal: GoalView, name: str) -> Iterator[Candidate]:
    [first] = goal.fresh_names("hb")
    cases = f"interval_cases {name} <;> {_SETTLE}"
    yield numeric(cases, 0.5, 0.15, 0.4)
    largest = [n for n in goal.whole.numerals if n < 10**8][-2:]
    for bound in sorted({min(n, _MOST_CASES) for n in (*largest, 12) if n > 1}):
        limit = f"have {first} : {name} ≤ {bound} := by first | omega | nlinarith"
        yield numeric(f"{limit}\n{cases}", 0.15, 0.2 + bound / 200, 0.3)
    sides = joined(left for fact in goal.facts for left, _ in fact.type.pairs("Eq"))
    for bound in (12, 100) if any(term.name == name for term in sides.subterms) else ():
        split = f"rcases le_or_gt {name} {bound} with {first} | {first}"
        yield numeric(f"{split}\n· {cases}", 0.03, 0.2 + bound / 100, 0.3)


def _by_remainder(goal: GoalView, name: str) -> Iterator[Candidate]:
    """Division with remainder, after which what is divided is a polynomial in the quotient."""
    [k] = goal.fresh_names("k")
    divided = joined(goal.whole.find("HMod.hMod", "Dvd.dvd", "Nat.ModEq", "Int.ModEq"))
    powers = joined(t for t in divided.find("HMul.hMul", "HPow.hPow") if not is_linear(t))
    if all(term.name != name for term in powers.subterms):
        return
    known = {}
    for fact in goal.facts:
        match fact.type:
            case Term("Eq", [Term("HMod.hMod", [n, base]), Term(value=int(r))]) if n.name == name:
                known[base.value] = [r]
    for modulus in dict.fromkeys(_moduli(goal)):
        remainders = known.get(modulus, range(modulus))
        if modulus > 1 and len(remainders) <= _MOST_REMAINDERS:
            forms = " ∨ ".join(f"{name} = {modulus} * {k}{f' + {r}' * (r > 0)}" for r in remainders)
            pattern = f"⟨{k}, {' | '.join(['rfl'] * len(remainders))}⟩"
            split = f"obtain {pattern} : ∃ {k}, {forms} := ⟨{name} / {modulus}, by omega⟩"
            count = len(remainders)
            text = f"{split} <;> grind" if count > 1 else f"{split}\ngrind"
            yield numeric(text, 0.5, 0.02 * count, 0.8 / count)


def _from_fact(goal: GoalView, name: str, fact: Term) -> Iterator[Candidate]:
    first, second = goal.fresh_names("hb", "hr")
    match fact:
        case Term("LE.le" | "LT.lt", [low, n]) | Term("GE.ge" | "GT.gt", [n, low]):
            if n.name and type_head(n) == "Nat" and low.value is not None:
                tactic = f"induction {n}, {name} using Nat.le_induction with"
                text = f"{tactic}\n| base => ?_\n| succ {n} {name} ih => ?_"
                is_first = not goal.induction_hypotheses
                yield numeric(
                    text, 0.3, 0.01, 1.5 if is_first and goal.is_recursed_on(n.name) else 0.3
                )
        case Term("Dvd.dvd", [n, Term(value=int())]) if n.name:
            if not any(n is low for h in goal.facts for low, _ in h.type.pairs("LE.le")):
                yield numeric(f"have {first} := Nat.le_of_dvd (by norm_num) {name}", 0.5, 0.01, 0.9)
        case Term("Eq", [Term("HMul.hMul", [n, Term(arguments=())]), Term(value=int(product))]):
            if n.name and not goal.whole.find("Dvd.dvd"):
                claim = f"have {second} : {n} ∣ {product} := Dvd.intro _ {name}"
                yield numeric(claim, 0.3, 0.005, 0.7)


def _by_signs(goal: GoalView) -> Iterator[Candidate]:
    """The sign of a product, for each pair of signs. The facts that are not used go afterwards."""
    orders = filter(None, map(comparison, goal.whole.subterms))
    signed = (a for o in orders for a, b in (o[:2], o[1::-1]) if b.value == 0 and a.is_closed)
    products = [t for t in dict.fromkeys(signed) if t.head == "HMul.hMul" and not is_linear(t)]
    factors = [t.arguments for t in products if type_head(t) == "Int"][:_MOST_PRODUCTS]
    uses = [f"@Int.{lemma} {a} {b}" for a, b in factors for lemma in _SIGNS]
    if names := goal.fresh_names(*["h"] * len(uses)):
        facts = (f"have {name} := {use}" for name, use in zip(names, uses, strict=True))
        yield numeric("; ".join([*facts, "grind"]), 0.5, 0.06, 0)


def integer_candidates(goal: GoalView) -> Iterator[Candidate]:
    yield from _by_signs(goal)
    for name in [v.name for v in goal.variables if v.head in INTEGERS][:3]:
        yield from _cases(goal, name)
        yield from _by_remainder(goal, name)
    if list(_moduli(goal)):
        yield numeric("ring_nf; omega", 0.2, 0.05)
        rules = "Nat.ModEq, Int.ModEq, Nat.dvd_iff_mod_eq_zero"
        yield numeric(f"simp only [{rules}] at *", 0.2, 0.01, 0.4)
    if goal.whole.find(*CASTS):
        yield from (numeric(tactic, 0.2, 0.02, 0.3) for tactic in ("push_cast", "norm_cast at *"))
        yield from (numeric(f"{cast}; linarith", 0.15, 0.05) for cast in ("qify", "rify"))
        yield numeric("zify at *", 0.1, 0.02, 0.4)
    for a, b in dict.fromkeys(goal.whole.pairs("Nat.gcd", "Nat.lcm")):
        is_plain = all(n.is_closed and not n.arguments for n in (a, b))
        if is_plain and (a, b) not in goal.whole.pairs("HMul.hMul"):
            yield numeric(f"have := Nat.gcd_mul_lcm {a} {b}", 0.3, 0.005, 0.7)
    for fact in goal.facts:
        yield from _from_fact(goal, fact.name, fact.type)
