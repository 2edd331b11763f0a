"""Tells which kinds of numbers a goal is about, and gives the steps that suit all kinds."""

from collections.abc import Iterator

from proofgrove.engine.builtin.candidate import Candidate, numeric
from proofgrove.engine.builtin.goal import GoalView
from proofgrove.engine.builtin.logic import INTEGERS
from proofgrove.engine.builtin.rules.fields import field_candidates, square_hints
from proofgrove.engine.builtin.rules.integers import integer_candidates
from proofgrove.engine.builtin.rules.real_functions import real_function_candidates
from proofgrove.engine.lean.terms import Term

_FIELDS = ("Real", "Rat", "NNReal", "Complex")
_SIGNED = ("Real", "Rat", "Int", "Complex")
_ORDERS = ("LE.le", "LT.lt", "GE.ge", "GT.gt")
_PRODUCTS = ("HMul.hMul", "HDiv.hDiv", "HPow.hPow")
_BOUNDS = (*_ORDERS, "Ne")
_NUMERIC_TYPES = (*_FIELDS, *INTEGERS, "∀", "Equiv", "Prod", "Finset", "Set")


def _is_definition(fact: Term, depth: int = 0) -> bool:
    """Whether it is like `∀ x y, f x y = …` or `∀ x, x ∈ s ↔ …`."""
    match fact:
        case Term("∀", [_, body]):
            return _is_definition(body, depth + 1)
        case Term("Eq" | "Iff", [Term("" | "Membership.mem" | "DFunLike.coe", [_, *points]), _]):
            return len(points) == depth and not any(p.is_closed or p.arguments for p in points)
    return False


def _sample_ranges(fact: Term) -> list[range]:
    """For a fact about one number, which may have a bound."""
    match fact.arguments:
        case [domain, Term("∀", [Term(head, [n, _]), _])] if head in _BOUNDS and not n.is_closed:
            return [range(-3, 5)] * (domain.head in _SIGNED) + [range(12)]
        case [domain, body] if domain not in body.arguments:
            return [range(-3, 5)] * (domain.head in _SIGNED) + [range(12)] * (domain.head == "Nat")
    return []


def _instances(goal: GoalView) -> Iterator[Candidate]:
    """Puts the goal's own numbers into hypotheses that hold for all numbers."""
    numerals = sorted({0, 1, 2, *(n for n in goal.target.numerals if n < 10**4)})[:6]
    general = [fact for fact in goal.facts if fact.head == "∀"]
    for fact in general:
        name = fact.name
        if any(other.name.startswith(f"{name}_") for other in goal.facts):
            continue
        if fact.type.find("Eq", "Iff"):
            yield numeric(f"simp only [{name}] at *", 0.5, 0.02, 0.9)
        is_numeric = is_plain_arithmetic(goal) and not fact.type.find("Exists")
        is_numeric &= goal.shape.core != "Exists"
        if is_numeric and (len(general) > 1 or not _is_definition(fact.type)):
            facts = "; ".join(f"have {name}_{n} := {name} {n}" for n in numerals)
            yield numeric(facts, 0.25, 0.02, 0.5)
            for values in _sample_ranges(fact.type):
                points = enumerate(f"({n})" if n < 0 else n for n in values)
                facts = "; ".join(f"have {name}_{i} := {name} {point}" for i, point in points)
                yield numeric(f"{facts}; clear {name}", 0.15, 0.02, 0.4)


def is_plain_arithmetic(goal: GoalView) -> bool:
    """Whether it speaks only of numbers and functions or sets of them, not of the file's own."""
    types = (part for h in goal.shape.hypotheses if not h.is_proof for part in h.type.subterms)
    return (
        not any(definition.is_local for definition in goal.shape.definitions)
        and all(part.head in _NUMERIC_TYPES for part in types)
        and any(term.literal for term in goal.whole.subterms)
    )


def has_polynomials(goal: GoalView) -> bool:
    """Whether computer algebra, which takes a moment to load, could have anything to say."""
    return goal.is_about(*_FIELDS, "Int") and any(goal.whole.find(*_PRODUCTS))


def candidates(goal: GoalView) -> Iterator[Candidate]:
    if not goal.is_about(*_FIELDS, *INTEGERS) and not goal.target.numerals:
        return
    yield numeric("norm_num at *", 0.1, 0.06, 0.25)
    yield numeric("ring_nf at *", 0.05, 0.04, 0.15)
    yield numeric("subst_vars", 0.1, 0.004, 0.6)
    if not any(variable.in_target for variable in goal.variables):
        yield numeric("decide +kernel", 0.3, 0.1)
    if goal.whole.find("Finset.sum", "Finset.prod"):
        lemmas = "Finset.sum_range_succ, Finset.prod_range_succ, Finset.sum_Icc_succ_top"
        yield numeric(f"simp only [{lemmas}] at *", 0.3, 0.03, 0.5)
        yield numeric(f"norm_num [{lemmas}]", 0.2, 0.1, 0.3)
        for operator in filter(goal.target.find, ("Finset.sum", "Finset.prod")):
            for lemma in ("range_succ", "Icc_succ_top (by omega)"):
                last_term = f"rw [{operator}_{lemma}]"
                yield numeric(last_term, 0.3, 0.005, 0.6)
                if goal.induction_hypotheses:
                    yield numeric(f"{last_term}; grind", 0.6, 0.03)
    if goal.target.head in _ORDERS:
        yield numeric("gcongr", 0.08, 0.02)
    if goal.target.head in (*_ORDERS, "Eq", "False"):
        if goal.facts and goal.shape.carrier in (*_FIELDS, "Int", ""):
            yield numeric("linarith", 0.25, 0.03)
            yield numeric("nlinarith", 0.25, 0.1)
        yield from square_hints(goal)
    yield from _instances(goal)
    yield from real_function_candidates(goal)
    if goal.is_about(*_FIELDS):
        yield from field_candidates(goal)
    if goal.is_about(*INTEGERS):
        yield from integer_candidates(goal)
