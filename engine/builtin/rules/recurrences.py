"""In the step of an induction, unrolls powers, sums and factorials until the hypothesis fits."""

from collections.abc import Iterator

from proofgrove.engine.builtin.candidate import Candidate
from proofgrove.engine.builtin.goal import GoalView, joined
from proofgrove.engine.builtin.rules.induction import SOURCE
from proofgrove.engine.builtin.vocabulary import listed
from proofgrove.engine.lean.terms import Term

_OVER_RANGES = {"Finset.sum": "Finset.sum_range_succ", "Finset.prod": "Finset.prod_range_succ"}


def _predecessor(term: Term) -> Term | None:
    match term:
        case Term("HAdd.hAdd", [n, Term(value=1)]) | Term("Nat.succ", [n]) if n.is_closed:
            return n
    return None


def _recurrence(term: Term) -> str | None:
    """For this term alone: the bare lemma would also unroll a square, or the hypothesis's sum."""
    match term:
        case Term("HPow.hPow", [_, exponent]) if n := _predecessor(exponent):
            return f"pow_succ _ {n}"
        case Term(head, [Term("Finset.range", [bound]), _]) if n := _predecessor(bound):
            return f"{_OVER_RANGES[head]} _ {n}" if head in _OVER_RANGES else None
        case Term("Nat.factorial", [argument]) if n := _predecessor(argument):
            return f"Nat.factorial_succ {n}"
    return None


def _closed_forms(goal: GoalView, *, is_unrolled: bool = False) -> Iterator[str]:
    for term in goal.target.find("Finset.sum"):
        match term.arguments:
            case [Term("Finset.range", [n]), Term("fun", [_, Term(is_closed=False, arguments=())])]:
                if bound := _predecessor(n) if is_unrolled else n:
                    yield f"have := Finset.sum_range_id_mul_two {bound}"


def candidates(goal: GoalView) -> Iterator[Candidate]:
    if not goal.induction_hypotheses:
        return
    if goal.target.find("HPow.hPow"):
        yield Candidate("ring_nf at *; omega", SOURCE, 0.4, 0.05, 0)
    assumed = set(joined(fact.type for fact in goal.induction_hypotheses).subterms)
    new = (term for term in goal.target.subterms if term not in assumed)
    if lemmas := listed(filter(None, map(_recurrence, new))):
        yield Candidate(f"simp only{lemmas}", SOURCE, 0.9, 0.005, 2)
        facts = _closed_forms(goal, is_unrolled=True)
        for finish in ("grind", "nlinarith", *(f"{fact}; grind" for fact in facts)):
            yield Candidate(f"simp only{lemmas}; {finish}", SOURCE, 0.7, 0.05, 0)
    else:
        yield from (
            Candidate(f"{fact}; grind", SOURCE, 0.5, 0.1, 0) for fact in _closed_forms(goal)
        )
