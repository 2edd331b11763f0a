"""Searches on an editor's buffers, and brings what they find back as edits."""

import asyncio
from collections.abc import Callable, Coroutine
from pathlib import Path
from weakref import WeakSet

from lsprotocol import types

from proofgrove.engine import events
from proofgrove.engine.desk import Desk, OpenFile, Ticket
from proofgrove.engine.document import Document, may_have_holes
from proofgrove.engine.edit.disk import require_within_limit
from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.failures import explained
from proofgrove.engine.gate import Fill
from proofgrove.engine.lean.protocol import Fault
from proofgrove.engine.workspace import Workspace
from proofgrove.engine.writer import refit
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
        self.desk = Desk(workspace, self._file_changed)
        self.desk.listener = self._heard
        self._editor = editor
        self._preferences = preferences
        self._changed = changed
        self._delivery = Delivery(editor, self.buffers)
        self._followers: dict[Path, asyncio.Task[None]] = {}
        self._errands: set[asyncio.Task[None]] = set()
        self._unasked: Ticket | None = None
        self._claimed: set[Ticket] = set()
        self._dismissed: WeakSet[Ticket] = WeakSet()

    async def aclose(self) -> None:
        for task in (*self._followers.values(), *self._errands):
            task.cancel()
        await self.desk.aclose()

    def update(self, buffer: Buffer) -> None:
        is_new = buffer.path not in self.buffers
        self.buffers[buffer.path] = buffer
        self._delivery.hear(buffer)
        self._changed(buffer)
        self.follow(buffer.path, delay=0 if is_new else _QUIET_SECONDS)

    def close(self, path: Path) -> None:
        self.buffers.pop(path, None)
        self.follow(path, _REOPEN_SECONDS)

    def reconsider(self) -> None:
        """Acts on changed preferences."""
        self.desk.workspace.settings = self._preferences.settings_for(Path.cwd())
        if self._unasked and not self._preferences.background:
            self._unasked.stop()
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
            self.run(lambda: self.desk.close(path))
            return
        file, background = self.desk.files.get(path), self._preferences.background
        has_work = file and any(ticket.is_busy or ticket.outcome for ticket in file.tickets)
        buffer = self.buffers[path]
        is_due = may_have_holes(buffer.source) and (
            background or not (file and file.source) or buffer.needs_lean(file)
        )
        if not (has_work or is_due):
            return
        # A first load can take a minute, so the next keystroke must not cancel it.
        loading = asyncio.create_task(self._load_quietly(buffer))
        if (file := await asyncio.shield(loading)) and background:
            await self._search_unasked(file)

    async def _load_quietly(self, buffer: Buffer) -> OpenFile | None:
        try:
            return await self._load(buffer)
        except Exception as error:
            self._editor.log(str(explained(error)))
            return None

    async def _search_unasked(self, file: OpenFile) -> None:
        """With one lane, and only while the user waits for nothing."""
        settings = self._preferences.settings_for(file.path).but(parallel=1)

        def is_due(ticket: Ticket) -> bool:
            return not (ticket.outcome or ticket.is_gone or ticket in self._dismissed)

        while ticket := next(filter(is_due, file.tickets), None):
            if waiting := self._errands | {
                t.task for t in [self._unasked] if t and t.task and t.is_busy
            }:
                await asyncio.wait(waiting)
            else:
                self._unasked = ticket
                await asyncio.wait([self.desk.search(ticket, settings)])

    def _file_changed(self, file: OpenFile) -> None:
        if buffer := self.buffers.get(file.path):
            self._changed(buffer)
            self._editor.refresh_lenses()

    def _heard(self, ticket: Ticket, event: events.AnyEvent) -> None:
        if isinstance(event, events.Notice):
            (self._editor.log if ticket is self._unasked else self._editor.warn)(event.text)

    async def _load(self, buffer: Buffer) -> OpenFile:
        require_within_limit(buffer.path, len(buffer.source.text))
        return await self.desk.load(buffer.path, buffer.source)

    def run(self, errand: Callable[[], Work]) -> None:
        """Starts what the user asked for. The request itself is answered at once."""

        async def guarded() -> None:
            is_asked_for.set(True)
            try:
                await errand()
            except Exception as error:
                self._editor.notice(str(explained(error)), types.MessageType.Error)

        task = asyncio.create_task(guarded())
        self._errands.add(task)
        task.add_done_callback(self._errands.discard)

    async def ticket_at(self, buffer: Buffer, position: types.Position) -> Ticket:
        async with self._editor.progress("Proofgrove", lambda: self._editor.doing):
            file = await self._load(buffer)
        spot = buffer.spot_at(file, types.Range(position, position), whole_line=True)
        if spot is None or spot.ticket is None:
            raise ProofgroveError("There is no sorry on that line.", "Put the cursor on one.")
        self.follow(buffer.path, _QUIET_SECONDS)
        return spot.ticket

    async def search(
        self, ticket: Ticket, kind: str | None = None, *, recalls: bool = True
    ) -> None:
        """Returns when the search is over, or at once if it has already found something."""
        settings = self._preferences.settings_for(ticket.file.path)
        settings = settings.but(
            search=kind or settings.search, remember=recalls and settings.remember
        )
        unasked, self._unasked = self._unasked, None
        if unasked and unasked is not ticket:
            unasked.stop()
        if ticket.job and ticket.is_searching:
            ticket.job.reconfigure(settings)
        if recalls and ticket.outcome and ticket.outcome.status == "proved":
            return
        title = f"Proving {ticket.hole.declaration}"
        async with self._editor.progress(title, lambda: presentation.progress(ticket.history)):
            try:
                await asyncio.wait([self.desk.search(ticket, settings)])
            except asyncio.CancelledError:
                self.stop(ticket)
                raise

    def stop(self, ticket: Ticket) -> None:
        """What the user has stopped, the background leaves alone."""
        self._dismissed.add(ticket)
        ticket.stop()

    async def prove(
        self, ticket: Ticket, kind: str | None = None, *, tells: bool = True
    ) -> Fill | None:
        """The fill that the buffer now shows, if any."""
        if ticket in self._claimed:
            await self.search(ticket, kind)
            return None
        self._claimed.add(ticket)
        try:
            await self.search(ticket, kind)
            outcome = ticket.outcome
            if outcome and outcome.fill and outcome.status == "proved":
                return await self.insert(ticket, outcome.fill, tells=tells)
        finally:
            self._claimed.remove(ticket)
        if ticket.is_gone and ticket.file.path in self.buffers:
            self._editor.warn(f"The search was dropped: {_CHANGED}.")
        elif outcome and tells:
            self._editor.notice(presentation.verdict(ticket))
        return None

    async def prove_all(self, buffer: Buffer) -> None:
        file = await self._load(buffer)
        self.follow(buffer.path, _QUIET_SECONDS)
        fills: list[Fill] = []
        left = 0
        # A fill in a definition renews the tickets below it, so they are taken up one by one.
        while left < len(file.tickets):
            ticket, fill = file.tickets[left], None
            try:
                fill = None if ticket.hole.skip_reason else await self.prove(ticket, tells=False)
            except Exception as error:
                self._editor.warn(f"{ticket.hole.declaration}: {explained(error)}")
            fills += [fill] if fill else []
            left += fill is None
            if buffer.path not in self.buffers:
                return
            file = await self._load(self.buffers[buffer.path])
        async with self.desk.using(file):
            holes = [ticket.hole for ticket in file.tickets]
            unread = await file.document.unread_sorries(holes) if file.document else []
        tell = self._editor.warn if any(fill.errors for fill in fills) else self._editor.notice
        tell(presentation.summary(fills, holes, unread))

    async def insert(self, ticket: Ticket, fill: Fill, *, tells: bool = True) -> Fill | None:
        """Sends only what the gate accepted for the buffer's very text and the present imports."""
        path = ticket.file.path

        async def present() -> Document:
            """Loading drops every ticket if an import has been rebuilt."""
            file = await self._load(await self._delivery.buffer(path))
            if ticket.is_gone or file.document is None:
                raise NotDelivered(_CHANGED)
            return file.document

        async def prepare() -> Change:
            nonlocal fill
            document = await present()
            fitted = await refit(document, fill, document.settings.check_seconds, ticket.hole)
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
                kept = "" if ticket.is_gone else " It is still offered on the sorry."
                self._editor.warn(f"The proof was not inserted: {str(problem).rstrip('.')}.{kept}")
            return None
        ticket.is_gone = True
        if fill.errors and tells:
            self._editor.warn(presentation.with_errors("The proof was inserted.", fill.errors))
        return fill

    async def watch(self, ticket: Ticket) -> None:
        if not (ticket.is_busy or ticket.job):
            self.run(lambda: self.search(ticket, recalls=False))
            await asyncio.sleep(0)
        await self.desk.started(ticket)
        if not (ticket.job and ticket.job.trace):
            raise ProofgroveError(
                "This search is not being recorded.", "Turn the setting `trace` on."
            )
        self._editor.show_trace(ticket.job.trace.path)
