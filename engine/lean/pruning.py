"""Drops the unused facts from a step that states several and then closes its goal.

It is done as the step is found, since a search that runs to its limit leaves little time to tidy.
"""

import contextlib
from dataclasses import replace

from proofgrove.engine.lean.results import Limits, Result, State
from proofgrove.engine.lean.supervisor import RequestFailed
from proofgrove.engine.lean.worker import Worker
from proofgrove.engine.source.names import NAMED_FACT


async def without_unused_facts(
    worker: Worker, state: State, result: Result, limits: Limits
) -> Result:
    """A draft stays as its author wrote it, and so does a text of several lines."""
    if result.fault or limits.nested or "\n" in result.candidate or not result.steps[2:]:
        return result
    end = result.steps[-1].state
    steps = [result.candidate[step.start : step.stop] for step in result.steps]
    names = [found[1] if (found := NAMED_FACT.match(step)) else "" for step in steps]
    if not any(names) or end.goals != state.goals[1:]:
        return result
    with contextlib.suppress(RequestFailed):
        unused = await worker.unused_facts(state, end)
        kept = [step for step, name in zip(steps, names, strict=True) if name not in unused]
        if kept != steps:
            again = await worker.run_one(state, "; ".join(kept), limits)
            if not again.fault and again.steps[-1].state.goals == end.goals:
                return replace(again, seconds=result.seconds + again.seconds)
    return result
