"""First-order matching of terms. It sees explicit arguments only, so Lean has the last word."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from proofgrove.engine.lean.terms import Term

Bindings = Mapping[Term, Term]
_MIRRORED = {"GE.ge": "LE.le", "GT.gt": "LT.lt"}


class Comparison(NamedTuple):
    low: Term
    high: Term
    is_strict: bool


def _oriented(term: Term) -> tuple[str, tuple[Term, ...]]:
    if term.head in _MIRRORED:
        return _MIRRORED[term.head], term.arguments[::-1]
    return term.head, term.arguments


def comparison(formula: Term) -> Comparison | None:
    match _oriented(formula):
        case ("LE.le" | "LT.lt") as head, [low, high]:
            return Comparison(low, high, head == "LT.lt")
    return None


def match(
    pattern: Term, term: Term, variables: Collection[Term], bindings: Bindings
) -> Bindings | None:
    """The bindings, extended so that the pattern becomes the term."""
    if pattern in bindings:
        value = bindings[pattern]
        return bindings if value is term or is_same(value, term) else None
    if pattern in variables:
        if not term.is_closed or not pattern.type or not term.type:
            return None
        typed = match(pattern.type, term.type, variables, bindings)
        return None if typed is None else {**typed, pattern: term}
    if pattern is term and term.is_closed:
        return bindings
    (head, parts), (other_head, others) = _oriented(pattern), _oriented(term)
    if (head, pattern.literal) != (other_head, term.literal):
        return None
    if not head and not parts:
        return None
    if pattern.bound and term.bound:
        bindings = {**bindings, pattern.bound: term.bound}
    return match_all(parts, others, variables, bindings)


def match_all(
    patterns: Sequence[Term], terms: Sequence[Term], variables: Collection[Term], bindings: Bindings
) -> Bindings | None:
    found = bindings if len(patterns) == len(terms) else None
    for pattern, term in zip(patterns, terms, strict=False):
        if found is not None:
            found = match(pattern, term, variables, found)
    return found


def is_same(first: Term, second: Term) -> bool:
    """Up to the names of bound variables, and to the direction in which an order is written."""
    return match(first, second, (), {}) is not None
