"""Fills the chosen holes of many files. What goes wrong with one file costs only that file."""

import asyncio
import contextlib
from collections import deque
from collections.abc import Sequence
from pathlib import Path

from proofgrove.engine.runtime.tasks import survive_one_interrupt
from proofgrove.engine.session.filling.file import FileFill, Run
from proofgrove.engine.session.filling.report import FileReport
from proofgrove.engine.source.disk import require_writable
from proofgrove.engine.source.survey import sorry_words, survey

_WAITING_WORKERS = 2
"""The workers that stay loaded for a later pass, beside the one that is at work."""


def files_to_fill(run: Run, paths: Sequence[Path]) -> list[FileFill]:
    """Those that are named, that may hold a sorry, or that are already known to fail."""
    files, findings = [], survey(paths)
    words = sorry_words(finding.source for finding in findings)
    for finding in findings:
        report = FileReport(finding.path, finding.source, finding.source)
        has_word = words.search(finding.source.text)
        if has_word or finding.problem or finding.path in paths:
            with run.reporting_errors(report):
                if finding.problem:
                    raise finding.problem
                run.workspace.settings_for(finding.path)
                if has_word and run.request.write:
                    require_writable(finding.path)
            files.append(FileFill(run, report))
    return files


async def set_up_all(run: Run, files: Sequence[FileFill]) -> None:
    """A write makes a file's importers stale, so every set-up is settled before the first."""
    for file in files:
        if not file.is_done:
            with run.reporting_errors(file.report):
                file.setup = await run.workspace.set_up(file.report.path)
            file.is_read = file.setup is None


class Filler:
    """Under a total time, it passes over the files again while holes want time and some is left."""

    def __init__(self, run: Run, files: Sequence[FileFill]) -> None:
        self._run = run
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
        budget, files = self._run.budget, list(self._waiting)
        if len(files) > 1 and not budget.is_limited:
            await set_up_all(self._run, files)
        claims = {file: file.claims for file in files}
        for file in files:
            await self._pass(file, sum(claims.values()) - claims[file])
            claims[file] = file.claims
        while self._waiting and budget.allows_more_turns:
            # A file with a command too slow for the first pass may take all the time it is given.
            files = sorted(self._waiting, key=lambda file: not file.is_read)
            claims = {file: file.claims for file in files}
            for file in files:
                del claims[file]
                if budget.allows_more_turns:
                    await self._pass(file, sum(claims.values()))

    async def _pass(self, file: FileFill, other_claims: int) -> None:
        if not file.is_done and self._run.budget.remaining:
            file.is_first = file is self._waiting[0]
            await file.run_pass(other_claims)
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
        return not self._run.request.write or all(is_set_up)

    async def _finish_first(self) -> None:
        await self._waiting.popleft().finish()

    async def _finish_all(self) -> None:
        while self._waiting:
            await self._finish_first()
