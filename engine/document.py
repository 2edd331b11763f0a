"""An open Lean file: its working text, its worker and its holes."""

import math
import re
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

from proofgrove.engine.edit.source import Source
from proofgrove.engine.lean.keeper import ImportsChanged
from proofgrove.engine.lean.protocol import Fault, HoleReport, Place
from proofgrove.engine.lean.state import State
from proofgrove.engine.lean.worker import Worker
from proofgrove.engine.outline import outline
from proofgrove.engine.settings import Settings

if TYPE_CHECKING:
    from proofgrove.engine.workspace import Workspace

# Lean finds the holes. This only says how far into the file it has to look.
_MENTION = re.compile("sorry|admit")


def may_have_holes(source: Source) -> bool:
    return _MENTION.search(source.text) is not None


@dataclass(frozen=True, eq=False)
class Hole:
    number: int
    source: Source
    """The version of the text that its places refer to."""
    report: HoleReport
    state: State | None
    """Holds every goal that the token closes; none if Lean never runs the token."""

    @property
    def start(self) -> Place:
        return self.report.start

    @property
    def declaration(self) -> str:
        return self.report.declaration

    @property
    def goals(self) -> tuple[str, ...]:
        return self.report.goals

    @property
    def skip_reason(self) -> str | None:
        if self.report.mode == "inert":
            return "Lean does not run this sorry where it stands"
        if self.state is None:
            return "no goal reaches this sorry"
        return "this sorry stands for data, not for a proof" if self.report.is_data else None


class Document:
    """`source` may be set to any text. The worker keeps what stands above the first change."""

    def __init__(self, workspace: "Workspace", path: Path, source: Source, worker: Worker) -> None:
        self.workspace = workspace
        self.path = path
        self.source = source
        self.worker = worker
        self.deadline = math.inf
        """The `time.monotonic` after which Lean reads no further."""

    @property
    def settings(self) -> Settings:
        return self.workspace.settings_for(self.path)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.worker.close()

    async def holes(self) -> list[Hole]:
        last = max((match.start() for match in _MENTION.finditer(self.source.text)), default=0)
        return await self._holes_between(0, last, 1)

    async def hole_at(self, offset: int) -> Hole | None:
        """Its number is not counted, and is 1."""
        return next(iter(await self._holes_between(offset, offset, 1)), None)

    async def walk(self) -> AsyncIterator[Hole]:
        """Each hole in turn, elaborating no further than it. The caller may fill it meanwhile."""
        number = 1
        unread = len(self.source.text)
        while mention := _MENTION.search(self.source.text, len(self.source.text) - unread):
            unread = len(self.source.text) - mention.end()
            for hole in await self._holes_between(mention.start(), mention.start(), number):
                number += 1
                yield hole

    async def errors(self, source: Source) -> list[Fault]:
        return await self.worker.errors(source.text, Place(1, 0), source.end)

    async def unread_sorries(self, known: Sequence[Hole] = ()) -> list[str]:
        """A message for each sorry that is no hole because of an error before it, such as a tab."""
        source, places, messages = self.source, {hole.start for hole in known}, []
        for command in outline(source.text) if may_have_holes(source) else ():
            for mention in re.finditer(r"(?<![\w.])sorry\b", command.text):
                offset = command.start + mention.start()
                if source.place(offset) not in places and not await self.hole_at(offset):
                    span = source.place(command.start), source.place(offset)
                    if faults := await self.worker.errors(source.text, *span):
                        cause = max(faults, key=lambda fault: fault.place or span[0]).message
                        where = f"{self.path.name}:{span[1].line}"
                        messages.append(f"{where}: Lean does not get to this sorry: {cause}")
        return messages

    async def refresh_imports(self) -> bool:
        """Loads the imports again if one has been rebuilt, and says whether it has."""
        if is_stale := await self.worker.is_stale():
            await self._reload()
        return is_stale

    async def _reload(self) -> None:
        setup = await self.workspace.set_up(self.path, text=self.source.text)
        await self.worker.close()
        self.worker = await self.workspace.start_worker(setup, self.source)

    async def _holes_between(self, start: int, stop: int, first_number: int) -> list[Hole]:
        source = self.source
        span = source.text, source.place(start), source.place(stop)
        try:
            found = await self.worker.holes(*span)
        except ImportsChanged:
            await self._reload()
            found = await self.worker.holes(*span)
        return [Hole(number, source, *pair) for number, pair in enumerate(found, first_number)]
