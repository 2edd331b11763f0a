"""Steps whose witness or middle term is fixed by the fact that proves one of their parts."""

from collections.abc import Iterator

from proofgrove.engine.builtin.candidate import Candidate
from proofgrove.engine.builtin.clauses import conjuncts, opened
from proofgrove.engine.builtin.logic import INTEGERS, Logic, type_head
from proofgrove.engine.builtin.matching import comparison, is_same
from proofgrove.engine.lean.terms import Term

SOURCE = "late choice"
_STEP = 0.005
_MOST_PER_PART = 4
_TRANSITIVE = {"HasSubset.Subset": "subset_trans", "Dvd.dvd": "dvd_trans"}


def _open_proofs(logic: Logic) -> Iterator[tuple[str, Term]]:
    """Each hypothesis's conclusions, with `_` for its variables and `?_` for its premises."""
    for clause in logic.clauses:
        if clause.origin != "library":
            text = clause.applied({}, dict.fromkeys(clause.premises, "?_"), {})
            yield f"({text})" if " " in text else text, clause.conclusion


def _could_be(first: Term, second: Term) -> bool:
    """Whether they agree outside the parts that have variables."""
    if first.is_closed and second.is_closed:
        return is_same(first, second)
    if any(not term.is_closed and not term.arguments for term in (first, second)):
        return True
    is_alike = first.head == second.head and len(first.arguments) == len(second.arguments)
    return is_alike and all(map(_could_be, first.arguments, second.arguments))


def _through_a_bound(logic: Logic) -> Iterator[Candidate]:
    if not (wanted := comparison(logic.target)):
        return
    kind = type_head(wanted.low)
    space = f"{kind}." if kind in INTEGERS else "" if logic.has_mathlib else "Std."
    for proof, conclusion in _open_proofs(logic):
        if not (known := comparison(conclusion)) or known.low.value == 0:
            continue
        strict = "lt" if wanted.is_strict else "le"
        given, left = ("lt", "le") if known.is_strict else ("le", strict)
        if known.is_strict and not wanted.is_strict:
            proof, given = f"({space}le_of_lt {proof})", "le"
        for end, other, signs, parts in (
            (wanted.high, known.high, (left, given), f"?_ {proof}"),
            (wanted.low, known.low, (given, left), f"{proof} ?_"),
        ):
            is_fixed = conclusion.is_closed or (other.arguments and not other.is_closed)
            if is_fixed and not end.literal and _could_be(end, other):
                lemma = "lt_of_{}_of_{}".format(*signs) if wanted.is_strict else "le_trans"
                yield Candidate(f"refine {space}{lemma} {parts}", SOURCE, 0.25, _STEP, 0.5)


def _through_a_relation(logic: Logic) -> Iterator[Candidate]:
    target = logic.goal.target
    if target.head in _TRANSITIVE and len(target.arguments) == 2:
        kind, (start, end) = type_head(target.arguments[0]), target.arguments
        lemma = f"{kind}." * (kind in INTEGERS) + _TRANSITIVE[target.head]
        for fact, proof in logic.known.items():
            if fact.head == target.head and fact.arguments[:1] == (start,):
                yield Candidate(f"refine {lemma} {proof} ?_", SOURCE, 0.3, _STEP, 0.5)
            if fact.head == target.head and fact.arguments[1:] == (end,):
                yield Candidate(f"refine {lemma} ?_ {proof}", SOURCE, 0.3, _STEP, 0.5)


def _open_witnesses(logic: Logic) -> Iterator[Candidate]:
    body, variables = logic.target, []
    while found := opened(body):
        variables.append(found[0])
        body = found[1]
    parts = conjuncts(body) if variables else []
    for index, part in enumerate(parts):
        if not all(variable in part.subterms for variable in variables):
            continue
        proofs = [proof for proof, known in _open_proofs(logic) if _could_be(part, known)]
        proofs = [*["rfl"] * (part.head == "Eq"), *proofs[:_MOST_PER_PART]]
        for proof in proofs:
            holes = ["?_"] * len(parts)
            holes[index] = proof
            text = f"⟨{', '.join(['_'] * len(variables) + holes)}⟩"
            tactic = "refine" if "?_" in text else "exact"
            yield Candidate(f"{tactic} {text}", SOURCE, 0.3, _STEP, 0.7)


def candidates(logic: Logic) -> Iterator[Candidate]:
    for rule in (_through_a_bound, _through_a_relation, _open_witnesses):
        yield from rule(logic)
