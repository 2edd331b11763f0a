"""Cuts the valid part of a candidate into the path that it adds to the tree."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass

from proofgrove.engine.lean.results import Goals, Result, Step
from proofgrove.engine.search.subgoals import Reduction
from proofgrove.engine.search.tree import Code
from proofgrove.engine.source.layout import unhang

_LINE_END = re.compile(r"[ ;]*(--.*)?(\n|\Z)")


@dataclass(frozen=True, slots=True)
class Segment:
    label: str
    """Its tactics, without the comments above them."""
    step: Step
    """The tactic that supplies the state after it."""
    code: Code
    """Relative to the candidate."""
    is_gap: bool = False
    """The candidate broke off here, in a nested block, and its outline may yet be right."""


def _column(text: str, offset: int) -> int:
    return offset - text.rfind("\n", 0, offset) - 1


def excerpt(text: str, start: int, stop: int) -> str:
    return unhang(text[start:stop], _column(text, start))


def _label(text: str, start: int, stop: int) -> str:
    skipped = re.compile(r"(\s|;|--.*|/-(?s:.*?)-/)*").match(text, start, stop)
    return excerpt(text, skipped.end() if skipped else start, stop).rstrip()


def segments_of(result: Result) -> list[Segment]:
    """A segment ends with a line on which a tactic ends. The outermost one gives its state."""
    text = result.candidate
    by_line_end: dict[int, Step] = {}
    columns: dict[int | None, int] = {None: 0}
    for step in result.steps:
        columns.setdefault(step.block_stop, _column(text, step.start))
        ending = _LINE_END.match(text, step.stop)
        if ending and step.start < step.stop and (step.block_stop is None or step.state.goals):
            by_line_end[ending.end()] = step

    def code_at(step: Step, before: str) -> Code:
        return Code(before, text[step.block_stop :] if step.block_stop else "")

    segments, start = [], 0
    for end, step in sorted(by_line_end.items()):
        before = text[:end].rstrip("\n") + "\n" + " " * columns[step.block_stop]
        segments.append(Segment(_label(text, start, step.stop), step, code_at(step, before)))
        start = end
    last = result.steps[-1] if result.steps else None
    if result.fault and last and last.block_stop and last.state.goals:
        if segments and segments[-1].step is last:
            label, code = segments[-1].label, segments.pop().code
        else:
            turn = "" if last.start == last.stop else "\n" + " " * columns[last.block_stop]
            label, code = _label(text, start, last.stop), code_at(last, text[: last.stop] + turn)
        segments.append(Segment(label, last, code, is_gap=True))
    return segments


def _counts(states: Sequence[Goals]) -> tuple[int, ...]:
    """For each step between the states, the goals that it made. Empty unless the steps nest.

    An open witness does not count, as it is settled in passing and gets no bullet.
    """
    sizes = [sum(not goal.is_data for goal in goals) for goals in states]
    counts = tuple(after - before + 1 for before, after in itertools.pairwise(sizes))
    is_within = all(goals and not goals[0].is_data for goals in states[:-1])
    is_within = is_within and min(sizes[:-1]) == sizes[0] and min(counts) >= 0
    return counts if is_within and sizes[-1] - sizes[0] == len(states[-1]) - len(states[0]) else ()


@dataclass(frozen=True, slots=True)
class Stretch:
    """The steps since the last state whose goals were independent of each other."""

    goals: Goals
    steps: tuple[str, ...] = ()
    conditional: bool = False
    states: tuple[Goals, ...] = ()
    """The goals after each step."""

    def extend(
        self, step: str, after: Goals, conditional: bool
    ) -> tuple["Stretch", Reduction | None]:
        """With what the steps did to the first goal, if they left the others alone."""
        steps, conditional = (*self.steps, step), self.conditional or conditional
        before, made = self.goals, len(after) - len(self.goals) + 1
        states = (*self.states, after)
        if any(goal.has_metavariables for goal in after):
            return Stretch(before, steps, conditional, states), None
        if not before or made < 0 or after[made:] != before[1:] or after == before:
            return Stretch(after), None
        counts = _counts([before, *states]) if self.steps else ()
        return Stretch(after), Reduction(before[0], steps, after[:made], conditional, counts)


def reductions_of(
    result: Result, start: Stretch, given: frozenset[str]
) -> tuple[dict[Step, Reduction], dict[Step, Stretch]]:
    """What each step, nested or not, did to its goal, and the stretch that stands after it."""
    blocks: dict[tuple[int | None, int], Stretch] = {(None, 0): start}
    opened: dict[int | None, list[int]] = {None: [0]}
    reductions, stretches = {}, {}
    for step in result.steps:
        goals = step.state.goals
        starts = opened.setdefault(step.block_stop, [])
        if step.start == step.stop:
            starts.append(step.start)
            blocks[step.block_stop, step.start] = stretches[step] = Stretch(goals)
            continue
        # Blocks that end together are told apart by where they open.
        block = step.block_stop, max((at for at in starts if at <= step.start), default=-1)
        text = excerpt(result.candidate, step.start, step.stop)
        stretch, reduction = blocks.get(block, Stretch(())).extend(
            text, goals, not given.issuperset(step.depends)
        )
        blocks[block] = stretches[step] = stretch
        if reduction:
            reductions[step] = reduction
    return reductions, stretches
