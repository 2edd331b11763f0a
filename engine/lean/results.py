"""What Lean gives a search, as plain data: goals, states, steps and faults."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import msgspec

from proofgrove.engine.source.text import Place

FaultKind = Literal[
    "lean",
    "syntax",
    "refused",
    "sorry",
    "axiom",
    "timeout",
    "cancelled",
    "crash",
    "goals",
    "shape",
    "signature",
    "termination",
    "linter",
    "context",
]
"""`context` is an error that a sound fill causes in the text around it."""


class Record(msgspec.Struct, frozen=True, rename="camel"):
    pass


class Fault(Record, frozen=True):
    """Why a candidate or a fill was turned down."""

    kind: FaultKind
    message: str
    place: Place | None = None
    names: tuple[str, ...] = ()
    """The variables or the tactic at fault, where that is known."""

    def __post_init__(self) -> None:
        msgspec.structs.force_setattr(self, "message", self.message.rstrip())

    @property
    def headline(self) -> str:
        first = self.message.partition("\n")[0]
        return f"line {self.place.line}: {first}" if self.place else first

    @property
    def is_verdict(self) -> bool:
        """A check that was cut short says nothing about the proof."""
        return self.kind not in ("timeout", "cancelled", "crash")


class Suggestion(Record, frozen=True):
    """What the search tactic between `start` and `stop` printed."""

    start: Place
    stop: Place
    message: str


class Premise(Record, frozen=True):
    name: str
    full_name: str
    module: str
    """Empty for a theorem of the file itself."""
    statement: str
    rank: int | None
    is_equation: bool
    uses: frozenset[Literal["apply", "rw", "←", "simp"]]


@dataclass(frozen=True)
class Goal:
    """Two goals are equal if their terms are, up to the names of bound variables."""

    key: str
    printed: str = field(compare=False)
    """As Lean shows it, with its case label."""
    head: str = field(default="", compare=False)
    """The constant at the head of the target."""
    has_metavariables: bool = field(default=False, compare=False)
    """If so, it may change when another goal is solved."""
    is_data: bool = field(default=False, compare=False)
    """Whether it asks for a value and not a proof, as an open witness does."""

    @cached_property
    def text(self) -> str:
        """Without the case label, which tells only how the goal arose."""
        return self.printed.partition("\n")[2] if self.printed.startswith("case ") else self.printed


Goals = tuple[Goal, ...]


def printed(goals: Goals) -> tuple[str, ...]:
    return tuple(goal.printed for goal in goals)


@dataclass(frozen=True)
class Limits:
    """For one candidate, across all its steps. Heartbeats are in the unit of `maxHeartbeats`."""

    seconds: float
    heartbeats: int = 200_000
    nested: bool = False
    """Whether the steps inside nested blocks are reported too, and errors with their goals."""


class StateRef:
    """A state's number in one process. The process frees the state when the ref is dropped."""

    __slots__ = ("_dropped", "number", "process")

    def __init__(self, process: Any, number: int, dropped: list[int]) -> None:
        self.process = process
        self.number = number
        self._dropped = dropped

    def __del__(self) -> None:
        self._dropped.append(self.number)


@dataclass(eq=False, slots=True)
class State:
    goals: Goals
    ref: StateRef
    remake: Callable[[], Awaitable["State | None"]]
    """Reaches the same state in a new process."""


@dataclass(frozen=True, slots=True, eq=False)
class Step:
    """A tactic that worked. Its offsets are into the candidate."""

    start: int
    stop: int
    state: State
    depends: tuple[str, ...]
    """The unproved lemmas that it cites."""
    block_stop: int | None
    """Where the nested block that holds it ends. Such a block opens with a step of no length."""


@dataclass(frozen=True, slots=True)
class Result:
    candidate: str
    steps: tuple[Step, ...] = ()
    fault: Fault | None = None
    """What stopped the candidate after its steps."""
    suggestions: tuple[Suggestion, ...] = ()
    seconds: float = 0.0

    @property
    def closes(self) -> bool:
        return self.fault is None and not self.steps[-1].state.goals
