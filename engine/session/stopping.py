"""What ends a search before its time is up, and how its failure is put into words."""

from collections.abc import Collection

from proofgrove.engine.builtin.refuter import Refutation, refute
from proofgrove.engine.lean.worker import Worker
from proofgrove.engine.model.client import ModelClient
from proofgrove.engine.model.pool import main_choice
from proofgrove.engine.runtime.clock import Clock
from proofgrove.engine.runtime.failures import surviving
from proofgrove.engine.search.expander import Expander
from proofgrove.engine.search.move import Move
from proofgrove.engine.settings import Settings

_HEAD_START = 0.5
"""Seconds that the search has to itself before the goal's negation is tried too."""
_OUTRIGHT_SHARE = 0.2
"""The share of the timeout spent on an outright proof once a conditional one is known."""
_OUTRIGHT_SECONDS = 10.0
_OBJECTION_SECONDS = 5.0
"""For finding other proofs, once a sound one has broken the text around the hole."""


async def until_proved(expander: Expander, clock: Clock) -> None:
    """A conditional proof leaves only a little time to look for an outright one."""
    collector = expander.collector
    extension = min(_OUTRIGHT_SHARE * clock.remaining, _OUTRIGHT_SECONDS)
    while not collector.is_done:
        await collector.accepted.wait()
        collector.accepted.clear()
        clock.shorten(extension)


async def until_gate_bars_all(expander: Expander, worker: Worker, clock: Clock) -> None:
    """Steers the search by the gate's objections. Returns once no proof can meet them."""
    objections, has_cleared = expander.collector.objections, False
    while not objections.is_final:
        await objections.raised.wait()
        objections.raised.clear()
        if objections.latest and objections.latest.kind == "context":
            clock.shorten(_OBJECTION_SECONDS)
        if objections.spare_variables and not has_cleared:
            has_cleared = True
            move = Move(f"clear {' '.join(objections.spare_variables)}", "gate", 1.0)
            [attempt] = await expander.attempt(expander.root, [move])
            if attempt.reached:
                expander.frontier.focus_on(attempt.reached)
                if await refute(worker, attempt.reached.state):
                    return


async def find_refutation(expander: Expander, worker: Worker, clock: Clock) -> Refutation | None:
    await clock.reach(_HEAD_START)
    with surviving("The search for a counterexample", expander.emit):
        return await refute(worker, expander.root.state)
    return None


def why_open(
    expander: Expander, clock: Clock, settings: Settings, models: Collection[ModelClient]
) -> str:
    if objection := expander.collector.objections.latest:
        return f"the gate turned down each proof that was found: {objection.message}"
    if troubles := [model.failure for model in models if model.failure]:
        return troubles[0]
    if clock.remaining:
        if settings.generations or (models and settings.search == "veritas"):
            return "the budget is spent; --generations raises it"
        return "nothing is left to try"
    late = f"no proof within {clock.limit:.3g} s, which --timeout raises"
    if main_choice(settings) and not any(model.answered for model in models):
        return f"{late}; the model gave no reply in that time"
    return late
