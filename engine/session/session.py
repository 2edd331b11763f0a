"""Open files and the searches on their holes, kept in step as the text changes.

The terminal interface and the language server each keep a session.
"""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, field
from pathlib import Path

from proofgrove.engine import events
from proofgrove.engine.lean.hole import Hole
from proofgrove.engine.lean.results import Fault
from proofgrove.engine.lean.supervisor import ImportsChanged
from proofgrove.engine.lean.worker import Worker
from proofgrove.engine.proof.outcome import Outcome
from proofgrove.engine.recording.history import History
from proofgrove.engine.runtime.failures import explained
from proofgrove.engine.runtime.notifier import Notifier
from proofgrove.engine.session.document import Document
from proofgrove.engine.session.job import Job
from proofgrove.engine.session.workspace import Workspace
from proofgrove.engine.session.writer import find_again
from proofgrove.engine.settings import Settings
from proofgrove.engine.source.outline import outline
from proofgrove.engine.source.text import Source

LIVE_WORKERS = 3
_KEPT_JOBS = 8
"""Ended searches that can still be taken up again. Each holds its states in Lean."""


@dataclass(eq=False)
class TrackedHole:
    """A hole, for as long as its goal and its context stand."""

    file: "OpenFile"
    hole: Hole
    history: History = field(default_factory=History)
    job: Job | None = None
    task: asyncio.Task[None] | None = None
    outcome: Outcome | None = None
    is_searching: bool = False
    is_gone: bool = False

    @property
    def is_busy(self) -> bool:
        return self.task is not None and not self.task.done()

    def stop(self) -> None:
        if self.task:
            self.task.cancel()


def _context(hole: Hole) -> set[str]:
    """What gives the goal its meaning. Theorems do not, and the gate judges their use anew."""
    limit = hole.source.offset(hole.report.command_start)
    above = (command for command in outline(hole.source.text) if command.start < limit)
    return {
        " ".join(command.text.split())
        for command in above
        if not command.is_theorem and command.keyword != "example"
    }


def _context_stands(old: Hole, new: Hole) -> bool:
    return _context(old) <= _context(new)


@dataclass(eq=False)
class OpenFile:
    path: Path
    document: Document | None = None
    source: Source | None = None
    """The text that the tracked holes belong to."""
    worker: Worker | None = None
    """The worker, and so the imports, that the tracked holes belong to."""
    tracked_holes: list[TrackedHole] = field(default_factory=list)
    errors: list[Fault] = field(default_factory=list)
    unread: list[str] | None = None
    """Messages about the sorries that are no holes, once the whole text has been checked."""
    error_checks: int = 0
    """How many are under way."""
    last_used: float = 0.0
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    @property
    def is_busy(self) -> bool:
        is_in_use = self.lock.locked() or self.error_checks > 0
        return is_in_use or any(tracked.is_busy for tracked in self.tracked_holes)

    def adopt(self, holes: list[Hole], *, keep: bool) -> None:
        unmatched, kept = list(holes), {}
        for tracked in self.tracked_holes:
            twin = find_again(tracked.hole, unmatched) if keep and not tracked.is_gone else None
            has_work = tracked.job or tracked.outcome
            if twin and (not has_work or _context_stands(tracked.hole, twin)):
                unmatched.remove(twin)
                kept[twin], tracked.hole = tracked, twin
                if tracked.job:
                    tracked.job.hole = twin
            else:
                tracked.is_gone = True
                tracked.stop()
        self.tracked_holes = [kept.get(hole) or TrackedHole(self, hole) for hole in holes]


class Session:
    """One search runs at a time, as each uses every core."""

    def __init__(self, workspace: Workspace, changed: Callable[[OpenFile], None]) -> None:
        self.workspace = workspace
        self.files: dict[Path, OpenFile] = {}
        """The most recently used last."""
        self.listener: Callable[[TrackedHole, events.AnyEvent], None] = lambda *_: None
        self._changed = changed
        self._search_lock = asyncio.Lock()
        self._search_changed = Notifier()
        self._with_jobs: list[TrackedHole] = []

    async def aclose(self) -> None:
        for path in list(self.files):
            await self.close(path)
        await self.workspace.aclose()

    async def close(self, path: Path) -> None:
        if file := self.files.pop(path, None):
            tasks = [tracked.task for tracked in file.tracked_holes if tracked.task]
            file.adopt([], keep=False)
            await asyncio.gather(*tasks, return_exceptions=True)
            if file.document:
                await file.document.worker.close()

    async def load(self, path: Path, source: Source) -> OpenFile:
        """Opens the file, or moves it on to another text."""
        file = self.files.setdefault(path, OpenFile(path))
        async with self.using(file):
            if file.document is None:
                file.document = await self.workspace.open(path, source)
            elif await file.document.refresh_imports():
                file.source = None
            if source != file.source or file.document.worker is not file.worker:
                file.document.source = source
                holes = await file.document.holes()
                file.source, file.errors, file.unread = source, [], None
                file.adopt(holes, keep=file.document.worker is file.worker)
                file.worker = file.document.worker
                self._changed(file)
        return file

    async def find_errors(self, file: OpenFile) -> None:
        """It takes as long as plain `lean` does, so no search or write waits for it."""
        if not (file.document and (source := file.source)):
            return
        holes = [tracked.hole for tracked in file.tracked_holes]
        file.error_checks += 1
        try:
            errors = await file.document.errors(source)
            # A write or a load may have moved the document on. A check of that text follows.
            if source != file.document.source:
                return
            unread = await file.document.unread_sorries(holes)
        except ImportsChanged:
            return
        finally:
            file.error_checks -= 1
        if source is file.source:
            file.errors, file.unread = errors, unread
            self._changed(file)

    @contextlib.asynccontextmanager
    async def using(self, file: OpenFile) -> AsyncIterator[None]:
        """Gives sole use of the file's document, and lets the least used workers go."""
        if self.files.get(file.path) is file:
            self.files[file.path] = self.files.pop(file.path)
        async with file.lock:
            file.last_used = time.monotonic()
            await self._release(list(self.files.values())[:-LIVE_WORKERS])
            try:
                yield
            finally:
                if self.files.get(file.path) is not file and file.document:
                    await file.document.worker.close()

    async def release_unused(self, seconds: float) -> None:
        now = time.monotonic()
        await self._release(
            [file for file in self.files.values() if file.last_used < now - seconds]
        )

    async def _release(self, files: list[OpenFile]) -> None:
        for file in files:
            if file.document and not file.is_busy:
                await file.document.worker.release()

    def search(self, tracked: TrackedHole, settings: Settings | None = None) -> asyncio.Task[None]:
        """Queues a search, or more time for one that ended without a proof."""
        if not (tracked.task and tracked.is_busy):
            settings = settings or self.workspace.settings_for(tracked.file.path)
            tracked.task = asyncio.create_task(self._search(tracked, settings))
            tracked.task.add_done_callback(lambda _: self._announce(tracked.file))
            self._changed(tracked.file)
        return tracked.task

    async def started(self, tracked: TrackedHole) -> None:
        """Waits until a queued search runs, or is over."""
        while tracked.is_busy and not tracked.is_searching:
            await self._search_changed.wait()

    def _announce(self, file: OpenFile) -> None:
        self._changed(file)
        self._search_changed.notify()

    async def _search(self, tracked: TrackedHole, settings: Settings) -> None:
        if reason := tracked.hole.skip_reason:
            tracked.outcome = Outcome(tracked.hole, "skipped", reason=reason)
            return
        async with self._search_lock:
            job = None
            try:
                async with self.using(tracked.file):
                    job = self._job(tracked, settings)
                tracked.outcome, tracked.is_searching = None, True
                self._announce(tracked.file)
                tracked.outcome = await job.run()
            except Exception as error:
                tracked.outcome = Outcome(tracked.hole, "open", reason=str(explained(error)))
            finally:
                tracked.is_searching = False
                if job and not tracked.is_gone:
                    tracked.outcome = job.accepted or tracked.outcome

    def _job(self, tracked: TrackedHole, settings: Settings) -> Job:
        def hear(event: events.AnyEvent) -> None:
            history.add(event)
            self.listener(tracked, event)

        if tracked.job and not tracked.job.is_settled:
            tracked.job.settings = settings
            return tracked.job
        assert tracked.file.document
        history = tracked.history = History()
        tracked.job = tracked.file.document.search(tracked.hole, hear, settings)
        self._with_jobs = [*(other for other in self._with_jobs if other is not tracked), tracked]
        while len(self._with_jobs) > _KEPT_JOBS:
            self._with_jobs.pop(0).job = None
        return tracked.job
