"""What every stage works with: the folder, the dispatcher, and a way to show its progress."""

import contextlib
import time
from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from proofgrove.engine.cluster.context import Task
from proofgrove.engine.cluster.dispatcher import Dispatcher
from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.host import Host
from proofgrove.engine.runtime.journal import Journal
from proofgrove.engine.settings import Settings
from proofgrove.training.examples import Example, key_of
from proofgrove.training.folder import Folder
from proofgrove.training.tasks import SearchTask, UnitResult

T = TypeVar("T")

_NOTICE_SECONDS = 30


class NothingToLearn(ProofgroveError):
    """The stage cannot run, and the later ones can do without it."""


class Progress:
    """A status line, and now and then a line that stays, for logs."""

    def __init__(self, host: Host, title: str, total: int) -> None:
        self._host = host
        self._title = title
        self._total = total
        self._done = 0
        self._noticed = time.monotonic()
        self.advance(0)

    def advance(self, count: int = 1) -> None:
        self._done += count
        line = f"{self._title}: {self._done:,} of {self._total:,}"
        if time.monotonic() > self._noticed + _NOTICE_SECONDS:
            self._noticed = time.monotonic()
            self._host.notice(line)
        self._host.status(line)


@dataclass(frozen=True)
class TrainingContext:
    folder: Folder
    dispatcher: Dispatcher
    ray: str | None

    @property
    def host(self) -> Host:
        return self.dispatcher.local.workspace.host

    @property
    def settings(self) -> Settings:
        return self.dispatcher.local.workspace.settings

    def searching_with(self, model: str, **changes: object) -> Settings:
        """For a search with a model of this run, which leaves nothing in the user's own folders."""
        own = {"model": model, "model_url": "", "profile": "", "remember": False, "trace": False}
        return self.settings.but(**own, trees=1, hint=(), **changes)

    async def each(
        self, title: str, tasks: Sequence[Task[T]], *, searching: bool = False
    ) -> AsyncGenerator[T]:
        progress = Progress(self.host, title, len(tasks))
        async with contextlib.aclosing(self.dispatcher.run(tasks, searching=searching)) as results:
            async for result in results:
                yield result
                progress.advance()

    async def search(
        self, title: str, tasks: Sequence[SearchTask], journal: Journal[UnitResult]
    ) -> list[Example]:
        """The proofs found. Units that the journal holds are not searched again."""
        done = {record.unit for record in journal.records}
        left = [task for task in tasks if key_of(task.unit) not in done]
        async for found in self.each(title, left, searching=True):
            journal.add([found])
        return [example for record in journal.records for example in record.examples]
