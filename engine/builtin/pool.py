"""Terms of a wanted type: those of the goal, and those that one step makes of them."""

import itertools
from collections.abc import Iterable, Iterator
from functools import cached_property

from proofgrove.engine.builtin.logic import INTEGERS, NUMBERS, Logic, type_head
from proofgrove.engine.builtin.matching import comparison, is_same
from proofgrove.engine.lean.terms import Term

Ranked = Iterator[tuple[Term, float]]
"""Terms, each with how likely it is to be the one that is wanted."""
_MOST_TERMS, _MOST_COMBINED, _MOST_ARGUMENTS = 8, 4, 2
_SUM, _PRODUCT, _APPLICATION, _ATOM = 65, 70, 1023, 1024
_PRECEDENCES = {"HAdd.hAdd": _SUM, "HSub.hSub": _SUM, "HMul.hMul": _PRODUCT, "HDiv.hDiv": _PRODUCT}
_CONTAINERS = {
    "List": ("[]", "[{0}]"),
    "Array": ("#[]", "#[{0}]"),
    "Option": ("none", "some {0}"),
    "Set": ("∅", "{{{0}}}"),
    "Finset": ("∅", "{{{0}}}"),
}
"""How to write one with no element, and with one."""
_NOTATIONS = {
    "Union.union": "{} ∪ {}",
    "Inter.inter": "{} ∩ {}",
    "SDiff.sdiff": "{} \\ {}",
    "Singleton.singleton": "{{{}}}",
    "EmptyCollection.emptyCollection": "∅",
    "HAdd.hAdd": "{} + {}",
    "HSub.hSub": "{} - {}",
    "HMul.hMul": "{} * {}",
    "Neg.neg": "-{}",
    "Inv.inv": "{}⁻¹",
}
_OPERATIONS = {
    **dict.fromkeys(NUMBERS, ("+", "*", "-")),
    **dict.fromkeys(INTEGERS, ("+", "*", "-", "/", "%")),
    **dict.fromkeys(("List", "Array", "String"), ("++",)),
    **dict.fromkeys(("Set", "Finset"), ("∪", "∩")),
}


class Composed(Term):
    """A term that the goal does not hold. Only its text is known, and how tightly that binds."""

    def __init__(self, text: str, precedence: int = 0) -> None:
        super().__init__(("", "", "", True, None, (), None), ())
        self.text = text
        self.precedence = precedence or (0 if " " in text or text[0] == "-" else _ATOM)

    def __format__(self, place: str) -> str:
        least = {"bare": 0, "operand": _APPLICATION}.get(place, _ATOM)
        return self.text if self.precedence >= least else f"({self.text})"


def plain(term: Term) -> Term:
    """A numeral without the type that it would need if it stood alone."""
    return term if term.value is None else Composed(term.literal)


def _operand(term: Term, least: int) -> str:
    precedence = term.precedence if isinstance(term, Composed) else _PRECEDENCES.get(term.head, 0)
    return format(plain(term), "bare" if precedence >= least else "operand")


def infix(left: Term, operator: str, right: Term | int) -> Term:
    other = Composed(str(right)) if isinstance(right, int) else right
    level = _PRODUCT if operator in "*/%∩" else _SUM
    return Composed(f"{_operand(left, level)} {operator} {_operand(other, level + 1)}", level)


def applied(function: str, *arguments: Term) -> Term:
    return Composed(" ".join([function, *(f"{plain(term)}" for term in arguments)]), _APPLICATION)


def folded(function: str, terms: Iterable[Term]) -> Term:
    first, *rest = terms
    return applied(function, first, folded(function, rest)) if rest else plain(first)


def best(ranked: Iterable[tuple[Term, float]], count: int) -> list[tuple[Term, float]]:
    by_text: dict[str, tuple[Term, float]] = {}
    for term, chance in sorted(ranked, key=lambda entry: -entry[1]):
        by_text.setdefault(f"{plain(term):bare}", (plain(term), chance))
    return list(by_text.values())[:count]


class TermPool:
    def __init__(self, logic: Logic) -> None:
        self._logic = logic

    def given(self, kind: Term) -> list[Term]:
        """The goal's own, with the variables first."""
        terms = (term for term in self._logic.data if term.type and is_same(term.type, kind))
        return sorted(terms, key=lambda term: not term.name)[:_MOST_TERMS]

    def of_type(self, kind: Term) -> Ranked:
        given = self.given(kind)
        for term in given:
            share = 1.0 if term in self._logic.in_target else 0.7
            yield term, share * (0.6 if term.name else 0.15 if term.literal else 0.3)
        yield from self._applications(kind)
        atoms = [term for term in given if term.name][:_MOST_COMBINED] or given[:2]
        for first, second in itertools.combinations(atoms, 2):
            for rank, operator in enumerate(_OPERATIONS.get(kind.head, ())):
                yield infix(first, operator, second), 0.2 / (1 + rank / 2)
        if kind.head in NUMBERS:
            yield from ((Composed(str(number)), 0.2 / (1 + number / 2)) for number in range(3))
            for term in atoms:
                yield from ((infix(term, sign, 1), 0.12) for sign in "+-")
                if kind.head != "Nat":
                    yield Composed(f"-{plain(term)}"), 0.08
            for pair in itertools.combinations(atoms, 2):
                yield folded("max", pair), 0.1
        elif kind.head not in _OPERATIONS:
            yield from self._as_in_statements(kind)
            yield from self._by_notation(kind)
        yield from self._constructed(kind)

    def _applications(self, kind: Term) -> Ranked:
        for function in (term for term in self._logic.data if term.name):
            match function.type:
                case Term("∀", [domain, result]) if is_same(result, kind):
                    for term in self.given(domain)[:_MOST_COMBINED]:
                        yield applied(function.name, term), 0.25 if term.name else 0.1

    def _as_in_statements(self, kind: Term) -> Ranked:
        """For a type whose operations are known only from the lemmas and facts about it."""
        terms = (term for clause in self._logic.clauses for term in clause.conclusion.subterms)
        made = {t.head: t for t in terms if t.head and t.type and is_same(t.type, kind)}
        for head, term in made.items():
            if term.literal:
                yield plain(term), 0.2
            elif head not in ("fun", "∀") and len(term.arguments) <= _MOST_ARGUMENTS:
                template = _NOTATIONS.get(head) or head + " {}" * len(term.arguments)
                choices = [
                    self.given(each.type)[:3] if each.type else [] for each in term.arguments
                ]
                for parts in itertools.product(*choices):
                    share = 0.5 ** (
                        sum(not part.name for part in parts) + len(parts) - len({*parts})
                    )
                    yield Composed(template.format(*map(plain, parts))), 0.25 * share

    def _by_notation(self, kind: Term) -> Ranked:
        """A type of the user's may have the usual notation. Lean turns down what it has not."""
        members = [term for term in self._logic.data if term.name and term.type is not kind]
        if any(whole.type is kind for whole, _ in self._logic.target.pairs("Membership.mem")):
            yield Composed("∅"), 0.3
            for count in (1, 2):
                for chosen in itertools.combinations(members[-_MOST_COMBINED:], count):
                    yield Composed(f"{{{', '.join(each.name for each in chosen)}}}", _ATOM), 0.3
        else:
            yield from ((Composed(numeral), 0.15) for numeral in "01")

    def _constructed(self, kind: Term) -> Ranked:
        match kind:
            case Term("Bool" | "Prop"):
                names = ("true", "false") if kind.head == "Bool" else ("True", "False")
                yield from ((Composed(name), 0.3) for name in names)
            case Term("Prod", [left, right]):
                halves = (best(self.of_type(half), 3) for half in (left, right))
                for (a, first), (b, second) in itertools.product(*halves):
                    yield Composed(f"⟨{a:bare}, {b:bare}⟩"), first * second
            case Term(head, [element]) if head in _CONTAINERS:
                empty, single = _CONTAINERS[head]
                yield Composed(empty), 0.2
                for term in self.given(element)[:_MOST_COMBINED]:
                    yield Composed(single.format(plain(term))), 0.4 if term.name else 0.1
            case Term("∀", [domain, result]) if result.is_closed or not result.arguments:
                yield from self._functions(domain, result)

    def _functions(self, domain: Term, result: Term) -> Ranked:
        [x] = self._logic.goal.fresh_names("x")
        if is_same(domain, result):
            yield Composed(f"fun {x} => {x}"), 0.3
        if result.head == "Prop":
            for term in self.given(domain)[:_MOST_COMBINED]:
                yield Composed(f"fun {x} => {x} = {plain(term)}"), 0.3 if term.name else 0.1
        for term, chance in best(self.of_type(result), 3):
            yield Composed(f"fun _ => {term:bare}"), chance / 3
        arrows = [(f, f.type.arguments) for f in self._logic.data if f.type and f.type.bound]
        for (f, (start, middle)), (g, (through, end)) in itertools.product(arrows, repeat=2):
            if all(map(is_same, (start, middle, end), (domain, through, result))):
                yield Composed(f"fun {x} => {g} ({f} {x})"), 0.4

    @cached_property
    def _guards(self) -> list[tuple[Term, Term]]:
        """The low and the high side of each comparison that a hypothesis asks for."""
        clauses = (each for each in self._logic.clauses if each.origin == "hypothesis")
        found = (comparison(premise) for clause in clauses for premise in clause.premises)
        return [(each.low, each.high) for each in found if each]

    def _bounds(self, pairs: Iterable[tuple[Term, Term]], kind: Term) -> list[Term]:
        bounds = (term for term, other in pairs if term.is_closed and not other.is_closed)
        typed = (term for term in bounds if term.type and is_same(term.type, kind))
        return [term for term in dict.fromkeys(typed) if term.value != 0]

    def thresholds(self, kind: Term) -> list[Term]:
        """The `N` of each hypothesis that holds for all `n ≥ N`."""
        return self._bounds(self._guards, kind)

    def radii(self, kind: Term) -> list[Term]:
        """The `δ` of each hypothesis that holds wherever something is below `δ`."""
        return self._bounds(((high, low) for low, high in self._guards), kind)

    def large(self, kind: Term, bounds: Iterable[Term] = ()) -> Ranked:
        """Beyond the `bounds`, and beyond all thresholds."""
        if terms := list(dict.fromkeys([*self.thresholds(kind), *bounds])):
            largest = folded("max", terms[-_MOST_COMBINED:])
            yield largest, 0.9
            yield infix(largest, "+", 1), 0.15
            yield from ((term, 0.15) for term in terms)

    def small(self, kind: Term, parts: int = 1) -> Ranked:
        """Positive terms, for an error that is the sum of `parts` errors."""
        if kind.head in INTEGERS:
            return
        positive = list(self._positive(kind))
        factors = list(self._factors(kind))
        for term, chance in positive:
            yield term, chance * (0.9 if parts == 1 else 0.7)
            yield infix(term, "/", max(parts, 2)), chance * (0.4 if parts == 1 else 1.0)
            yield infix(term, "/", max(parts, 2) + 1), chance * 0.1
            others = (factor for factor in factors if factor is not term)
            yield from ((infix(term, "/", factor), chance * 0.95 / parts) for factor in others)
        yield Composed("1"), 0.15 if positive else 0.8

    def _positive(self, kind: Term) -> Ranked:
        """Positive terms, and the gaps between terms that differ."""
        radii = self.radii(kind)
        for fact in self._logic.known:
            negated = fact.arguments[0] if fact.head == "Not" and fact.arguments else None
            order, reverse = comparison(fact), comparison(negated) if negated else None
            if order and order.is_strict:
                low, high = order.low, order.high
            elif reverse and not reverse.is_strict:
                low, high = reverse.high, reverse.low
            elif fact.head == "Ne" or (negated and negated.head == "Eq"):
                yield from self._distances(kind, *(negated or fact).arguments)
                continue
            else:
                continue
            if high.type and is_same(high.type, kind):
                if low.value != 0:
                    yield infix(high, "-", low), 0.7 if len(low.subterms) < 3 else 0.1
                else:
                    yield high, 1.0 if high in self._logic.in_target or high in radii else 0.8

    def _distances(self, kind: Term, *sides: Term) -> Ranked:
        match sides:
            case [a, b] if a.type and is_same(a.type, kind):
                gap = a if b.value == 0 else infix(a, "-", b)
                yield self._absolute(gap), 0.9

    def _absolute(self, term: Term) -> Term:
        if self._logic.has_mathlib or any(fact.find("abs") for fact in self._logic.known):
            return Composed(f"|{term:bare}|", _ATOM)
        return applied("max", term, Composed(f"-{term}"))

    def _factors(self, kind: Term) -> Iterator[Term]:
        """What an error is multiplied by in the target, made positive."""
        positive = [each.high for _, each in self._logic.comparisons if each.low.value == 0]
        products = self._logic.target.pairs("HMul.hMul")
        for factor in dict.fromkeys(side for pair in products for side in pair):
            if factor.is_closed and factor.type and is_same(factor.type, kind):
                if factor.value or factor in positive:
                    yield factor
                elif type_head(factor) in NUMBERS and factor.name:
                    yield infix(self._absolute(factor), "+", 1)
