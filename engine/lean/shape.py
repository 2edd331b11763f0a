"""The structure of a goal, as `ProofgroveWorker/Shape.lean` sends it."""

from typing import Literal

from proofgrove.engine.lean.results import Record
from proofgrove.engine.lean.terms import Term


class Binder(Record, frozen=True):
    name: str
    """Empty where a proof could not cite the binder."""
    kind: Literal["variable", "type", "instance", "proof", "let", "induction hypothesis"]
    head: str
    """The head of the binder's type."""
    is_recursive: bool

    @property
    def is_proof(self) -> bool:
        return self.kind in ("proof", "induction hypothesis")


class Constructor(Record, frozen=True):
    name: str
    fields: tuple[Binder, ...]


class Hypothesis(Binder, frozen=True):
    type: Term
    value: Term | None
    core: str
    """The head of its type once its definitions are unfolded."""
    in_target: bool
    constructors: tuple[Constructor, ...]
    """Of an inductive type that is no structure."""
    is_structure: bool


class Definition(Record, frozen=True):
    name: str
    is_recursive: bool
    loops: bool
    """Whether `simp` would unfold it without end."""
    is_type: bool
    is_local: bool
    in_target: bool


class Shape(Record, frozen=True):
    target: Term
    core: str = ""
    carrier: str = ""
    """The head of the type that an equation, a relation or an `∃` is about."""
    binders: tuple[Binder, ...] = ()
    hypotheses: tuple[Hypothesis, ...] = ()
    definitions: tuple[Definition, ...] = ()
    symbols: tuple[str, ...] = ()
    """The full names of the user's own constants in it, those of the target first."""
    branches: bool = False
    """Whether the target holds an `if` or a `match`."""
    reserved: tuple[str, ...] = ()
    """The hypotheses' names, and the short words that cannot name a variable here."""
