"""Fills the chosen holes of many files. What goes wrong with one file costs only that file."""

import asyncio
import contextlib
from collections import deque
from collections.abc import Sequence
from pathlib import Path

from proofgrove.engine.runtime.tasks import survive_one_interrupt
from proofgrove.engine.session.filling.file import FileFill, FillContext
from proofgrove.engine.session.filling.report import FileReport
from proofgrove.engine.source.disk import require_writable
from proofgrove.engine.source.survey import sorry_words, survey

_WAITING_WORKERS = 2
"""The workers that stay loaded for a later pass, beside the one that is at work."""


def files_to_fill(context: FillContext, paths: Sequence[Path]) -> list[FileFill]:
    """Those that are named, that may hold a sorry, or that are already known to fail."""
    files, surveyed = [], survey(paths)
    words = sorry_words(found.source for found in surveyed)
    for found in surveyed:
        report = FileReport(found.path, found.source, found.source)
        has_word = words.search(found.source.text)
        if has_word or found.problem or found.path in paths:
            with context.reporting_errors(report):
                if found.problem:
                    raise found.problem
                context.workspace.settings_for(found.path)
                if has_word and context.request.write:
                    require_writable(found.path)
            files.append(FileFill(context, report))
    return files


async def set_up_all(context: FillContext, files: Sequence[FileFill]) -> None:
    """A write makes a file's importers stale, so every set-up is settled before the first."""
    for file in files:
        if not file.is_done:
            with context.reporting_errors(file.report):
                file.setup = await context.workspace.set_up(file.report.path)
            file.is_read = file.setup is None


class Filler:
    """Under a total time, it passes over the files again while holes want time and some is left."""

    def __init__(self, context: FillContext, files: Sequence[FileFill]) -> None:
        self._context = context
        self._waiting = deque(files)
        self._loaded: set[FileFill] = set()

    async def fill(self) -> None:
        """If cancelled, it still reports, and writes, what the files have gained."""
        async with contextlib.AsyncExitStack() as stack:
            for file in self._waiting:
                stack.push_async_callback(file.close)
            try:
                await self._search()
            finally:
                task = asyncio.current_task()
                if not (task and task.cancelling() > 1):
                    await survive_one_interrupt(self._finish_all())

    async def _search(self) -> None:
        budget, files = self._context.budget, list(self._waiting)
        if len(files) > 1 and not budget.is_limited:
            await set_up_all(self._context, files)
        shares = {file: file.shares for file in files}
        for file in files:
            await self._pass(file, sum(shares.values()) - shares[file])
            shares[file] = file.shares
        while self._waiting and budget.allows_more_turns:
            # A file with a command too slow for the first pass may take all the time it is given.
            files = sorted(self._waiting, key=lambda file: not file.is_read)
            shares = {file: file.shares for file in files}
            for file in files:
                del shares[file]
                if budget.allows_more_turns:
                    await self._pass(file, sum(shares.values()))

    async def _pass(self, file: FileFill, other_shares: int) -> None:
        if not file.is_done and self._context.budget.remaining:
            file.is_first = file is self._waiting[0]
            await file.run_pass(other_shares)
        self._loaded.discard(file)
        if not file.is_done and len(self._loaded) < _WAITING_WORKERS:
            self._loaded.add(file)
        while self._waiting and self._waiting[0].is_done and self._may_write():
            await survive_one_interrupt(self._finish_first())
        if file.document and file not in self._loaded:
            await file.document.worker.release()

    def _may_write(self) -> bool:
        """Not before Lake has been asked about every file: see `set_up_all`."""
        is_set_up = (file.is_done or file.setup or file.document for file in self._waiting)
        return not self._context.request.write or all(is_set_up)

    async def _finish_first(self) -> None:
        await self._waiting.popleft().finish()

    async def _finish_all(self) -> None:
        while self._waiting:
            await self._finish_first()
