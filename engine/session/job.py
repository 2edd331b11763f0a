"""The work on one hole, from its goal to its outcome, and the ways to steer it."""

import asyncio
import contextlib
from dataclasses import replace

from proofgrove.engine import events
from proofgrove.engine.builtin.refuter import Refutation, refute
from proofgrove.engine.lean.hole import Hole
from proofgrove.engine.lean.protocol import Fault
from proofgrove.engine.model.pool import ModelPool, main_choice, timeout_of
from proofgrove.engine.model.redaction import Redactor
from proofgrove.engine.proof import gate
from proofgrove.engine.proof.amending import judge_amended
from proofgrove.engine.proof.outcome import Outcome
from proofgrove.engine.proof.remembered import recall, remember
from proofgrove.engine.proof.tidy import Tidier, close_arms, wrap
from proofgrove.engine.recording.trace import TraceWriter
from proofgrove.engine.runtime.clock import Clock
from proofgrove.engine.runtime.failures import surviving
from proofgrove.engine.runtime.notifier import Notifier
from proofgrove.engine.runtime.tasks import race, task_group
from proofgrove.engine.search.expander import Expander
from proofgrove.engine.search.move import Attempt, Move
from proofgrove.engine.search.skeleton import skeleton_of
from proofgrove.engine.search.stepper import Stepper
from proofgrove.engine.session.document import Document
from proofgrove.engine.session.strategies import Strategy
from proofgrove.engine.settings import Settings
from proofgrove.engine.source.layout import clean

_HEAD_START = 0.5
"""Seconds that the search has to itself before the goal's negation is tried too."""
_OUTRIGHT_SHARE = 0.2
"""The share of the timeout spent on an outright proof once a conditional one is known."""
_OUTRIGHT_SECONDS = 10.0
_OBJECTION_SECONDS = 5.0
"""For finding other proofs, once a sound one has broken the text around the hole."""
_TIDY_SECONDS = 4.0
_AFTERWORD_SECONDS = 0.8
"""For a last check after the time has run out."""


class Job:
    """A job that ended without settling its hole can be run again, and goes on with its tree."""

    def __init__(
        self,
        document: Document,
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
        self._worker = document.worker
        self._listener = listener
        self._redactor = Redactor()
        self._refutation: Refutation | None = None
        self._reconfigured = Notifier()
        self._began = 0.0
        source, first = hole.source, hole.report.command_start.line
        lines = map(source.line, range(first, hole.report.command_stop.line + 1))
        where = str(document.path), hole.number, hole.start.line, hole.start.column
        self._emit(
            events.SearchStarted(*where, hole.declaration, hole.goals, "".join(lines), first)
        )
        self.expander = Expander(
            self._worker, hole, self._judge, self._emit, self.stepper, repairs=settings.repair
        )
        self._strategy = Strategy(self.expander, pool)

    @property
    def is_settled(self) -> bool:
        return bool(self._refutation or self.expander.collector.best)

    @property
    def accepted(self) -> Outcome | None:
        """The best proof that the gate has accepted so far. It outlives a stopped search."""
        return self._outcome() if self.expander.collector.best else None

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
                outcome = replace(outcome, skeleton=await self._skeleton())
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
        self._redactor.add_settings(settings)
        self.clock.limit = self._began + timeout_of(settings)
        self._emit(events.SearchSet(settings.search, self.clock.limit))
        self._reconfigured.notify()

    async def try_at(self, node: int, tactic: str) -> Attempt:
        """The user's own step. The search goes on from wherever it leads."""
        move = Move(clean(tactic), "you", 1.0, self.settings.check_seconds, is_draft=True)
        [attempt] = await self.expander.attempt(self.expander.forest.nodes[node], [move])
        return attempt

    async def _seek(self) -> None:
        collector, remembers = self.expander.collector, self.settings.remember
        remembered = recall(self.hole) if remembers else None
        if remembered and await collector.submit(remembered) and collector.is_done:
            return
        await race(self._exhaust(), self._await_proof(), self._heed_gate(), self.clock.run_out())
        if not self.is_settled:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(self.clock.remaining + _AFTERWORD_SECONDS):
                    await collector.catch_up()
        if collector.best and not self._refutation:
            collector.best = await self._tidied(collector.best)
            if remembers:
                remember(self.hole, collector.best.script)

    def _emit(self, event: events.AnyEvent) -> None:
        event.time = self.clock.elapsed
        if isinstance(event, events.ProofFound) and self.settings.remember:
            remember(self.hole, event.script)
        event = self._redactor.event(event)
        if self.trace:
            self.trace.add(event)
        if self._listener:
            self._listener(event)

    async def _judge(self, script: str) -> gate.Fill | Fault:
        return await judge_amended(self._worker, self.hole, script, self.clock.limit)

    async def _tidied(self, fill: gate.Fill) -> gate.Fill:
        """The fill stays as it is unless the gate accepts a tidier one that rests on no more."""
        worker, state = self._worker, self.expander.root.state
        tidier = Tidier(worker, state, fill.script, frozenset(fill.depends_on))
        seconds = min(self.clock.remaining + 1, _TIDY_SECONDS)
        with surviving("Tidying", self._emit):
            await tidier.run(seconds, prefers_rfl=self.hole.report.mode == "term")
        script = wrap(tidier.script, self.hole.spot.margin)
        if script != fill.script:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(self.clock.remaining + _AFTERWORD_SECONDS):
                    verdict = await self._judge(script)
                if isinstance(verdict, gate.Fill) and {*verdict.depends_on} <= {*fill.depends_on}:
                    return verdict
        return fill

    async def _skeleton(self) -> gate.Fill | None:
        script = skeleton_of(self.expander.subgoals, self.expander.root.goals)
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_AFTERWORD_SECONDS):
                if script:
                    script = wrap(close_arms(script), self.hole.spot.margin)
                    verdict = await gate.judge(self._worker, self.hole, script, 60, skeleton=True)
                    return verdict if isinstance(verdict, gate.Fill) else None
        return None

    async def _exhaust(self) -> None:
        await self.expander.collector.catch_up()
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
        await self.clock.reach(_HEAD_START)
        with surviving("The search for a counterexample", self._emit):
            self._refutation = await refute(self._worker, self.expander.root.state)
        if self._refutation:
            self.clock.limit = 0

    async def _heed_gate(self) -> None:
        """Steers the search by the gate's objections. Returns once no proof can meet them."""
        expander, clock, is_confined = self.expander, self.clock, False
        objections = expander.collector.objections
        while not objections.is_final:
            await objections.raised.wait()
            objections.raised.clear()
            if objections.latest and objections.latest.kind == "context":
                clock.limit = min(clock.limit, clock.elapsed + _OBJECTION_SECONDS)
            if objections.spare_variables and not is_confined:
                is_confined = True
                move = Move(f"clear {' '.join(objections.spare_variables)}", "gate", 1.0)
                [attempt] = await expander.attempt(expander.root, [move])
                if attempt.reached:
                    expander.focus_on(attempt.reached)
                    if await refute(self._worker, attempt.reached.state):
                        return

    async def _await_proof(self) -> None:
        collector, clock = self.expander.collector, self.clock
        extension = min(_OUTRIGHT_SHARE * clock.remaining, _OUTRIGHT_SECONDS)
        while not collector.is_done:
            await collector.accepted.wait()
            collector.accepted.clear()
            clock.limit = min(clock.limit, clock.elapsed + extension)

    def _outcome(self) -> Outcome:
        hole, fill = self.hole, self.expander.collector.best
        seconds, checks = self.clock.elapsed, self.expander.checks
        if self._refutation:
            reason = str(self._refutation)
            return Outcome(hole, "refuted", reason=reason, seconds=seconds, checks=checks)
        if fill:
            return Outcome(hole, fill.status, fill, seconds=seconds, checks=checks)
        return Outcome(hole, "open", reason=self._limit_reached(), seconds=seconds, checks=checks)

    def _limit_reached(self) -> str:
        if objection := self.expander.collector.objections.latest:
            return f"the gate turned down each proof that was found: {objection.message}"
        lines = self._strategy.lines.values()
        if troubles := [line.trouble for line in lines if line.trouble]:
            return troubles[0]
        if self.clock.remaining:
            spent = self.settings.generations or (lines and self.settings.search == "veritas")
            return (
                "the budget is spent; --generations raises it"
                if spent
                else "nothing is left to try"
            )
        late = f"no proof within {self.clock.limit:.3g} s, which --timeout raises"
        if main_choice(self.settings) and not any(line.answered for line in lines):
            return f"{late}; the model gave no reply in that time"
        return late
