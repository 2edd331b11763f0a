"""Fills the chosen holes of many files, one hole after another."""

import math
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Protocol

from proofgrove.engine import events
from proofgrove.engine.document import Document, Hole, may_have_holes
from proofgrove.engine.edit.disk import read_source, require_writable
from proofgrove.engine.edit.source import Source
from proofgrove.engine.gate import Fill
from proofgrove.engine.lean.project import FileSetup
from proofgrove.engine.outcome import Outcome
from proofgrove.engine.prover import Prover
from proofgrove.engine.tasks import survive_one_interrupt
from proofgrove.engine.workspace import Workspace
from proofgrove.engine.writer import Written, write_fills


@dataclass(frozen=True)
class Request:
    hole: int | None = None
    line: int | None = None
    declaration: str | None = None
    write: bool = False
    conditional: bool = False
    """Whether conditional fills are written too."""
    skeleton: bool = False
    """Whether an open hole gets its best partial proof."""
    total_seconds: float = math.inf

    def selects(self, hole: Hole, line: int) -> bool:
        name = self.declaration
        return (
            self.hole in (None, hole.number)
            and self.line in (None, line)
            and (name is None or f".{hole.declaration}".endswith(f".{name}"))
        )

    @property
    def is_selective(self) -> bool:
        return (self.hole, self.line, self.declaration) != (None, None, None)


@dataclass
class Entry:
    line: int
    """In the file as it was read."""
    outcome: Outcome
    written: bool = False


@dataclass
class FileReport:
    path: Path
    before: Source
    after: Source
    """With the fills that were written, or would be."""
    entries: list[Entry] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    """Messages about the sorries that an error hides from Lean."""


class Observer(Protocol):
    def heard(self, event: events.AnyEvent) -> None: ...

    def hole_ended(self, path: Path, entry: Entry) -> None:
        """A write may yet be refused, which changes the entry."""

    def file_ended(self, report: FileReport) -> None: ...


Store = Callable[[Document, Sequence[Fill]], Awaitable[Written]]


def files_to_fill(paths: Sequence[Path], request: Request) -> list[Path]:
    files = [path for path in paths if may_have_holes(read_source(path))]
    for path in files if request.write else ():
        require_writable(path)
    return files


async def set_up_all(workspace: Workspace, paths: Sequence[Path]) -> dict[Path, FileSetup]:
    """A write makes a file's importers stale, so every set-up is settled before the first."""
    return {path: await workspace.set_up(path) for path in paths}


class Filler:
    def __init__(
        self, workspace: Workspace, prover: Prover, request: Request, observer: Observer
    ) -> None:
        self._workspace = workspace
        self._prover = prover
        self._request = request
        self._observer = observer
        self._deadline = time.monotonic() + request.total_seconds

    async def fill_files(self, paths: Sequence[Path]) -> list[FileReport]:
        setups = await set_up_all(self._workspace, paths) if len(paths) > 1 else {}
        return [await self.fill_file(path, read_source(path), setups.get(path)) for path in paths]

    async def fill_file(
        self, path: Path, source: Source, setup: FileSetup | None, store: Store = write_fills
    ) -> FileReport:
        """If cancelled, it still reports, and writes, what the file has gained."""
        report = FileReport(path, source, source)
        kept: dict[Fill, Entry] = {}
        async with await self._workspace.open(path.resolve(), source, setup) as document:
            try:
                await self._search(document, report, kept)
                if not (self._request.is_selective and report.entries):
                    report.unread = await document.unread_sorries()
            finally:
                try:
                    if kept and self._request.write:
                        await survive_one_interrupt(self._write(document, report, kept, store))
                finally:
                    self._observer.file_ended(report)
        return report

    async def _search(
        self, document: Document, report: FileReport, kept: dict[Fill, Entry]
    ) -> None:
        request, added_lines = self._request, 0
        async for hole in document.walk():
            line = hole.start.line - added_lines
            if request.selects(hole, line):
                entry = Entry(line, await self._prove(document, hole))
                report.entries.append(entry)
                fill = entry.outcome.fill or (entry.outcome.skeleton if request.skeleton else None)
                if fill and (request.conditional or not fill.depends_on):
                    kept[fill] = entry
                    document.source = report.after = fill.filled
                    added_lines += fill.edit.text.count("\n")
                self._observer.hole_ended(report.path, entry)
            if hole.number == request.hole or line > (request.line or math.inf):
                return

    async def _prove(self, document: Document, hole: Hole) -> Outcome:
        seconds = min(self._prover.timeout, self._deadline - time.monotonic())
        if seconds <= 0 and not hole.skip_reason:
            return Outcome(hole, "open", reason="--total-time has run out")
        return await self._prover.prove(document, hole, self._observer.heard, seconds)

    async def _write(
        self, document: Document, report: FileReport, kept: dict[Fill, Entry], store: Store
    ) -> None:
        self._workspace.host.status(f"Checking {document.path.name} with plain Lean before writing")
        written = await store(document, list(kept))
        report.before, report.after = written.before, written.after
        for fill, entry in kept.items():
            entry.written = fill in written.fills
            if not entry.written:
                reason = written.refused[fill]
                entry.outcome = replace(entry.outcome, status="open", fill=None, reason=reason)
