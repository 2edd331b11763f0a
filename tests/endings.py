"""Lets a search's time run out at an event, so that no test rests on the machine's speed."""

from proofgrove.engine import events
from proofgrove.engine.search.skeleton import skeleton_of
from proofgrove.engine.session.job import Job
from tests.support import patched


def conditional_proof(_job, event):
    return isinstance(event, events.ProofFound) and event.depends_on


def rejected_proof(_job, event):
    return isinstance(event, events.ProofRejected)


def skeleton(job, event):
    return isinstance(event, events.NodeUpdated) and skeleton_of(
        job.expander.collector.subgoals, job.expander.root.goals
    )


def end_searches_at(ending, replace=setattr):
    """In this process, `replace` is `monkeypatch.setattr`."""
    emit = Job._emit

    def emit_and_end(job, event):
        emit(job, event)
        if ending(job, event):
            job.clock.shorten(0)

    replace(Job, "_emit", emit_and_end)


def ending_at(ending):
    """Proofgrove's command, with searches that end there."""
    return patched(f"from tests import endings\nendings.end_searches_at(endings.{ending.__name__})")
