"""Fills a project's files on a cluster. The nodes search and check, and this machine writes."""

import contextlib
import math
import socket
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from proofgrove.engine.cluster.context import NodeContext
from proofgrove.engine.cluster.dispatcher import Dispatcher
from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.lean.project import FileSetup
from proofgrove.engine.proof.outcome import Outcome
from proofgrove.engine.runtime.tasks import move_on_after
from proofgrove.engine.session.filling.budget import Budget, estimated_shares
from proofgrove.engine.session.filling.file import FileFill, FillContext
from proofgrove.engine.session.filling.filler import Filler, set_up_all
from proofgrove.engine.session.filling.report import FileReport, Observer, unreached
from proofgrove.engine.session.filling.request import Request
from proofgrove.engine.session.writer import ROUNDS, confirm_fills, keeps_changing
from proofgrove.engine.settings import Settings
from proofgrove.engine.source.disk import replace_source
from proofgrove.engine.source.text import Source


def _detached(outcome: Outcome) -> Outcome:
    """Without its state, which belongs to a worker on the node."""
    hole = replace(outcome.hole, state=None)
    fill, skeleton = (f and replace(f, hole=hole) for f in (outcome.fill, outcome.skeleton))
    return replace(outcome, hole=hole, fill=fill, skeleton=skeleton)


@dataclass(frozen=True)
class _FillTask:
    path: Path
    source: Source
    setup: FileSetup
    settings: Settings
    request: Request
    deadline: float
    """By the wall clock, which machines share."""
    search_seconds: float

    @property
    def file(self) -> str:
        return str(self.setup.path)

    async def run(self, node: NodeContext) -> FileReport:
        threads = self.settings.threads or node.cores
        context = FillContext(
            node.workspace.under(self.settings.but(threads=threads)),
            self.request,
            Observer(),
            Budget(self.deadline - time.time(), self.search_seconds),
            read=lambda _: self.source,
            store=lambda document, fills: confirm_fills(document, self.source, fills),
        )
        report = FileReport(self.path, self.source, self.source)
        with context.reporting_errors(report):
            toolchain = await context.workspace.toolchain(self.setup.path)
            setup = replace(self.setup, toolchain=toolchain)
            await Filler(context, [FileFill(context, report, setup)]).fill()
        for entry in report.entries:
            entry.outcome = _detached(entry.outcome)
        host = socket.gethostname()
        report.errors = [ProofgroveError(f"On {host}: {e.cause}", e.cure) for e in report.errors]
        return report


def _gain(report: FileReport) -> tuple[int, int, int]:
    outcomes = [entry.outcome for entry in report.entries]
    proved = sum(outcome.status == "proved" for outcome in outcomes)
    return proved, sum(outcome.status != "open" for outcome in outcomes), len(outcomes)


class _FileQueue:
    """Sends a file again if it was saved meanwhile, or if more of the total time is left for it."""

    def __init__(self, dispatcher: Dispatcher, context: FillContext) -> None:
        self.ended: list[FileReport] = []
        self._dispatcher = dispatcher
        self._context = context
        self._waiting: dict[Path, FileFill] = {}
        self._held: dict[Path, FileReport] = {}
        """The best result so far of each file that wants more time."""
        self._granted: dict[Path, float] = {}
        self._saves: dict[Path, int] = {}

    async def fill(self, files: Sequence[FileFill]) -> None:
        async with move_on_after(self._context.budget.timeout):
            await set_up_all(self._context, files)
        for file in files:
            if file.setup:
                self._waiting[file.report.path] = file
            else:
                file.report.unreached = "" if file.report.errors else unreached(file.report.path)
                self._end(file.report)
        try:
            while tasks := self._tasks():
                async with contextlib.aclosing(
                    self._dispatcher.run(tasks, searching=True)
                ) as results:
                    async for report in results:
                        self._receive(report)
        finally:
            for report in list(self._held.values()):
                self._commit(report, may_resend=False)

    def _tasks(self) -> list[_FillTask]:
        context, sources = self._context, {}
        for path, file in list(self._waiting.items()):
            with context.reporting_errors(file.report):
                sources[path] = context.read(path)
            if path not in sources:
                self._end(file.report)
        shares = {path: estimated_shares(source) or 1 for path, source in sources.items()}
        total, size, tasks = sum(shares.values()), self._dispatcher.size, []
        for path, source in sources.items():
            # Where files wait for a node, half of the time is kept for loading and checking them.
            part = min(size * shares[path] / total, 1) / 2 if len(sources) > size else 1
            seconds = part * context.budget.remaining if context.budget.is_limited else math.inf
            if path in self._held and seconds <= self._granted[path]:
                continue
            self._granted[path], setup = seconds, self._waiting[path].setup
            assert setup
            settings = context.workspace.settings_for(path)
            deadline = time.time() + context.budget.remaining
            tasks.append(
                _FillTask(path, source, setup, settings, context.request, deadline, seconds)
            )
        return tasks

    def _receive(self, report: FileReport) -> None:
        held = self._held.pop(report.path, None)
        if held and held.before == report.before and _gain(held) > _gain(report):
            report = held
        if report.wants_time and self._context.budget.allows_more_turns:
            self._held[report.path] = report
        else:
            self._commit(report, may_resend=True)

    def _commit(self, report: FileReport, *, may_resend: bool) -> None:
        context, path, errors = self._context, report.path, list(report.errors)
        is_stored = not any(entry.written for entry in report.entries)
        with context.reporting_errors(report):
            is_stored = is_stored or replace_source(path, report.before, report.after)
            if not is_stored:
                self._saves[path] = self._saves.get(path, 0) + 1
                if may_resend and self._saves[path] < ROUNDS:
                    return
                raise keeps_changing(path)
        for error in errors:
            context.observer.failed(path, error)
        for entry in report.entries:
            entry.written &= is_stored
            context.observer.hole_ended(path, entry)
        self._end(report)

    def _end(self, report: FileReport) -> None:
        self._waiting.pop(report.path, None)
        self._held.pop(report.path, None)
        self.ended.append(report)
        self._context.observer.file_ended(report)


async def fill_on(
    dispatcher: Dispatcher, context: FillContext, files: Sequence[FileFill]
) -> list[FileReport]:
    queue = _FileQueue(dispatcher, context)
    await queue.fill(files)
    return queue.ended
