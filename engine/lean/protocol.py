"""The records that the worker sends. `ProofgroveWorker/*.lean` declares their twins."""

from typing import Literal

import msgspec

from proofgrove.engine.lean.results import Fault, Goal, Record, Suggestion
from proofgrove.engine.source.layout import Mode
from proofgrove.engine.source.text import Place


class Envelope(Record, frozen=True):
    id: int
    value: msgspec.Raw = msgspec.Raw()
    error: str | None = None
    stuck: tuple[int, ...] | None = None
    """Candidates that were told to stop, and go on."""


class HoleReport(Record, frozen=True):
    start: Place
    stop: Place
    mode: Mode
    declaration: str
    command_start: Place
    command_stop: Place
    owner_line: int
    """Where the step, the case or the declaration that holds the token begins."""
    goals: tuple[Goal, ...]
    guesses: int
    """How many of the first goals only test a measure of termination that Lean guessed."""
    is_tentative: bool
    """Lean went back on some of the goals, so a false one among them refutes nothing."""
    settled_target: str | None
    """The target, where it has unknowns at the token that only later steps settle."""
    error: Fault | None
    """The error that keeps Lean from the token, or that stands in its goal."""
    is_data: bool
    crowded: bool
    """Other goals wait behind the one that the token closes."""
    given: tuple[str, ...]
    """Unproved constants in the goals themselves, which a proof can hardly avoid."""
    state: int | None = None


class StepReport(Record, frozen=True):
    start: Place
    stop: Place
    state: int
    goals: tuple[Goal, ...]
    depends: tuple[str, ...]
    block_stop: Place | None


class Answer(Record, frozen=True):
    index: int
    steps: tuple[StepReport, ...] = ()
    fault: Fault | None = None
    suggestions: tuple[Suggestion, ...] = ()
    micros: int = 0


class Audit(Record, frozen=True):
    fault: Fault | None = None
    depends: tuple[str, ...] = ()
    failed: tuple[str, ...] = ()
    """Those of `depends` that are constants whose proofs rest on an error."""


class FillReport(Record, frozen=True):
    audit: Audit
    errors_before: tuple[Fault, ...] = ()
    errors_after: tuple[Fault, ...] = ()


class Negation(Record, frozen=True):
    state: int
    goal: Goal


NameKind = Literal["theorem", "definition", "other", ""]
