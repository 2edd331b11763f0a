"""A theorem with its proof, and the state before and after each tactic."""

import hashlib
from typing import Literal

import msgspec

from proofgrove.engine.lean.results import Result, printed
from proofgrove.engine.problems.sets import Problem, Unit
from proofgrove.engine.search.segments import excerpt, segments_of
from proofgrove.engine.search.tree import Code

Origin = Literal["source", "trace", "leandojo", "search", "model-labelled"]


class Tactic(msgspec.Struct, frozen=True, omit_defaults=True):
    text: str
    start: int
    """Its offset in the proof."""
    before: tuple[str, ...]
    after: tuple[str, ...]
    resumes: tuple[int, int] | None = None
    """If a search could go on from `after`: the offset of the next line, and its column."""


class Example(msgspec.Struct, frozen=True, omit_defaults=True):
    name: str
    goal: str
    origin: Origin
    proof: str = ""
    """Empty for a statement that has none."""
    tactics: tuple[Tactic, ...] = ()
    unit: str = ""
    problem: Problem | None = None
    """With `unit`, where Lean can pose it again."""
    above: str = ""
    """The text before the proof, if it has no unit."""

    def code_at(self, resumes: tuple[int, int]) -> Code:
        return Code(self.proof[: resumes[0]] + " " * resumes[1])


def key_of(unit: Unit) -> str:
    return unit.path or hashlib.sha256(unit.text.encode()).hexdigest()[:16]


def tactics_of(goals: tuple[str, ...], result: Result) -> tuple[Tactic, ...]:
    """In the order in which they stand, nested ones too. `result` started from `goals`."""
    text, tactics = result.candidate, []
    resumes = {
        segment.step: (len(segment.code.before) - segment.code.column, segment.code.column)
        for segment in segments_of(result)
        if segment.step.state.goals
    }
    for step in sorted(result.steps, key=lambda step: step.start):
        if step.start < step.stop:
            block = [s for s in result.steps if s.block_stop == step.block_stop]
            earlier = max(
                (s for s in block if s.stop <= step.start), key=lambda s: s.stop, default=None
            )
            tactic = excerpt(text, step.start, step.stop)
            before = printed(earlier.state.goals) if earlier else goals
            tactics.append(
                Tactic(tactic, step.start, before, printed(step.state.goals), resumes.get(step))
            )
    return tuple(tactics)
