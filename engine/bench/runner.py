"""Runs each method on each problem, and has plain `lean` confirm every proof."""

import contextlib
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from proofgrove.engine import events
from proofgrove.engine.bench.confirmation import rejected
from proofgrove.engine.cluster.context import NodeContext, pose
from proofgrove.engine.lean.hole import Hole
from proofgrove.engine.lean.results import Limits
from proofgrove.engine.lean.suggestions import spell_out
from proofgrove.engine.lean.watchdog import SlowCommand
from proofgrove.engine.model.pool import timeout_of
from proofgrove.engine.problems.sets import Problem, Unit
from proofgrove.engine.proof import gate
from proofgrove.engine.session.document import Document
from proofgrove.engine.settings import Settings
from proofgrove.engine.source.layout import hang
from proofgrove.engine.source.text import Edit

METHODS = ("stock", "sample", "veritas", "rmaxts", "auto")
STOCK = (
    *("rfl", "trivial", "decide", "omega", "simp", "simp_all", "ring", "norm_num", "linarith"),
    *("grind", "aesop", "nlinarith", "exact?", "try?"),
)
UNSTATED = "does not elaborate"
CONDITIONAL = "conditional"
REFUTED = "refuted"
_STOCK_SECONDS = 10


class Record(msgspec.Struct, omit_defaults=True):
    problem: str
    method: str
    failure: str = ""
    """Empty if it was proved outright."""
    proof: str = ""
    seconds: float = 0.0
    checks: int = 0
    errors: dict[str, int] = {}
    """How many candidates met each class of error."""
    depends_on: tuple[str, ...] = ()
    """What a conditional proof rests on."""
    counterexample: str = ""


@dataclass(frozen=True)
class BenchTask:
    """Each method on each problem of a unit."""

    unit: Unit
    methods: Sequence[str]
    settings: Settings

    @property
    def file(self) -> str | None:
        return self.unit.path

    async def run(self, node: NodeContext) -> list[Record]:
        unit, host = self.unit, node.workspace.host
        records: dict[str, dict[Problem, Record]] = {method: {} for method in self.methods}
        edits: dict[str, dict[Problem, Edit]] = {method: {} for method in self.methods}
        async with node.opened(unit) as document:
            for problem in unit.problems:
                try:
                    hole = await pose(document, unit, problem)
                except SlowCommand as slow:
                    host.notice(f"Left out {problem.name}: {slow.cause}")
                    hole = None
                for method in self.methods:
                    host.status(f"{method}: {problem.name}")
                    record = records[method][problem] = Record(problem.name, method, UNSTATED)
                    if hole and (edit := await self._attempt(document, problem, hole, record)):
                        record.proof, edits[method][problem] = edit.text, edit
        host.status(f"Confirming with plain Lean: {document.path.name}")
        for method in self.methods:
            for problem in await rejected(document.worker.setup, unit, edits[method]):
                records[method][problem].failure = "rejected by plain lean"
        return [record for by_problem in records.values() for record in by_problem.values()]

    async def _attempt(
        self, document: Document, problem: Problem, hole: Hole, record: Record
    ) -> Edit | None:
        """Completes the record, and gives the edit that writes the proof if there is one."""
        if record.method == "stock":
            return await _try_stock(document, problem, hole, record)
        settings = self.settings.but(search=record.method, remember=False, trace=False)
        return await _search(document, hole, settings, record)


def _note(fill: gate.Fill, record: Record) -> Edit:
    record.failure, record.depends_on = CONDITIONAL if fill.depends_on else "", fill.depends_on
    return fill.edit


async def _search(
    document: Document, hole: Hole, settings: Settings, record: Record
) -> Edit | None:
    errors: Counter[str] = Counter()

    def count(event: events.AnyEvent) -> None:
        if isinstance(event, events.Checked) and event.error_class:
            errors[event.error_class] += 1
        elif isinstance(event, events.ProofFound):
            record.seconds = event.time

    outcome = await document.search(hole, count, settings).run()
    record.checks, record.errors = outcome.checks, dict(errors)
    if outcome.fill:
        return _note(outcome.fill, record)
    record.seconds = outcome.seconds
    if outcome.status == "refuted":
        record.failure, record.counterexample = REFUTED, outcome.reason
    else:
        record.failure = "out of time" if outcome.seconds >= timeout_of(settings) else "gave up"
    return None


async def _try_stock(
    document: Document, problem: Problem, hole: Hole, record: Record
) -> Edit | None:
    """Where a proof is hidden, a search tactic counts even if it prints no script that works."""
    assert hole.state
    worker, limits, edit = document.worker, Limits(_STOCK_SECONDS), None
    start, record.failure = time.monotonic(), "gave up"
    async with contextlib.aclosing(worker.run(hole.state, STOCK, limits)) as results:
        async for result in results:
            record.checks += 1
            if problem.is_sorry and result.closes:
                spelled = await spell_out(worker, hole.state, result, limits)
                verdict = await gate.judge(worker, hole, spelled.candidate, _STOCK_SECONDS)
                edit = _note(verdict, record) if isinstance(verdict, gate.Fill) else edit
            elif await gate.is_outright_proof(worker, result):
                record.failure = ""
            if not record.failure:
                break
    record.seconds = time.monotonic() - start
    if problem.is_sorry or record.failure:
        return edit
    # Plain `lean` can hang on `try?`, so it is given the script where there is one.
    spelled = await spell_out(worker, hole.state, result, limits)
    first, last = map(hole.source.offset, (hole.start, hole.report.stop))
    return Edit(first, last, hang(spelled.candidate, hole.start.column))
