"""The last work on a search that has ended: a tidier proof, or else a skeleton."""

import contextlib
import itertools

from proofgrove.engine.lean.hole import Hole
from proofgrove.engine.lean.supervisor import RequestFailed
from proofgrove.engine.lean.worker import Worker
from proofgrove.engine.proof import gate
from proofgrove.engine.proof.amending import judge_amended
from proofgrove.engine.proof.closers import plainest
from proofgrove.engine.proof.gate import Fill
from proofgrove.engine.proof.tidy import Tidier, wrap
from proofgrove.engine.runtime.clock import Clock
from proofgrove.engine.runtime.failures import surviving
from proofgrove.engine.runtime.tasks import move_on_after
from proofgrove.engine.search.expander import Expander
from proofgrove.engine.search.skeleton import skeleton_of
from proofgrove.engine.source.script import render

GRACE_SECONDS = 0.8
"""For a last check after the time has run out."""
_TIDY_SECONDS = 4.0
_CONJECTURES_SHOWN = 3


async def tidied(
    expander: Expander, worker: Worker, hole: Hole, fill: Fill, clock: Clock, may_replace: bool
) -> Fill:
    """The fill stays as it is unless the gate accepts a tidier one that rests on no more.

    Unless `may_replace`, the user has had a say in how the goal is proved, and that way is kept.
    """
    if may_replace:
        async with move_on_after(clock.remaining + GRACE_SECONDS):
            with surviving("Tidying", expander.emit), contextlib.suppress(RequestFailed):
                if plain := await plainest(worker, hole, expander.root.state, fill, clock.limit):
                    return plain
    tidier = Tidier(worker, expander.root.state, fill.script, frozenset(fill.depends_on))
    seconds = min(clock.remaining + 1, _TIDY_SECONDS)
    with surviving("Tidying", expander.emit):
        await tidier.run(seconds, prefers_rfl=hole.report.mode == "term")
    scripts = dict.fromkeys(wrap(text, hole.spot.margin) for text in (tidier.text, fill.script))
    async with move_on_after(clock.remaining + GRACE_SECONDS):
        for script in itertools.takewhile(fill.script.__ne__, scripts):
            verdict = await judge_amended(worker, hole, script, clock.limit)
            if isinstance(verdict, Fill) and {*verdict.depends_on} <= {*fill.depends_on}:
                return verdict
    return fill


async def best_skeleton(expander: Expander, worker: Worker, hole: Hole) -> Fill | None:
    if script := skeleton_of(
        expander.collector.subgoals, expander.root.goals, expander.conjectures
    ):
        text = wrap(render(script), hole.spot.margin)
        async with move_on_after(2 * GRACE_SECONDS):
            verdict = await gate.judge(worker, hole, text, 60, skeleton=True)
            return verdict if isinstance(verdict, Fill) else None
    return None


def unproved_conjectures(expander: Expander) -> tuple[str, ...]:
    """The first few statements that passed testing, and were proved nowhere in the tree."""
    stated, subgoals = expander.conjectures, expander.collector.subgoals
    proved = {statement for goal, statement in stated.items() if goal in subgoals}
    unproved = (statement for statement in stated.values() if statement not in proved)
    return tuple(dict.fromkeys(unproved))[:_CONJECTURES_SHOWN]
