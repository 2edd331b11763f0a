"""Runs each method on each problem, and has plain `lean` confirm every proof."""

import contextlib
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from proofgrove.engine import events
from proofgrove.engine.cluster.context import NodeContext, pose
from proofgrove.engine.lean.hole import Hole
from proofgrove.engine.lean.plain import plain_errors
from proofgrove.engine.lean.project import FileSetup
from proofgrove.engine.lean.results import Limits
from proofgrove.engine.lean.suggestions import spell_out
from proofgrove.engine.model.pool import timeout_of
from proofgrove.engine.problems.sets import Problem, Unit
from proofgrove.engine.proof import gate
from proofgrove.engine.session.document import Document
from proofgrove.engine.settings import Settings
from proofgrove.engine.source.layout import hang

METHODS = ("stock", "sample", "veritas", "rmaxts", "auto")
STOCK = (
    *("rfl", "trivial", "decide", "omega", "simp", "simp_all", "ring", "norm_num", "linarith"),
    *("grind", "aesop", "nlinarith", "exact?", "try?"),
)
UNSTATED = "does not elaborate"
_STOCK_SECONDS = 10
_CONFIRM_SECONDS = 600


class Record(msgspec.Struct, omit_defaults=True):
    problem: str
    method: str
    failure: str = ""
    """Empty if it was proved."""
    proof: str = ""
    seconds: float = 0.0
    checks: int = 0
    errors: dict[str, int] = {}
    """How many candidates met each class of error."""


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
        async with node.opened(unit) as document:
            for problem in unit.problems:
                hole = await pose(document, unit, problem)
                for method in self.methods:
                    host.status(f"{method}: {problem.name}")
                    record = records[method][problem] = Record(problem.name, method, UNSTATED)
                    if hole and method == "stock":
                        await _try_stock(document, hole, record)
                    elif hole:
                        settings = self.settings.but(search=method, remember=False, trace=False)
                        await _search(document, hole, settings, record)
        host.status(f"Confirming with plain Lean: {document.path.name}")
        for by_problem in records.values():
            proved = {problem: r for problem, r in by_problem.items() if not r.failure}
            await _confirm(document.worker.setup, unit, proved)
        return [record for by_problem in records.values() for record in by_problem.values()]


async def _search(document: Document, hole: Hole, settings: Settings, record: Record) -> None:
    errors: Counter[str] = Counter()

    def count(event: events.AnyEvent) -> None:
        if isinstance(event, events.Checked) and event.error_class:
            errors[event.error_class] += 1
        elif isinstance(event, events.ProofFound):
            record.seconds = event.time

    outcome = await document.search(hole, count, settings).run()
    record.checks, record.errors = outcome.checks, dict(errors)
    if outcome.fill and outcome.status == "proved":
        record.failure, record.proof = "", outcome.fill.edit.text
    else:
        is_late = outcome.status == "open" and outcome.seconds >= timeout_of(settings)
        record.failure = "out of time" if is_late else outcome.status.replace("open", "gave up")
        record.seconds = outcome.seconds


async def _confirm(setup: FileSetup, unit: Unit, proved: dict[Problem, Record]) -> None:
    """All proofs in one run of `lean`. Only if it objects is each checked by itself."""
    fills = {problem: record.proof for problem, record in proved.items()}
    if not fills or not await _objects(setup, unit, fills):
        return
    for problem, record in proved.items():
        if len(fills) == 1 or await _objects(setup, unit, {problem: record.proof}):
            record.failure = "rejected by plain lean"


async def _objects(setup: FileSetup, unit: Unit, fills: dict[Problem, str]) -> bool:
    """Whether the proofs bring more errors than sorries in their places do."""
    errors = await plain_errors(setup, unit.solved(fills).text, _CONFIRM_SECONDS)
    if not errors or errors[-1].kind == "crash":
        return bool(errors)
    baseline = await plain_errors(setup, unit.solved(dict.fromkeys(fills, "sorry")).text)
    return bool(Counter(e.message for e in errors) - Counter(e.message for e in baseline))


async def _try_stock(document: Document, hole: Hole, record: Record) -> None:
    """A search tactic counts even if it prints no script that works."""
    assert hole.state
    start, record.failure = time.monotonic(), "gave up"
    results = document.worker.run(hole.state, STOCK, Limits(_STOCK_SECONDS))
    async with contextlib.aclosing(results):
        async for result in results:
            record.checks += 1
            if await gate.is_outright_proof(document.worker, result):
                record.failure, record.proof = "", result.candidate
                break
    record.seconds = time.monotonic() - start
    if not record.failure:
        # Plain `lean` can hang on `try?`, so it is given the script where there is one.
        spelled = await spell_out(document.worker, hole.state, result, Limits(_STOCK_SECONDS))
        record.proof = hang(spelled.candidate, hole.start.column)
