"""The logic of a goal, as `ProofgroveWorker/Formulas.lean` sends it."""

from proofgrove.engine.lean.results import Record
from proofgrove.engine.lean.shape import Shape
from proofgrove.engine.lean.terms import Term


class Statement(Record, frozen=True):
    name: str
    """What cites its proof: a hypothesis, a field such as `h.symm`, or a theorem."""
    type: Term
    unfolded: Term
    """With the predicates unfolded, at any depth, in all places but premises."""


class Formulas(Record, frozen=True):
    shape: Shape
    """It shares its terms with the rest of the record."""
    target: Term
    """Unfolded as the statements are."""
    variables: tuple[Term, ...] = ()
    """Those that a tactic can cite."""
    facts: tuple[Statement, ...] = ()
    lemmas: tuple[Statement, ...] = ()
    """Those that were asked for. A term that only they hold has no text."""
