"""Witnesses for a target that says something exists."""

import itertools
from collections.abc import Iterator

from proofgrove.engine.builtin.candidate import Candidate
from proofgrove.engine.builtin.clauses import (
    clauses_of,
    conjuncts,
    is_linear,
    is_proposition,
    opened,
)
from proofgrove.engine.builtin.goal import GoalView
from proofgrove.engine.builtin.logic import INTEGERS, NUMBERS, Logic, type_head
from proofgrove.engine.builtin.matching import comparison, match
from proofgrove.engine.builtin.pool import Composed, Ranked, TermPool, best, folded, infix
from proofgrove.engine.builtin.vocabulary import Vocabulary, listed
from proofgrove.engine.lean.formulas import Statement
from proofgrove.engine.lean.terms import Term

SOURCE = "term pool"
_STEP = 0.005
_LIKELY = 0.85
_MOST_WITNESSES, _MOST_FINISHED, _MOST_NUMERALS = 20, 6, 12
_INVERSES = {"HAdd.hAdd": "-", "HSub.hSub": "+", "HMul.hMul": "/", "HDiv.hDiv": "*"}


def candidates(goal: GoalView) -> Iterator[Candidate]:
    """Those that need no look into the target."""
    plainly = 1.0 if goal.shape.core == goal.target.head else 0.6
    for name in [v.name for v in goal.variables if v.head == goal.shape.carrier][-4:]:
        yield Candidate(f"refine ⟨{name}, ?_⟩", "witness", 0.08, _STEP, 0.3 * plainly)
    yield from (Candidate(f"exact ⟨_, {p}⟩", "witness", 0.1, _STEP) for p in ("rfl", "‹_›"))
    yield Candidate("apply Exists.intro", "witness", 0.1, _STEP)


def _solved(variable: Term, side: Term, value: Term) -> Term | None:
    """Undoes the operations around a variable that stands once in one side of an equation."""
    match side:
        case _ if side is variable:
            return value
        case Term("Neg.neg", [inner]):
            return _solved(variable, inner, Composed(f"-{value}"))
        case Term(head, [left, right]) if head in _INVERSES:
            if right.is_closed:
                return _solved(variable, left, infix(value, _INVERSES[head], right))
            if left.is_closed and head in ("HAdd.hAdd", "HMul.hMul"):
                return _solved(variable, right, infix(value, _INVERSES[head], left))
            if left.is_closed:
                return _solved(variable, right, infix(left, "-/"[head == "HDiv.hDiv"], value))
    return None


class _Choice:
    """The terms that suit the variable of an `∃`, by what its body asks of it."""

    def __init__(
        self, logic: Logic, pool: TermPool, variable: Term, kind: Term, body: Term
    ) -> None:
        self._logic, self._pool = logic, pool
        self._variable, self._kind = variable, kind
        while inner := opened(body):
            body = inner[1]
        self._body = body
        self._clauses = list(clauses_of(Statement("", body, body), "hypothesis"))

    def ranked(self) -> Ranked:
        """The rest of the pool counts for little once the body has asked for something."""
        asked = [*self._solutions(), *self._by_guards()]
        yield from asked
        yield from self._matched()
        others = [
            *self._between_bounds(),
            *((t, c * 0.6) for t, c in self._pool.of_type(self._kind)),
        ]
        share = 0.25 if any(chance >= 0.6 for _, chance in asked) else 1.0
        yield from ((term, chance * share) for term, chance in others)

    def _matched(self) -> Ranked:
        """A part of the body is known, or one of its terms stands in the goal."""
        variables = [term for term in self._body.subterms if term.name and not term.is_closed]
        for pattern in self._body.subterms:
            if pattern.arguments and self._variable in pattern.subterms:
                is_telling = not is_linear(pattern) and pattern.head != "Eq"
                for term in self._logic.like(pattern):
                    values = match(pattern, term, variables, {})
                    if values and self._variable in values:
                        is_known = term in self._logic.known
                        chance = (0.8 if is_known else 0.5) * (1.0 if is_telling else 0.5)
                        yield values[self._variable], chance

    def _solutions(self) -> Ranked:
        for equation in self._body.find("Eq"):
            for side, other in itertools.permutations(equation.arguments, 2):
                if other.is_closed and (value := _solved(self._variable, side, other)):
                    is_exact = self._kind.head not in INTEGERS or all(
                        map(is_linear, side.find("HMul.hMul"))
                    )
                    yield value, 0.9 if side is self._variable else 0.6 if is_exact else 0.15

    def _bounds(self) -> tuple[list[Term], list[Term]]:
        """What the body asks the variable to be above, and below."""
        lower, upper = [], []
        conclusions = (part for each in self._clauses for part in conjuncts(each.conclusion))
        for order in filter(None, map(comparison, conclusions)):
            if order.low.is_closed and (low := _solved(self._variable, order.high, order.low)):
                lower.append(low)
            if order.high.is_closed and (high := _solved(self._variable, order.low, order.high)):
                upper.append(high)
        return lower, upper

    def _by_guards(self) -> Ranked:
        """A variable that restricts a `∀` makes it the easier the larger, or the smaller, it is."""
        guards = [*filter(None, (comparison(p) for each in self._clauses for p in each.premises))]
        lower, upper = self._bounds()
        is_positive = any(term.value == 0 for term in lower) and self._kind.head not in INTEGERS
        has_premise = any(self._variable in p.subterms for c in self._clauses for p in c.premises)
        lower = [term for term in lower if term.value != 0]
        if any(guard.low is self._variable for guard in guards):
            yield from self._pool.large(self._kind, lower)
        elif any(guard.high is self._variable for guard in guards) or (is_positive and has_premise):
            if radii := [*self._pool.radii(self._kind), *upper]:
                yield folded("min", radii), 0.95
            small = best(self._pool.small(self._kind), 6)
            yield from ((term, chance * (0.4 if radii else 0.8)) for term, chance in small)
            for term, _ in small[:2]:
                for number in (3, 5, 10):
                    yield folded("min", (Composed("1"), infix(term, "/", number))), 0.1
        elif lower:
            yield from ((t, c / 2) for t, c in self._pool.large(self._kind, lower))

    def _between_bounds(self) -> Ranked:
        lower, upper = self._bounds()
        for terms, function, sign in ((lower, "max", "+"), (upper, "min", "-")):
            if self._kind.head in NUMBERS and any(term.value != 0 for term in terms):
                yield folded(function, terms), 0.4
                yield infix(folded(function, terms), sign, 1), 0.45
        if lower and upper and self._kind.head not in INTEGERS:
            low, high = folded("max", lower), folded("min", upper)
            yield infix(high if lower[0].value == 0 else infix(low, "+", high), "/", 2), 0.8
        for clause in self._clauses:
            order = comparison(clause.conclusion)
            if order and clause.variables and self._variable in (order.low, order.high):
                yield from self._bounding(order.low if order.high is self._variable else order.high)

    def _bounding(self, term: Term) -> Ranked:
        """The term, with each of its parts replaced by a bound that a hypothesis has for it."""
        if term.is_closed:
            yield term, 0.8
            return
        for clause in self._logic.clauses:
            if clause.origin == "hypothesis" and (order := comparison(clause.conclusion)):
                for part, bound in ((order.low, order.high), (order.high, order.low)):
                    inner = part.arguments[0] if part.head == "abs" and part.arguments else part
                    if bound.is_closed and _is_like(inner, term):
                        yield bound, 0.8
        match term:
            case Term("abs" | "Neg.neg", [inner]):
                yield from self._bounding(inner)
            case Term(head, [left, right]) if head in _INVERSES:
                sides = (best(self._bounding(side), 2) for side in (left, right))
                for (a, first), (b, second) in itertools.product(*sides):
                    yield infix(a, "*" if head == "HMul.hMul" else "+", b), min(first, second)


def _is_like(first: Term, second: Term) -> bool:
    variables = [term for term in first.subterms if not term.is_closed and not term.arguments]
    others = [term for term in second.subterms if not term.is_closed and not term.arguments]
    return match(first, second, (), dict(zip(variables, others, strict=False))) is not None


def _pattern(logic: Logic, body: Term) -> str:
    """What follows the witness: a hole for each conjunct, with the last one's binders named."""
    *first, last = conjuncts(body)
    names, subject, name_like = [], "", logic.namer()
    while last.bound and last.head == "∀" and last.is_explicit:
        if is_proposition(last.arguments[0]):
            names.append(name_like(f"h{subject}"))
        else:
            names.append(subject := name_like(last.bound.name or "x"))
        last = last.arguments[1]
    binders = f"fun {' '.join(names)} => " if names else ""
    return ", ".join([*["?_"] * len(first), f"{binders}?_"])


def needs_algebra(logic: Logic) -> bool:
    """Whether an equation for the witness may have a simpler solution than a quotient."""
    if not (found := opened(logic.target)) or type_head(found[0]) not in NUMBERS:
        return False
    equations = (part for part in conjuncts(found[1]) if part.head == "Eq")
    return any(len(part.find("HMul.hMul", "HPow.hPow")) > 1 for part in equations)


def pooled(logic: Logic, pool: TermPool, words: Vocabulary) -> Iterator[Candidate]:
    if not (found := opened(logic.target)) or not (kind := found[0].type):
        return
    variable, body = found
    ranked = best(_Choice(logic, pool, variable, kind, body).ranked(), _MOST_WITNESSES)
    rest = _pattern(logic, body)
    for rank, (term, chance) in enumerate(ranked):
        yield Candidate(f"refine ⟨{term:bare}, {rest}⟩", SOURCE, chance / 2, _STEP, chance)
        if not opened(body):
            closer = f"grind{listed(words.for_grind)}"
            cost = 0.04 if rank < _MOST_FINISHED else 0.08
            text, patience = f"exact ⟨{term:bare}, by {closer}⟩", words.grind_seconds
            may_take = patience if chance >= _LIKELY else 0
            yield Candidate(text, SOURCE, chance * 0.7, cost, 0, may_take=may_take)
    if kind.head in INTEGERS and not any(v.in_target for v in logic.goal.variables):
        for number in range(_MOST_NUMERALS):
            yield Candidate(f"refine ⟨{number}, ?_⟩", SOURCE, 0.05, _STEP, 0.1)
            yield Candidate(f"exact ⟨{number}, by decide⟩", SOURCE, 0.1, _STEP, 0)
