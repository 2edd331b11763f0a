"""A node's first goal, as the rules read it."""

import copy
from collections.abc import Iterable
from functools import cached_property

from proofgrove.engine.lean.shape import Binder, Hypothesis, Shape
from proofgrove.engine.lean.terms import Term
from proofgrove.engine.source.names import fresh_names

_LETTERS = {"Nat": "n", "Int": "z", "List": "l", "Fin": "i", "Bool": "b", "Prop": "p"}


def wish_for(binder: Binder) -> str:
    """The name that it has, or else one that suits its type."""
    return binder.name or ("h" if binder.is_proof else _LETTERS.get(binder.head, "x"))


def joined(terms: Iterable[Term]) -> Term:
    """A term that only holds others, so that they can be searched together."""
    parts = list(terms)
    return Term(("", "", "", True, None, tuple(range(len(parts))), None), parts)


class GoalView:
    """`facts` are the proofs that a tactic can name, and `variables` the data."""

    def __init__(self, shape: Shape) -> None:
        named = [hypothesis for hypothesis in shape.hypotheses if hypothesis.name]
        parts = (part for h in shape.hypotheses for part in (h.type, h.value) if part)
        self.shape = shape
        self.target = shape.target
        self.whole = joined([*parts, shape.target])
        self.facts = [h for h in named if h.is_proof]
        self.induction_hypotheses = [h for h in named if h.kind == "induction hypothesis"]
        self.variables = [h for h in named if h.kind in ("variable", "let")]
        self._reserved = shape.reserved

    @cached_property
    def used_variables(self) -> list[Hypothesis]:
        """Those that the target or a hypothesis speaks of."""
        names = {term.name for term in self.whole.subterms}
        return [v for v in self.variables if v.in_target or v.name in names]

    def is_about(self, *types: str) -> bool:
        return self.shape.carrier in types or any(v.head in types for v in self.variables)

    def is_recursed_on(self, name: str) -> bool:
        """Whether the target has a power, a range or a factorial that an induction would unroll."""
        recursions = self.target.find("HPow.hPow", "Finset.range", "Nat.factorial")
        counts = joined(term.arguments[-1] for term in recursions if term.arguments)
        return any(term.name == name for term in counts.subterms)

    def fresh_names(self, *wishes: str, freed: Iterable[str] = ()) -> list[str]:
        """The `freed` names are those of hypotheses that the tactic clears."""
        used = {
            term.name if term.is_closed and term.name else term.head for term in self.whole.subterms
        }
        return fresh_names(" ".join(used.union(self._reserved).difference(freed)), wishes)

    def reserving(self, *names: str) -> "GoalView":
        """For the later steps of a candidate whose first step introduces these names."""
        view = copy.copy(self)
        view._reserved += names
        return view
