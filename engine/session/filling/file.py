"""The work on one file: passes over its holes, and then one write."""

import asyncio
import contextlib
import math
import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.lean.hole import Hole
from proofgrove.engine.lean.project import FileSetup
from proofgrove.engine.proof.gate import Fill
from proofgrove.engine.runtime.failures import explained
from proofgrove.engine.session.document import Document
from proofgrove.engine.session.filling.budget import Budget, estimated_shares
from proofgrove.engine.session.filling.hole import HoleFill
from proofgrove.engine.session.filling.report import Entry, FileReport, Observer, unreached
from proofgrove.engine.session.filling.request import Request
from proofgrove.engine.session.filling.unread import unread_between, unread_in_file
from proofgrove.engine.session.workspace import Workspace
from proofgrove.engine.session.writer import Written, refit, write_fills
from proofgrove.engine.source.disk import read_source
from proofgrove.engine.source.text import Source


@dataclass(frozen=True)
class FillContext:
    """What the files of one run share."""

    workspace: Workspace
    request: Request
    observer: Observer
    budget: Budget
    read: Callable[[Path], Source] = read_source
    store: Callable[[Document, Sequence[Fill]], Awaitable[Written]] = write_fills

    @contextlib.contextmanager
    def reporting_errors(self, report: FileReport) -> Iterator[None]:
        """An error costs only the block that it is raised in."""
        try:
            yield
        except BrokenPipeError:
            raise  # Nobody reads the results any more.
        except Exception as error:
            report.errors.append(explained(error))
            self.observer.failed(report.path, report.errors[-1])


class FileFill:
    """Each kept fill is for the text that those kept before it gave, wherever they stand."""

    def __init__(
        self, context: FillContext, report: FileReport, setup: FileSetup | None = None
    ) -> None:
        self.report = report
        self.setup = setup
        self.document: Document | None = None
        self.is_first = False
        """Whether the files before it have ended, so that its holes can be reported."""
        self.is_read = bool(report.errors)
        """Whether no more holes are to be found."""
        self._is_read_through = False
        self._context = context
        self._holes: list[HoleFill] = []
        self._kept: dict[Fill, Entry] = {}
        self._commands: dict[int, int] = {}
        """The start of each command with a chosen hole, by its end, in the text as it was read."""
        self._announced = 0
        self._found = 0
        self._found_up_to = 0
        """An offset in the text as it was read."""

    @property
    def shares(self) -> int:
        waiting = sum(not item.is_final for item in self._holes)
        if self.is_read or not self._context.budget.is_limited:
            return waiting
        return waiting + estimated_shares(self.report.before, self._found_up_to)

    @property
    def is_done(self) -> bool:
        return self.is_read and all(item.is_final for item in self._holes)

    async def run_pass(self, other_shares: int) -> None:
        """Gives a turn to each hole that is due one, and then finds the holes that are left."""
        is_over, is_new = True, self.document is None
        with self._context.reporting_errors(self.report):
            try:
                document = await self._open()
                await self._revisit(document, other_shares)
                if not self.is_read:
                    await self._walk(document, other_shares, is_patient=not is_new)
            except (ProofgroveError, TimeoutError) as error:
                deadline = (self.document or self._context.budget).deadline
                if time.monotonic() < min(deadline, self._context.budget.deadline):
                    raise
                if isinstance(error, ProofgroveError):
                    self.report.unreached = f"{self.report.path}: {error.cause}"
            is_over = False
        if is_over:
            self.is_read, self.report.unreached = True, ""
            await self._settle_all()

    async def finish(self) -> None:
        """Reports, and writes, what the file has gained, however far it got."""
        report, self.is_first = self.report, True
        report.wants_time = not self.is_read or any(item.is_due for item in self._holes)
        if self.is_read:
            report.unreached = ""
        elif not report.unreached:
            report.unreached = unreached(report.path)
        await self._settle_all()
        try:
            self._announce()
        finally:
            try:
                if self.document and self._kept and self._context.request.write:
                    with self._context.reporting_errors(report):
                        await self._write(self.document)
            finally:
                self._context.observer.file_ended(report)
        await self.close()

    async def close(self) -> None:
        if self.document:
            await self.document.worker.close()

    async def _open(self) -> Document:
        workspace, budget, report = self._context.workspace, self._context.budget, self.report
        if self.document is None and budget.is_limited:
            # A first use that was cut off each time would never get Lean or the worker.
            start = time.monotonic()
            await workspace.worker_program(await workspace.toolchain(report.path))
            budget.deadline += time.monotonic() - start
        async with asyncio.timeout(budget.timeout):
            if self.document is None:
                report.before = report.after = self._context.read(report.path)
                path = report.path.resolve()
                self.document = await workspace.open(path, report.before, self.setup)
            self.document.deadline = budget.deadline
            if budget.is_limited:
                await self.document.worker.preload()
        return self.document

    async def _walk(self, document: Document, other_shares: int, *, is_patient: bool) -> None:
        """Unless `is_patient`, it gives way at a slow command, and goes on in a later pass."""
        request, report, known = self._context.request, self.report, self._found_up_to

        def renew_deadline() -> None:
            waiting = other_shares + sum(item.is_due for item in self._holes)
            document.deadline = self._context.budget.reading_deadline(0 if is_patient else waiting)

        renew_deadline()
        async for hole in document.walk():
            # Every fill stands above a hole that is new, so the text below it is as it was read.
            growth = len(hole.source.text) - len(report.before.text)
            offset = hole.source.offset(hole.start) - growth
            if offset < known:
                continue
            self._found += 1
            self._found_up_to = hole.source.offset(hole.report.stop) - growth
            hole, line = replace(hole, number=self._found), report.before.place(offset).line
            if request.selects(hole, line):
                start = hole.source.offset(hole.report.command_start) - growth
                stop = hole.source.offset(hole.report.command_stop) - growth
                self._commands.setdefault(stop, start)
                await self._first_turn(document, hole, line, other_shares + self.shares)
            if hole.number == request.hole or line > (request.line or math.inf):
                break
            renew_deadline()
        await self._find_unread(document)
        self.is_read = True

    async def _find_unread(self, document: Document) -> None:
        """Those that the request chooses. If it has chosen no hole, any may be the one meant."""
        request, report = self._context.request, self.report
        if not (request.is_selective and report.entries):
            report.unread = await unread_in_file(document, report.before)
            self._is_read_through = True
        elif request.hole is None and request.line is None:
            report.unread = [
                message
                for stop, start in self._commands.items()
                for message in await unread_between(document, report.before, start, stop)
            ]

    async def _first_turn(
        self, document: Document, hole: Hole, line: int, other_shares: int
    ) -> None:
        item = HoleFill(hole, line)
        try:
            await self._search(document, item, hole, other_shares)
        except BaseException:
            if item.offer:
                self._add(item)
            raise
        self._add(item)
        await self._settle_ready()

    def _add(self, item: HoleFill) -> None:
        self._holes.append(item)
        self.report.entries.append(item.entry)

    async def _revisit(self, document: Document, other_shares: int) -> None:
        for index, item in enumerate(self._holes):
            if item.is_due and self._context.budget.allows_more_turns:
                if hole := await document.hole_at(item.offset):
                    below = sum(not other.is_final for other in self._holes[index + 1 :])
                    await self._search(document, item, hole, other_shares + below)
                else:
                    item.is_due = False
            if not item.is_final:
                await self._settle_ready()

    async def _search(self, document: Document, item: HoleFill, hole: Hole, shares: int) -> None:
        context, report = self._context, self.report
        if not (item.is_due and (seconds := context.budget.turn_seconds(shares))):
            return
        context.observer.search_began(report.path, item.entry)
        errors, start = len(report.errors), time.monotonic()
        with context.reporting_errors(report):
            await item.take(document, hole, seconds, context.observer.heard)
        context.budget.search_seconds -= time.monotonic() - start
        if report.errors[errors:] and not item.entry.outcome.fill:
            item.entry.outcome = replace(item.entry.outcome, reason=report.errors[-1].cause)

    async def _settle_ready(self) -> None:
        """What rests on unproved lemmas waits for the holes above, which may be those lemmas."""
        is_above_final = True
        for item in self._holes[self._announced :]:
            is_ready = is_above_final or not item.entry.outcome.depends_on
            if is_ready and not (item.is_final or item.is_due):
                await self._settle(item)
            is_above_final &= item.is_final
        self._announce()

    async def _settle_all(self) -> None:
        if self.document:
            self.document.deadline = math.inf
        for item in self._holes:
            if not item.is_final:
                with self._context.reporting_errors(self.report):
                    await self._settle(item)
                item.end()

    async def _settle(self, item: HoleFill) -> None:
        """Ends the hole's turns, and puts its fill into the working text if that is asked for."""
        document, offer, wants = self.document, item.offer, self._context.request.wants
        may_improve = item.has_new_fill_above and item.entry.outcome.depends_on
        if document and offer and (wants(offer) or may_improve):
            is_current = offer.hole.source == document.source
            hole = None if is_current else await document.hole_at(item.offset)
            fitted = await refit(document, offer, document.settings.check_seconds, hole)
            if isinstance(fitted, Fill):
                item.revise(fitted)
                if wants(fitted):
                    self._keep(document, fitted, item.entry)
            elif wants(offer):
                _refuse(item.entry, f"not written: {fitted.message}")
        item.end()

    def _keep(self, document: Document, fill: Fill, entry: Entry) -> None:
        self._kept[fill] = entry
        document.source = self.report.after = fill.filled
        for item in self._holes:
            if item.offset >= fill.edit.stop:
                item.offset += fill.edit.growth
                item.has_new_fill_above = True

    def _announce(self) -> None:
        while self.is_first and self._announced < len(self._holes):
            item = self._holes[self._announced]
            if not item.is_final:
                return
            self._announced += 1
            self._context.observer.hole_ended(self.report.path, item.entry)

    async def _write(self, document: Document) -> None:
        document.workspace.host.status(
            f"Checking {document.path.name} with plain Lean before writing"
        )
        seconds = None if self._is_read_through else self._context.budget.check_seconds
        try:
            async with asyncio.timeout(seconds):
                written = await self._context.store(document, list(self._kept))
        except TimeoutError:
            raise ProofgroveError(
                f"Lean did not get through {self.report.path} in time, so nothing was written.",
                "Mend the slow command, or raise --total-time.",
            ) from None
        self.report.before, self.report.after = written.before, written.after
        for fill, entry in self._kept.items():
            entry.written = fill in written.fills
            if not entry.written:
                _refuse(entry, written.refused[fill])


def _refuse(entry: Entry, reason: str) -> None:
    entry.outcome = replace(entry.outcome, status="open", fill=None, reason=reason)
