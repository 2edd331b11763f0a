"""What the worker finds by evaluating on small values, in `Testing/` and `Invention/`."""

import itertools
from typing import Literal

from proofgrove.engine.lean.results import Record

Wanted = Literal["equations", "generalizations", "invariants"]


class Effort(Record, frozen=True):
    steps: int
    """Of evaluation, for each model. Steps and not seconds, so that a test repeats."""
    cases: int
    models: int = 1
    """How many small types are tried in turn for the goal's type variables."""
    examples: int = 1


class Argument(Record, frozen=True):
    name: str
    kind: Literal["variable", "type", "instance", "proof"]
    text: str
    """Empty for an instance and for a proof."""


Assignment = tuple[Argument, ...]
"""For each hypothesis of a goal that is no `let`, and for each binder at the head of its target."""


class TestReport(Record, frozen=True):
    verdict: Literal["false", "doubtful", "passed", "untested"] = "untested"
    """A goal is `doubtful` if it fails where a hypothesis could be tried on only some values."""
    cases: int = 0
    counterexamples: tuple[Assignment, ...] = ()
    """The surest come first. The last may only be cases that could not be evaluated."""


class Conjecture(Record, frozen=True):
    """A statement that has passed its tests."""

    kind: Literal["equations", "generalizations", "calls", "list", "range"]
    """The last three are the goal from any state of a loop that meets its invariants."""
    binders: tuple[tuple[str, str], ...]
    """Names and types. For a loop they are its state: over a list, first the rest and the part
    seen; over a range, first the count that is left and the position."""
    claim: str
    key: str
    words: tuple[str, ...]
    """The functions that it is about. For a loop, the first is also a key."""
    call: str
    initial: tuple[str, ...]
    premises: int

    @property
    def is_loop(self) -> bool:
        return bool(self.initial)

    @property
    def variables(self) -> list[str]:
        return [name for name, _ in self.binders]

    @property
    def signature(self) -> str:
        """What follows its name in a `have` or a `theorem`."""
        groups = itertools.groupby(self.binders, key=lambda binder: binder[1])
        binders = (f"({' '.join(name for name, _ in group)} : {type_})" for type_, group in groups)
        return " ".join([*binders, ":", self.claim])


class Conjectures(Record, frozen=True):
    found: tuple[Conjecture, ...] = ()
    considered: tuple[str, ...] = ()
    """Keys for what need not be looked at again."""
    wrappers: tuple[str, ...] = ()
    """The definitions that hide a `for` loop or a fold over an array."""


def described(assignment: Assignment) -> str:
    shown = (each for each in assignment if each.name and each.text)
    return ", ".join(f"{each.name} = {each.text}" for each in shown)
