"""What the user has declared about a hole's goal, as `ProofgroveWorker/Theory.lean` sends it.

The user's own declarations are those of the file, and of any package but the common libraries.
"""

from collections.abc import Iterable
from typing import Literal

from proofgrove.engine.lean.results import Record
from proofgrove.engine.lean.schemes import Pattern


class OwnSymbol(Record, frozen=True):
    name: str
    """As a proof cites it. Everywhere else in these records, a symbol goes by its full name."""
    full_name: str
    kind: Literal[
        "plain",
        "abbreviation",
        "recursive",
        "looping",
        "predicate",
        "instance",
        "method",
        "type",
        "other",
    ]
    """A `predicate` is inductive, or a structure. `simp` unfolds a `looping` one without end."""
    uses: tuple[str, ...]
    constructors: tuple[str, ...]
    """Of a predicate."""
    wrappers: tuple[str, ...]
    """The library's functions in it that may panic. Few lemmas speak of those."""
    position: int
    """It grows with the order of declaration."""
    is_proposition: bool


class CaseSplit(Record, frozen=True):
    """How to take apart a lemma that says which forms a value can have."""

    pattern: Pattern
    subjects: tuple[str, ...]
    """The heads of its arguments' types."""


class OwnLemma(Record, frozen=True):
    name: str
    symbols: tuple[str, ...]
    restates: str
    """The symbol that it rewrites into earlier ones, as a definition would."""
    conclusion: str
    premises: tuple[str, ...]
    """By their heads, as the conclusion is."""
    is_case: bool
    """Whether it is one case of a recursive function, whose name says as much."""
    is_general: bool
    """Whether it has variables or premises, as a test case has not."""
    is_forward: bool
    """Whether its premises mention all its variables."""
    is_unproved: bool
    principle_for: str
    """For an induction or case principle, the head of the type that it is about."""
    case_split: CaseSplit | None = None


class Theory(Record, frozen=True):
    symbols: tuple[OwnSymbol, ...] = ()
    """Those of the goal, and all that they use in turn."""
    lemmas: tuple[OwnLemma, ...] = ()
    """The nearest to the hole comes first."""

    def covers(self, symbols: Iterable[str]) -> bool:
        return {symbol.full_name for symbol in self.symbols}.issuperset(symbols)
