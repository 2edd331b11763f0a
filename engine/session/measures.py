"""Finds the goals of a `decreasing_by` that has no `termination_by`.

Lean then tries one measure after another, and takes the first for which the tactic succeeds. A
sorry succeeds on the first, right or wrong. So it is made to fail where a real proof would.
"""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from proofgrove.engine.builtin.refuter import refute
from proofgrove.engine.lean.hole import Hole
from proofgrove.engine.lean.results import Limits, State
from proofgrove.engine.lean.worker import Worker

_ROUNDS = 24
_LIMITS = Limits(seconds=10, heartbeats=10_000)
"""Heartbeats decide what is hard, so that the measure does not change with the machine's load."""
_AUTOMATION = "solve | omega | decreasing_tactic | (simp_all <;> omega) | grind"


async def _is_hard(worker: Worker, state: State) -> bool:
    return (await worker.run_one(state, _AUTOMATION, _LIMITS)).fault is not None


async def _is_false(worker: Worker, state: State) -> bool:
    return await refute(worker, state) is not None


async def _without(
    worker: Worker, hole: Hole, is_unfit: Callable[[Worker, State], Awaitable[bool]]
) -> Hole | None:
    """The hole under the first measure that poses no unfit goal, if there is such a measure."""
    verdicts: dict[str, bool] = {}
    for _ in range(_ROUNDS):
        if hole.state is None:
            break
        guesses = hole.goals[: hole.report.guesses]
        for index, goal in enumerate(guesses):
            if goal not in verdicts:
                turned = await worker.run_one(hole.state, f"rotate_left {index}", _LIMITS)
                verdicts[goal] = not turned.steps or await is_unfit(worker, turned.steps[0].state)
        if not any(verdicts[goal] for goal in guesses):
            return hole
        rejected = [goal for goal, is_rejected in verdicts.items() if is_rejected]
        [(report, state)] = await worker.holes(hole.source.text, hole.start, hole.start, rejected)
        hole = replace(hole, report=report, state=state)
    return None


async def with_likely_measure(worker: Worker, hole: Hole) -> Hole:
    if not hole.report.guesses:
        return hole
    easy = await _without(worker, hole, _is_hard)
    return easy or await _without(worker, hole, _is_false) or hole
