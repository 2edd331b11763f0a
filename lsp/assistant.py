"""Searches on an editor's buffers, and brings what they find back as edits."""

import asyncio
from collections.abc import Callable, Coroutine
from pathlib import Path
from weakref import WeakSet

from lsprotocol import types

from proofgrove.engine import events
from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.lean.results import Fault
from proofgrove.engine.proof.gate import Fill
from proofgrove.engine.runtime.failures import explained
from proofgrove.engine.session.document import Document, may_have_holes
from proofgrove.engine.session.session import OpenFile, Session, TrackedHole
from proofgrove.engine.session.workspace import Workspace
from proofgrove.engine.session.writer import refit
from proofgrove.engine.source.disk import require_within_limit
from proofgrove.lsp import presentation
from proofgrove.lsp.buffer import Buffer
from proofgrove.lsp.delivery import Delivery, NotDelivered
from proofgrove.lsp.echo import Change
from proofgrove.lsp.editor import Editor, is_asked_for
from proofgrove.lsp.preferences import Preferences

Work = Coroutine[None, None, None]

_QUIET_SECONDS = 0.5
"""How long the user must have stopped typing before Lean reads the buffer again."""
_REOPEN_SECONDS = 3.0
"""How long a closed file keeps its searches, since editors reload by closing and opening."""
_CHANGED = "the goal or its context has changed"


class Assistant:
    def __init__(
        self, editor: Editor, preferences: Preferences, changed: Callable[[Buffer], None]
    ) -> None:
        self.buffers: dict[Path, Buffer] = {}
        settings_for = preferences.settings_for
        workspace = Workspace(settings_for(Path.cwd()), editor, settings_for)
        self.session = Session(workspace, self._file_changed)
        self.session.listener = self._heard
        self._editor = editor
        self._preferences = preferences
        self._changed = changed
        self._delivery = Delivery(editor, self.buffers)
        self._followers: dict[Path, asyncio.Task[None]] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._in_background: TrackedHole | None = None
        self._proving: set[TrackedHole] = set()
        self._dismissed: WeakSet[TrackedHole] = WeakSet()

    async def aclose(self) -> None:
        for task in (*self._followers.values(), *self._tasks):
            task.cancel()
        await self.session.aclose()

    def update(self, buffer: Buffer) -> None:
        is_new = buffer.path not in self.buffers
        self.buffers[buffer.path] = buffer
        self._delivery.hear(buffer)
        self._changed(buffer)
        self.follow(buffer.path, delay=0 if is_new else _QUIET_SECONDS)

    def close(self, path: Path) -> None:
        self.buffers.pop(path, None)
        self.follow(path, _REOPEN_SECONDS)

    def apply_preferences(self) -> None:
        self.session.workspace.settings = self._preferences.settings_for(Path.cwd())
        if self._in_background and not self._preferences.background:
            self._in_background.stop()
        for path in self.buffers:
            self.follow(path, delay=0)

    def follow(self, path: Path, delay: float) -> None:
        if follower := self._followers.get(path):
            follower.cancel()
        self._followers[path] = asyncio.create_task(self._follow(path, delay))

    async def _follow(self, path: Path, delay: float) -> None:
        """Loads a file with sorries once. After that Lean reads it only if someone gains by it."""
        is_asked_for.set(False)
        await asyncio.sleep(delay)
        await self._delivery.settled(path)
        if path not in self.buffers:
            self.run(lambda: self.session.close(path))
            return
        file, background = self.session.files.get(path), self._preferences.background
        has_work = file and any(
            tracked.is_busy or tracked.outcome for tracked in file.tracked_holes
        )
        buffer = self.buffers[path]
        is_due = may_have_holes(buffer.source) and (
            background or not (file and file.source) or buffer.needs_lean(file)
        )
        if not (has_work or is_due):
            return
        # A first load can take a minute, so the next keystroke must not cancel it.
        loading = asyncio.create_task(self._load_quietly(buffer))
        if (file := await asyncio.shield(loading)) and background:
            await self._search_in_background(file)

    async def _load_quietly(self, buffer: Buffer) -> OpenFile | None:
        try:
            return await self._load(buffer)
        except Exception as error:
            self._editor.log(str(explained(error)))
            return None

    async def _search_in_background(self, file: OpenFile) -> None:
        """With one lane, and only while the user waits for nothing."""
        settings = self._preferences.settings_for(file.path).but(parallel=1)

        def is_due(tracked: TrackedHole) -> bool:
            return not (tracked.outcome or tracked.is_gone or tracked in self._dismissed)

        while tracked := next(filter(is_due, file.tracked_holes), None):
            if waiting := self._tasks | {
                t.task for t in [self._in_background] if t and t.task and t.is_busy
            }:
                await asyncio.wait(waiting)
            else:
                self._in_background = tracked
                await asyncio.wait([self.session.search(tracked, settings)])

    def _file_changed(self, file: OpenFile) -> None:
        if buffer := self.buffers.get(file.path):
            self._changed(buffer)
            self._editor.refresh_lenses()

    def _heard(self, tracked: TrackedHole, event: events.AnyEvent) -> None:
        if isinstance(event, events.Notice):
            (self._editor.log if tracked is self._in_background else self._editor.warn)(event.text)

    async def _load(self, buffer: Buffer) -> OpenFile:
        require_within_limit(buffer.path, len(buffer.source.text))
        return await self.session.load(buffer.path, buffer.source)

    def run(self, work: Callable[[], Work]) -> None:
        """Starts what the user asked for. The request itself is answered at once."""

        async def guarded() -> None:
            is_asked_for.set(True)
            try:
                await work()
            except Exception as error:
                self._editor.notice(str(explained(error)), types.MessageType.Error)

        task = asyncio.create_task(guarded())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def tracked_at(self, buffer: Buffer, position: types.Position) -> TrackedHole:
        async with self._editor.progress("Proofgrove", lambda: self._editor.doing):
            file = await self._load(buffer)
        spot = buffer.spot_at(file, types.Range(position, position), whole_line=True)
        if spot is None or spot.tracked is None:
            raise ProofgroveError("There is no sorry on that line.", "Put the cursor on one.")
        self.follow(buffer.path, _QUIET_SECONDS)
        return spot.tracked

    async def search(
        self, tracked: TrackedHole, kind: str | None = None, *, recalls: bool = True
    ) -> None:
        """Returns when the search is over, or at once if it has already found something."""
        settings = self._preferences.settings_for(tracked.file.path)
        settings = settings.but(
            search=kind or settings.search, remember=recalls and settings.remember
        )
        background, self._in_background = self._in_background, None
        if background and background is not tracked:
            background.stop()
        if tracked.job and tracked.is_searching:
            tracked.job.reconfigure(settings)
        if recalls and tracked.outcome and tracked.outcome.status == "proved":
            return
        title = f"Proving {tracked.hole.declaration}"
        async with self._editor.progress(title, lambda: presentation.progress(tracked.history)):
            try:
                await asyncio.wait([self.session.search(tracked, settings)])
            except asyncio.CancelledError:
                self.stop(tracked)
                raise

    def stop(self, tracked: TrackedHole) -> None:
        """What the user has stopped, the background leaves alone."""
        self._dismissed.add(tracked)
        tracked.stop()

    async def prove(
        self, tracked: TrackedHole, kind: str | None = None, *, tells: bool = True
    ) -> Fill | None:
        """The fill that the buffer now shows, if any."""
        if tracked in self._proving:
            await self.search(tracked, kind)
            return None
        self._proving.add(tracked)
        try:
            await self.search(tracked, kind)
            outcome = tracked.outcome
            if outcome and outcome.fill and outcome.status == "proved":
                return await self.insert(tracked, outcome.fill, tells=tells)
        finally:
            self._proving.remove(tracked)
        if tracked.is_gone and tracked.file.path in self.buffers:
            self._editor.warn(f"The search was dropped: {_CHANGED}.")
        elif outcome and tells:
            self._editor.notice(presentation.verdict(tracked))
        return None

    async def prove_all(self, buffer: Buffer) -> None:
        file = await self._load(buffer)
        self.follow(buffer.path, _QUIET_SECONDS)
        fills: list[Fill] = []
        left = 0
        # A fill in a definition renews the tracked holes below it, so they are taken up one by one.
        while left < len(file.tracked_holes):
            tracked, fill = file.tracked_holes[left], None
            try:
                fill = None if tracked.hole.skip_reason else await self.prove(tracked, tells=False)
            except Exception as error:
                self._editor.warn(f"{tracked.hole.declaration}: {explained(error)}")
            fills += [fill] if fill else []
            left += fill is None
            if buffer.path not in self.buffers:
                return
            file = await self._load(self.buffers[buffer.path])
        async with self.session.using(file):
            holes = [tracked.hole for tracked in file.tracked_holes]
            unread = await file.document.unread_sorries(holes) if file.document else []
        tell = self._editor.warn if any(fill.errors for fill in fills) else self._editor.notice
        tell(presentation.summary(fills, holes, unread))

    async def insert(self, tracked: TrackedHole, fill: Fill, *, tells: bool = True) -> Fill | None:
        """Sends only what the gate accepted for the buffer's very text and the present imports."""
        path = tracked.file.path

        async def present() -> Document:
            """Loading drops every tracked hole if an import has been rebuilt."""
            file = await self._load(await self._delivery.buffer(path))
            if tracked.is_gone or file.document is None:
                raise NotDelivered(_CHANGED)
            return file.document

        async def prepare() -> Change:
            nonlocal fill
            document = await present()
            fitted = await refit(document, fill, document.settings.check_seconds, tracked.hole)
            if isinstance(fitted, Fault):
                raise NotDelivered(f"it does not check in the changed text: {fitted.message}")
            if fitted is not fill:
                await present()
            fill, source = fitted, fitted.hole.source
            return Change(source, fill.edit, source.offset(fill.hole.report.command_start))

        try:
            await self._delivery.deliver(path, prepare)
        except NotDelivered as problem:
            if path in self.buffers:
                kept = "" if tracked.is_gone else " It is still offered on the sorry."
                self._editor.warn(f"The proof was not inserted: {str(problem).rstrip('.')}.{kept}")
            return None
        tracked.is_gone = True
        if fill.errors and tells:
            self._editor.warn(presentation.with_errors("The proof was inserted.", fill.errors))
        return fill

    async def watch(self, tracked: TrackedHole) -> None:
        if not (tracked.is_busy or tracked.job):
            self.run(lambda: self.search(tracked, recalls=False))
            await asyncio.sleep(0)
        await self.session.started(tracked)
        if not (tracked.job and tracked.job.trace):
            raise ProofgroveError(
                "This search is not being recorded.", "Turn the setting `trace` on."
            )
        self._editor.show_trace(tracked.job.trace.path)
