"""Sends a user's own tactic through the gate."""

import itertools
import time

from proofgrove.engine.lean.hole import Hole
from proofgrove.engine.lean.results import Fault, Limits, printed
from proofgrove.engine.lean.suggestions import spell_out
from proofgrove.engine.lean.worker import Worker
from proofgrove.engine.proof import gate
from proofgrove.engine.proof.outcome import Outcome
from proofgrove.engine.source.layout import clean, hang

# The gate holds a fill to the file's own heartbeat limit.
_ANY_HEARTBEATS = 10**9


async def try_tactic(worker: Worker, hole: Hole, text: str, seconds: float) -> Outcome:
    """`text` may be tactics or a term. Some, such as `funext h`, can be read as either."""
    if hole.skip_reason or hole.state is None:
        return Outcome(hole, "open", reason=hole.skip_reason or "", goals=hole.goals)
    deadline = time.monotonic() + seconds
    readings = [clean(text), f"exact {hang(clean(text), 6)}"]
    parsing = [*itertools.compress(readings, await worker.parses(hole.state, readings))]
    first, *others = parsing or readings[:1]
    outcome = await _try_script(worker, hole, first, deadline)
    for script in () if outcome.fill else others:
        if (second := await _try_script(worker, hole, script, deadline)).fill:
            return second
    return outcome


async def _try_script(worker: Worker, hole: Hole, script: str, deadline: float) -> Outcome:
    assert hole.state
    limits = Limits(deadline - time.monotonic(), _ANY_HEARTBEATS)
    ran = await worker.run_one(hole.state, script, limits)
    ran = await spell_out(worker, hole.state, ran, limits)
    goals = printed(ran.steps[-1].state.goals) if ran.steps else hole.goals
    # In its place a script can work where it fails alone, as when it also settles a witness.
    if ran.fault is None or ran.fault.kind == "lean":
        verdict = await gate.judge(worker, hole, ran.candidate, deadline - time.monotonic())
    else:
        verdict = ran.fault
    if isinstance(verdict, Fault):
        return Outcome(hole, "open", reason=(ran.fault or verdict).message, goals=goals)
    return Outcome(hole, verdict.status, verdict)
