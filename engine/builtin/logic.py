"""A goal with its predicates unfolded: what is known in it, and what could be instantiated."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from functools import cached_property

from proofgrove.engine.builtin.clauses import Clause, clauses_of, is_proposition
from proofgrove.engine.builtin.goal import GoalView, joined
from proofgrove.engine.builtin.matching import Comparison, comparison
from proofgrove.engine.lean.formulas import Formulas
from proofgrove.engine.lean.terms import Term

INTEGERS = ("Nat", "Int")
NUMBERS = (*INTEGERS, "Rat", "Real", "NNReal")


def type_head(term: Term) -> str:
    return term.type.head if term.type else ""


def _parts(proof: str, formula: Term) -> Iterator[tuple[str, Term]]:
    yield proof, formula
    if formula.head == "And":
        for index, part in enumerate(formula.arguments, 1):
            yield from _parts(f"{proof}.{index}", part)


class Logic:
    """`own` are the names of the user's lemmas, and `missing` the tactics that are not imported."""

    def __init__(
        self, formulas: Formulas, own: Collection[str] = (), missing: Collection[str] = ()
    ) -> None:
        self.goal = GoalView(formulas.shape)
        self.target = formulas.target
        self.has_mathlib = "nlinarith" not in missing
        self.missing = missing
        self.known: dict[Term, str] = {}
        """Each fact, as it is stated and unfolded, with what cites it."""
        for fact in formulas.facts:
            for proof, formula in (
                *_parts(fact.name, fact.type),
                *_parts(fact.name, fact.unfolded),
            ):
                self.known.setdefault(formula, proof)
        self.clauses: list[Clause] = [
            *(clause for fact in formulas.facts for clause in clauses_of(fact, "hypothesis")),
            *(
                clause
                for lemma in formulas.lemmas
                for clause in clauses_of(lemma, "own lemma" if lemma.name in own else "library")
            ),
        ]
        self.in_target = frozenset([*self.goal.target.subterms, *self.target.subterms])
        whole = joined([self.goal.target, self.target, *reversed(self.known), *formulas.variables])
        self._by_head: dict[str, list[Term]] = defaultdict(list)
        self._closed = [term for term in whole.subterms[1:] if term.is_closed and term.type]
        for term in self._closed:
            self._by_head[term.head].append(term)

    def namer(self) -> Callable[[str], str]:
        """Gives a new name at each call."""
        taken: list[str] = []

        def name_like(wish: str) -> str:
            taken.extend(self.goal.reserving(*taken).fresh_names(wish))
            return taken[-1]

        return name_like

    def like(self, pattern: Term) -> list[Term]:
        """The closed terms that have the pattern's head."""
        return self._by_head.get(pattern.head, [])

    @cached_property
    def data(self) -> list[Term]:
        """The closed terms that are no types, statements or proofs. The target's come first."""
        return [
            term
            for term in self._closed
            if term.type
            and term.type.head not in ("Prop", "Sort")
            and not is_proposition(term.type)
            and (term.name or term.head or term.arguments)
        ]

    @cached_property
    def comparisons(self) -> list[tuple[str, Comparison]]:
        found = ((proof, comparison(fact)) for fact, proof in self.known.items())
        return [(proof, each) for proof, each in found if each]
