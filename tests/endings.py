"""Lets a search's time run out at an event, so that no test rests on the machine's speed."""

import asyncio
import time

from proofgrove.engine import events
from proofgrove.engine.search.skeleton import skeleton_of
from proofgrove.engine.session import finishing
from proofgrove.engine.session.job import Job
from tests.support import PATIENCE, patched


def conditional_proof(_job, event):
    return isinstance(event, events.ProofFound) and event.depends_on


def rejected_proof(_job, event):
    return isinstance(event, events.ProofRejected)


def skeleton(job, event):
    return isinstance(event, events.NodeUpdated) and skeleton_of(
        job.expander.collector.subgoals, job.expander.root.goals
    )


UNPROVABLE_LEMMA = """opaque far : Nat
def sumTo : Nat → Nat | 0 => 0 | n + 1 => sumTo n + (n + 1)
def odd : Nat → Nat → Nat
  | 0, acc => if acc < 2 ^ 40 then acc else far
  | n + 1, acc => odd n (acc + (n + 1))
example (n) : odd n 0 = sumTo n := sorry
"""
"""`odd` adds to its accumulator, except where no test and no proof can see."""


def helpful_lemma(job, event):
    if not isinstance(event, events.NodeUpdated):
        return False
    stated, subgoals = job.expander.conjectures, job.expander.collector.subgoals
    return any(r.subgoals[0] in subgoals for r in subgoals.reductions if {*r.subgoals} & {*stated})


def end_searches_at(ending, replace=setattr):
    """In this process, `replace` is `monkeypatch.setattr`."""
    emit = Job._emit

    def emit_and_end(job, event):
        emit(job, event)
        if ending(job, event):
            job.clock.shorten(0)

    replace(Job, "_emit", emit_and_end)
    replace(finishing, "GRACE_SECONDS", PATIENCE)


def skip_searches_for(declaration, monkeypatch):
    """They find nothing, and the machine's clocks jump ahead by the time that they were given."""
    seek, skipped = Job._seek, []

    async def seek_or_skip(job):
        if job.hole.declaration == declaration:
            skipped.append(job.clock.remaining)
        else:
            await seek(job)

    monkeypatch.setattr(Job, "_seek", seek_or_skip)
    for name in ("monotonic", "time"):
        real = getattr(time, name)
        monkeypatch.setattr(time, name, lambda real=real: real() + sum(skipped))


def ending_at(ending):
    """Proofgrove's command, with searches that end there."""
    return patched(f"from tests import endings\nendings.end_searches_at(endings.{ending.__name__})")


async def tidy_forever(expander, *_):
    expander.emit(events.Notice("Tidying"))
    await asyncio.Future()


TIDYING_FOREVER = patched("""
from proofgrove.engine.session import job
from tests.endings import tidy_forever
job.tidied = tidy_forever
""")
