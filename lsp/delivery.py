"""Brings an edit into a buffer that the user may be typing in.

An edit names the version that it is for, and the editor drops it if the buffer has moved on.
The editor's answer proves nothing: only the text that it reports afterwards counts.
"""

import asyncio
import contextlib
from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path

from proofgrove.engine.runtime.notifier import Notifier
from proofgrove.engine.runtime.tasks import move_on_after
from proofgrove.engine.source.text import Edit
from proofgrove.lsp.buffer import Buffer
from proofgrove.lsp.echo import Change, Echo
from proofgrove.lsp.editor import Editor

Prepare = Callable[[], Awaitable[Change]]

_ROUNDS = 4
_ANSWER_SECONDS = 30.0
_ECHO_SECONDS = 2.0
_DEBOUNCE_SECONDS = 0.5
"""The wait for the echo of an empty edit, where none need come."""
_MISPLACED = "the editor put it in the wrong place. Undo the last change"


class NotDelivered(Exception):
    """Its message is a clause that says why."""


class Delivery:
    def __init__(self, editor: Editor, buffers: Mapping[Path, Buffer]) -> None:
        self._editor = editor
        self._buffers = buffers
        self._news = Notifier()
        self._locks: defaultdict[Path, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._echoes: dict[Path, Echo] = {}
        self._in_doubt: set[Path] = set()
        """Buffers that may hold an edit which has not been reported. Another could double it."""

    def hear(self, buffer: Buffer) -> None:
        self._in_doubt.discard(buffer.path)
        if echo := self._echoes.get(buffer.path):
            echo.hear(buffer)
        self._news.notify()

    async def deliver(self, path: Path, prepare: Prepare) -> None:
        """Returns once the text shows the change. `prepare` gives it for the present text."""
        async with self._locks[path]:
            for _ in range(_ROUNDS):
                echo = await self._land(path, prepare)
                if not echo.is_misplaced:
                    return
                await self._take_back(path, echo.undo)
        raise NotDelivered("the buffer keeps changing")

    async def settled(self, path: Path) -> None:
        """Until then, the text may hold a misplaced edit that is about to be taken back."""
        async with self._locks[path]:
            pass

    async def buffer(self, path: Path) -> Buffer:
        """An editor reloads a buffer by closing and opening it."""
        await self._until(lambda: path in self._buffers, _ECHO_SECONDS)
        if path not in self._buffers:
            raise NotDelivered(f"{path.name} was closed")
        return self._buffers[path]

    async def _take_back(self, path: Path, undo: Change | None) -> None:
        async def prepare() -> Change:
            if undo and (moved := undo.moved_to((await self.buffer(path)).source)):
                return moved
            raise NotDelivered(_MISPLACED)

        with contextlib.suppress(NotDelivered):
            if not (await self._land(path, prepare)).is_misplaced:
                return
        raise NotDelivered(_MISPLACED)

    async def _land(self, path: Path, prepare: Prepare) -> Echo:
        """Returns once an edit is in the text, in whatever place."""
        problem = NotDelivered("the buffer keeps changing, or the editor does not apply the edit")
        try:
            for _ in range(_ROUNDS):
                await self._try_once(path, prepare)
                if self._has_landed(path):
                    break
        except NotDelivered as error:
            # An edit that is reported late takes away the place that the next one was for.
            problem = error
        finally:
            echo = self._echoes.pop(path, None)
        if echo and echo.has_landed:
            return echo
        if self._needs_report(path):
            raise NotDelivered(f"{problem}. Type a character in the buffer, and ask again")
        raise problem

    def _has_landed(self, path: Path) -> bool:
        return path in self._echoes and self._echoes[path].has_landed

    def _needs_report(self, path: Path) -> bool:
        """Whether the editor might apply an edit to a text other than the last one reported."""
        if self._editor.checks_versions or path not in self._buffers:
            return False
        return self._buffers[path].version <= 0 or path in self._in_doubt

    async def _try_once(self, path: Path, prepare: Prepare) -> None:
        await prepare()
        await self._synchronize(await self.buffer(path))
        change = await prepare()
        buffer = await self.buffer(path)
        if buffer.source != change.source or self._needs_report(path) or self._has_landed(path):
            return
        echo = self._echoes[path] = Echo(buffer, change)
        self._in_doubt.add(path)
        if await self._send(buffer, change.edit, lambda: echo.has_landed, _ECHO_SECONDS) is False:
            self._in_doubt.discard(path)

    async def _synchronize(self, buffer: Buffer) -> None:
        """An empty edit is harmless in any text, and makes the editor report a new version.

        That brings in typing that it has held back. It also ends version 0, at which Neovim
        checks nothing.
        """
        path = buffer.path
        is_in_doubt = path in self._in_doubt
        if is_in_doubt or buffer.version <= 0 or not self._editor.checks_versions:
            seconds = (
                _ECHO_SECONDS if is_in_doubt or self._needs_report(path) else _DEBOUNCE_SECONDS
            )
            await self._send(
                buffer, Edit(0, 0, ""), lambda: self._buffers.get(path) is not buffer, seconds
            )

    async def _send(
        self, buffer: Buffer, edit: Edit, is_reported: Callable[[], bool], seconds: float
    ) -> bool | None:
        """The editor's answer, unless the report came before it."""
        answer = asyncio.create_task(self._editor.apply(buffer, edit))
        answer.add_done_callback(lambda _: self._news.notify())
        await self._until(lambda: is_reported() or answer.done(), _ANSWER_SECONDS)
        if not (is_reported() or answer.done()):
            raise NotDelivered("the editor does not answer")
        await self._until(is_reported, seconds)
        return answer.result() if answer.done() else None

    async def _until(self, condition: Callable[[], bool], seconds: float) -> None:
        async with move_on_after(seconds):
            while not condition():
                await self._news.wait()
