"""Runs each method on each problem, and has plain `lean` confirm every proof."""

import contextlib
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import msgspec

from proofgrove.engine import events, gate
from proofgrove.engine.bench.problems import Problem, Unit
from proofgrove.engine.document import Document, Hole, Workspace
from proofgrove.engine.edit.layout import hang
from proofgrove.engine.lean.plain import plain_errors
from proofgrove.engine.lean.project import FileSetup
from proofgrove.engine.lean.state import Limits
from proofgrove.engine.prover import Prover
from proofgrove.engine.suggestions import spell_out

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


class Runner:
    def __init__(self, workspace: Workspace, project: Path | None, seconds: float) -> None:
        self._workspace = workspace
        self._project = project
        self._seconds = seconds
        self._provers: dict[str, Prover] = {}
        self._shared: Document | None = None
        self._stack = contextlib.AsyncExitStack()

    async def aclose(self) -> None:
        await self._stack.aclose()

    async def run(self, unit: Unit, methods: Sequence[str]) -> list[Record]:
        async with contextlib.AsyncExitStack() as stack:
            document = await self._open(unit, stack)
            records: dict[str, dict[Problem, Record]] = {method: {} for method in methods}
            for problem in unit.problems:
                document.source = unit.masked(problem)
                hole = await self._pose(document)
                for method in methods:
                    self._workspace.host.status(f"{method}: {problem.name}")
                    record = records[method][problem] = Record(problem.name, method, UNSTATED)
                    if hole:
                        await self._attempt(document, hole, record)
        for by_problem in records.values():
            proved = {problem: r for problem, r in by_problem.items() if not r.failure}
            await self._confirm(document.worker.setup, unit, proved)
        return [record for by_problem in records.values() for record in by_problem.values()]

    async def _open(self, unit: Unit, stack: contextlib.AsyncExitStack) -> Document:
        """The units of a published set share a worker for as long as they share their imports."""
        source, header = unit.masked(unit.problems[0]), unit.text[: unit.header]
        if unit.path:
            return await stack.enter_async_context(await self._workspace.open(unit.path, source))
        if self._shared is None or not self._shared.source.text.startswith(header):
            if self._shared:
                await self._shared.worker.close()
            path = Path(self._stack.enter_context(tempfile.TemporaryDirectory()), "Problem.lean")
            path.write_text(header, "utf-8")
            setup = await self._workspace.set_up(path, self._project)
            document = await self._workspace.open(path, source, setup)
            self._shared = await self._stack.enter_async_context(document)
        return self._shared

    async def _pose(self, document: Document) -> Hole | None:
        holes = await document.holes()
        is_masked = holes and holes[-1].start.line == document.source.end.line - 1
        if not is_masked or holes[-1].skip_reason or await document.errors(holes[-1]):
            return None
        return holes[-1]

    async def _attempt(self, document: Document, hole: Hole, record: Record) -> None:
        if record.method == "stock":
            return await _try_stock(document, hole, record)
        if record.method not in self._provers:
            settings = self._workspace.settings.but(
                search=record.method, remember=False, trace=False
            )
            self._provers[record.method] = await self._stack.enter_async_context(Prover(settings))
        errors: Counter[str] = Counter()

        def count(event: events.AnyEvent) -> None:
            if isinstance(event, events.Checked) and event.error_class:
                errors[event.error_class] += 1
            elif isinstance(event, events.ProofFound):
                record.seconds = event.time

        outcome = await self._provers[record.method].prove(document, hole, count, self._seconds)
        record.checks, record.errors = outcome.checks, dict(errors)
        if outcome.fill and outcome.status == "proved":
            record.failure, record.proof = "", outcome.fill.edit.text
        else:
            is_late = outcome.status == "open" and outcome.seconds >= self._seconds
            record.failure = "out of time" if is_late else outcome.status.replace("open", "gave up")
            record.seconds = outcome.seconds
        return None

    async def _confirm(self, setup: FileSetup, unit: Unit, proved: dict[Problem, Record]) -> None:
        """All proofs in one run of `lean`. Only if it objects is each checked by itself."""
        self._workspace.host.status(f"Confirming with plain Lean: {setup.path.name}")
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
