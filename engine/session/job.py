"""The work on one hole, from its goal to its outcome, and the ways to steer it."""

from dataclasses import replace
from functools import partial

from proofgrove.engine import events
from proofgrove.engine.builtin.refuter import Refutation
from proofgrove.engine.lean.hole import Hole
from proofgrove.engine.lean.results import Fault
from proofgrove.engine.lean.suggestions import run_spelled_out
from proofgrove.engine.lean.worker import Worker
from proofgrove.engine.model.pool import ModelPool, timeout_of
from proofgrove.engine.proof import gate
from proofgrove.engine.proof.amending import judge_amended
from proofgrove.engine.proof.outcome import Outcome
from proofgrove.engine.proof.remembered import recall, remember
from proofgrove.engine.recording.trace import TraceWriter
from proofgrove.engine.runtime.clock import Clock
from proofgrove.engine.runtime.notifier import Notifier
from proofgrove.engine.runtime.tasks import move_on_after, race, task_group
from proofgrove.engine.search.collector import ProofCollector
from proofgrove.engine.search.expander import Expander
from proofgrove.engine.search.move import Attempt, Move
from proofgrove.engine.search.stepper import Stepper
from proofgrove.engine.session.finishing import (
    GRACE_SECONDS,
    best_skeleton,
    tidied,
    unproved_conjectures,
)
from proofgrove.engine.session.publisher import Publisher
from proofgrove.engine.session.stopping import (
    find_refutation,
    until_gate_bars_all,
    until_proved,
    why_open,
)
from proofgrove.engine.session.strategies import Strategy
from proofgrove.engine.settings import Settings
from proofgrove.engine.source.layout import clean


class Job:
    """A job that ended without settling its hole can be run again, and goes on with its tree."""

    def __init__(
        self,
        worker: Worker,
        hole: Hole,
        settings: Settings,
        pool: ModelPool,
        listener: events.Listener | None,
    ) -> None:
        self.hole = hole
        """It may be moved to the same hole in a later text, which the gate then checks against."""
        self.settings = settings
        self.clock = Clock(0)
        self.stepper = Stepper(self.clock)
        self.trace = TraceWriter() if settings.trace else None
        self._worker = worker
        self._publisher = Publisher(self.clock, self.trace, listener)
        self._refutation: Refutation | None = None
        self._reconfigured = Notifier()
        self._began = 0.0
        self._has_user_step = False
        source, first = hole.source, hole.report.command_start.line
        lines = map(source.line, range(first, hole.report.command_stop.line + 1))
        where = str(worker.setup.path), hole.number, hole.start.line, hole.start.column
        self._emit(
            events.SearchStarted(*where, hole.declaration, hole.goals, "".join(lines), first)
        )
        assert hole.state
        check = partial(run_spelled_out, self._worker)
        self._collector = ProofCollector[gate.Fill](
            hole.state.goals, hole.report.given, self._judge, self._emit
        )
        self.expander = Expander(
            hole.state, check, self._collector, self._emit, self.stepper, repairs=settings.repair
        )
        self._strategy = Strategy(self.expander, self._worker, hole, pool)

    @property
    def is_settled(self) -> bool:
        return bool(self._refutation or self._collector.best)

    @property
    def accepted(self) -> Outcome | None:
        """The best proof that the gate has accepted so far. It outlives a stopped search."""
        return self._outcome() if self._collector.best else None

    async def run(self) -> Outcome:
        self._began = self.clock.elapsed
        self.reconfigure(self.settings)
        if not self.stepper.is_paused:
            self.clock.start()
        outcome = Outcome(self.hole, "open", reason="the search was stopped")
        try:
            await self._seek()
            outcome = self._outcome()
            if outcome.status == "open":
                skeleton = await best_skeleton(self.expander, self._worker, self.hole)
                conjectures = unproved_conjectures(self.expander)
                outcome = replace(outcome, skeleton=skeleton, conjectures=conjectures)
        finally:
            self.stepper.resume()
            self.clock.stop()
            outcome = self.accepted or outcome
            ending = outcome.status, outcome.proof or "", outcome.depends_on, outcome.reason
            self._emit(events.SearchEnded(*ending))
        return outcome

    def reconfigure(self, settings: Settings) -> None:
        """Switches the search, the model or the budget. The tree stays."""
        self.settings = settings.but()
        self._publisher.redactor.add_settings(settings)
        self.clock.limit = self._began + timeout_of(settings)
        self._emit(events.SearchSet(settings.search, self.clock.limit))
        self._reconfigured.notify()

    async def try_at(self, node: int, tactic: str) -> Attempt:
        """The user's own step. The search goes on from wherever it leads."""
        self._has_user_step = True
        move = Move(clean(tactic), "you", 1.0, self.settings.check_seconds, is_draft=True)
        [attempt] = await self.expander.attempt(self.expander.forest.nodes[node], [move])
        return attempt

    async def _seek(self) -> None:
        expander, clock = self.expander, self.clock
        collector, remembers = self._collector, self.settings.remember
        remembered = recall(self.hole) if remembers else None
        if remembered and await collector.submit(remembered) and collector.is_done:
            return
        endings = until_proved(expander, clock), until_gate_bars_all(expander, self._worker, clock)
        await race(self._exhaust(), *endings, clock.run_out())
        if not self.is_settled:
            async with move_on_after(clock.remaining + GRACE_SECONDS):
                await collector.catch_up()
        if collector.best and not self._refutation:
            may_replace = self.settings.builtin and not (self.settings.hint or self._has_user_step)
            collector.best = await tidied(
                expander, self._worker, self.hole, collector.best, clock, may_replace
            )
            if remembers:
                remember(self.hole, collector.best.script)

    def _emit(self, event: events.AnyEvent) -> None:
        if isinstance(event, events.ProofFound) and self.settings.remember:
            remember(self.hole, event.script)
        self._publisher.emit(event)

    async def _judge(self, script: str) -> gate.Fill | Fault:
        return await judge_amended(self._worker, self.hole, script, self.clock.limit)

    async def _exhaust(self) -> None:
        await self._collector.catch_up()
        async with task_group() as group:
            group.create_task(self._search())
            if self.settings.builtin and not self.hole.report.is_tentative:
                group.create_task(self._refute())

    async def _search(self) -> None:
        settings = None
        while settings is not self.settings:
            settings = self.settings
            await race(self._strategy.run(settings), self._reconfigured.wait())

    async def _refute(self) -> None:
        self._refutation = await find_refutation(self.expander, self._worker, self.clock)
        if self._refutation:
            self.clock.limit = 0

    def _outcome(self) -> Outcome:
        hole, fill = self.hole, self._collector.best
        seconds, checks = self.clock.elapsed, self.expander.checks
        if self._refutation:
            reason = str(self._refutation)
            return Outcome(hole, "refuted", reason=reason, seconds=seconds, checks=checks)
        if fill:
            return Outcome(hole, fill.status, fill, seconds=seconds, checks=checks)
        reason = why_open(self.expander, self.clock, self.settings, self._strategy.clients.values())
        return Outcome(hole, "open", reason=reason, seconds=seconds, checks=checks)
