"""The search on one hole, in as many turns as the total time cuts it into."""

from dataclasses import replace

from proofgrove.engine import events
from proofgrove.engine.lean.hole import Hole
from proofgrove.engine.model.pool import timeout_of
from proofgrove.engine.proof.gate import Fill
from proofgrove.engine.proof.outcome import Outcome
from proofgrove.engine.session.document import Document
from proofgrove.engine.session.filling.report import Entry
from proofgrove.engine.session.job import Job


class HoleFill:
    def __init__(self, hole: Hole, line: int) -> None:
        reason = hole.skip_reason or "--total-time has run out"
        status: events.Status = "skipped" if hole.skip_reason else "open"
        self.entry = Entry(line, Outcome(hole, status, reason=reason))
        self.offset = hole.source.offset(hole.start)
        """Where the hole stands in the file's working text."""
        self.is_due = not hole.skip_reason
        """Whether another turn could change the outcome."""
        self.is_final = not self.is_due
        self.has_new_fill_above = False
        self.turns = 0
        self._job: Job | None = None

    @property
    def offer(self) -> Fill | None:
        return self.entry.outcome.fill or self.entry.outcome.skeleton

    def revise(self, offer: Fill) -> None:
        """Takes the gate's verdict on the same script in a later text."""
        outcome = self.entry.outcome
        if offer.is_skeleton:
            self.entry.outcome = replace(outcome, skeleton=offer)
        else:
            self.entry.outcome = replace(outcome, status=offer.status, fill=offer)

    async def take(
        self, document: Document, hole: Hole, turn_seconds: float, listener: events.Listener
    ) -> None:
        """Whatever ends the turn, a proof that the gate has accepted is in the entry."""
        is_resumable = self._job and self._job.hole.imports_version == document.imports_version
        job = self._job if is_resumable else None
        spent, settings = job.clock.elapsed if job else 0.0, document.settings
        allowed = timeout_of(settings) - spent
        settings = settings.but(timeout=min(turn_seconds, allowed))
        hole = replace(hole, number=self.entry.outcome.hole.number)
        self._job, self.is_due, self.turns = None, False, self.turns + 1
        job = job or document.search(hole, listener, settings)
        job.hole, job.settings = hole, settings
        outcome = None
        try:
            outcome = await job.run()
        finally:
            if outcome := outcome or job.accepted:
                self._adopt(outcome, job.clock.elapsed - spent)
        if turn_seconds >= allowed or outcome is None:
            return
        if outcome.status == "conditional":
            # The time to look for an outright proof was a part of a short turn.
            self.is_due = self.turns == 1
        elif outcome.status == "open" and job.clock.elapsed - spent >= turn_seconds:
            self.is_due = job.clock.elapsed < spent + allowed
            self._job = job
            reason = self.entry.outcome.reason.replace("--timeout", "--total-time")
            self.entry.outcome = replace(self.entry.outcome, reason=reason)

    def end(self) -> None:
        self.is_final, self._job = True, None

    def _adopt(self, outcome: Outcome, seconds: float) -> None:
        earlier = self.entry.outcome
        if outcome.status == "open" and earlier.fill:
            outcome = earlier
        elif outcome.status == "open" and not outcome.skeleton:
            outcome = replace(outcome, skeleton=earlier.skeleton)
        self.entry.outcome = replace(outcome, seconds=earlier.seconds + seconds)
