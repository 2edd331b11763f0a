"""One plain tactic for an easy goal, so that the proof does not depend on which was found first."""

from proofgrove.engine.lean.hole import Hole
from proofgrove.engine.lean.results import Limits, State
from proofgrove.engine.lean.worker import Worker
from proofgrove.engine.proof import gate

_CLOSERS = ("rfl", "assumption", "omega", "decide", "simp", "simp_all")
"""The plainest comes first."""
_LIMITS = Limits(seconds=3, heartbeats=2000)
"""Heartbeats decide what is easy, as they do not change with the machine's load."""


async def plainest(
    worker: Worker, hole: Hole, state: State, found: gate.Fill, seconds: float
) -> gate.Fill | None:
    """The first closer that the gate accepts, and that rests on no more than `found` does."""
    is_true = all(goal.head == "True" for goal in state.goals)
    for_all = "" if len(state.goals) == 1 else "all_goals "
    allowed = frozenset(found.depends_on)
    for closer in ("trivial",) if is_true else _CLOSERS:
        if closer == found.script:
            return found
        result = await worker.run_one(state, for_all + closer, _LIMITS)
        if result.closes and all(allowed.issuperset(step.depends) for step in result.steps):
            verdict = await gate.judge(worker, hole, closer, seconds)
            if isinstance(verdict, gate.Fill) and allowed.issuperset(verdict.depends_on):
                return verdict
    return None
