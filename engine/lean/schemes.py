"""What a goal offers to an induction, as `ProofgroveWorker/Schemes.lean` sends it."""

from typing import Literal

from proofgrove.engine.lean.results import Record
from proofgrove.engine.lean.shape import Binder

PrincipleUse = Literal["using", "fun_induction", "fun_cases"]


class Field(Binder, frozen=True):
    """A recursive field is an induction hypothesis. One of the kind `instance` needs no name."""

    is_explicit: bool


class Case(Record, frozen=True):
    name: str
    fields: tuple[Field, ...]


class Call(Record, frozen=True):
    """A use of a function that recurses or branches, or of one of the user's predicates."""

    function: str
    text: str
    """Empty if the call is under a binder, a notation or a definition."""
    kind: Literal["structural", "well-founded", "predicate", "plain"]
    is_own: bool
    in_target: bool
    decreasing: str
    """The variable on which it recurses structurally, if that argument is one."""
    varying: tuple[str, ...]
    """The variables that stand for a parameter which changes in the recursion."""
    changing: tuple[str, ...]
    """The variables that occur in such an argument."""
    variables: tuple[str, ...]
    """Those that occur in any argument."""
    is_general: bool
    """Whether those arguments are distinct variables."""


class Index(Record, frozen=True):
    text: str
    is_variable: bool
    """Whether it is one that no earlier argument holds."""
    is_constructed: bool
    variables: tuple[str, ...]


class Derivation(Record, frozen=True):
    """A hypothesis that is, or unfolds to, an inductive predicate."""

    name: str
    is_own: bool
    is_order: bool
    """Whether it is `≤` or `<` on ℕ."""
    parameters: tuple[str, ...]
    """The variables in its parameters, which an induction cannot generalize."""
    indices: tuple[Index, ...]
    cases: tuple[Case, ...]
    possible: tuple[Case, ...] | None = None
    """For the user's predicates, the constructors that fit the indices."""


class Pattern(Record, frozen=True):
    """For `rcases`. It takes apart all the connectives at the top of a proposition."""

    text: str
    """With `{}` for each of the `wishes`."""
    wishes: tuple[str, ...]

    @property
    def branches(self) -> bool:
        return "|" in self.text


class Schemes(Record, frozen=True):
    calls: tuple[Call, ...] = ()
    derivations: tuple[Derivation, ...] = ()
    patterns: tuple[tuple[str, Pattern], ...] = ()
    """By the name of a hypothesis."""
    specializations: tuple[str, ...] = ()
    """Hypotheses applied to the variables that their binders name, which then have a pattern."""
    unifiable: tuple[str, ...] = ()
    """The hypotheses that equate two constructor terms."""
    branching: tuple[str, ...] = ()
    """Those that hold an `if` or a `match` outside all binders."""
    conditions: tuple[str, ...] = ()
    """The Boolean tests that decide which constructor can prove the target."""
