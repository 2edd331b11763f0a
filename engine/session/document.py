"""An open Lean file: its working text, its worker, its holes and the searches on them."""

import math
import re
from collections.abc import AsyncIterator, Coroutine, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar

from proofgrove.engine import events
from proofgrove.engine.lean.hole import Hole
from proofgrove.engine.lean.protocol import HoleReport
from proofgrove.engine.lean.results import Fault, State
from proofgrove.engine.lean.supervisor import ImportsChanged
from proofgrove.engine.lean.watchdog import SlowCommand, watched
from proofgrove.engine.lean.worker import Worker
from proofgrove.engine.proof.outcome import Outcome
from proofgrove.engine.proof.user_tactic import try_tactic
from proofgrove.engine.session.job import Job
from proofgrove.engine.session.measures import with_likely_measure
from proofgrove.engine.settings import Settings
from proofgrove.engine.source.outline import outline
from proofgrove.engine.source.survey import sorry_words
from proofgrove.engine.source.text import Place, Source

if TYPE_CHECKING:
    from proofgrove.engine.session.workspace import Workspace

T = TypeVar("T")

# Lean finds the holes. This only says how far into the file it has to look.
_MENTION = re.compile("sorry|admit")


def may_have_holes(source: Source) -> bool:
    return _MENTION.search(source.text) is not None


class Document:
    """`source` may be set to any text. The worker keeps what stands above the first change."""

    def __init__(self, workspace: "Workspace", path: Path, source: Source, worker: Worker) -> None:
        self.workspace = workspace
        self.path = path
        self.source = source
        self.worker = worker
        self.imports_version = 0
        """It rises whenever the imports are loaded anew."""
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

    def search(
        self, hole: Hole, listener: events.Listener | None = None, settings: Settings | None = None
    ) -> Job:
        """The search starts when the job is run. The hole must have no `skip_reason`."""
        return Job(self.worker, hole, settings or self.settings, self.workspace.models, listener)

    async def try_tactic(self, hole: Hole, text: str) -> Outcome:
        return await try_tactic(self.worker, hole, text, self.settings.check_seconds)

    async def errors(self, source: Source) -> list[Fault]:
        return await self.worker.errors(source.text, Place(1, 0), source.end)

    async def unread_sorries(self, known: Sequence[Hole] = ()) -> list[str]:
        """A message for each sorry that is no hole: an error hides it, or it is not spelled out."""
        try:
            found = [*await self._hidden_by_errors(known), *await self._unseen()]
        except SlowCommand as slow:
            return [f"{slow.cause} Sorries below it were not looked for."]
        return [f"{self.path.name}:{line}: {message}" for line, message in sorted(found)]

    async def _hidden_by_errors(self, known: Sequence[Hole]) -> list[tuple[int, str]]:
        source, places, found = self.source, {hole.start for hole in known}, []
        for command in outline(source.text) if may_have_holes(source) else ():
            for mention in re.finditer(r"(?<![\w.])(sorry|admit)\b", command.text):
                span = source.place(command.start), source.place(command.start + mention.start())
                if span[1] in places or await self._read(span[1], span[1]):
                    continue
                if faults := await self._watched(self.worker.errors(source.text, *span)):
                    cause = max(faults, key=lambda fault: fault.place or span[0]).message
                    found.append((span[1].line, f"Lean does not get to this sorry: {cause}"))
        return found

    async def _unseen(self) -> list[tuple[int, str]]:
        source = self.source
        mentions = sorry_words([source]).finditer(source.text)
        last = max((mention.start() for mention in mentions), default=0)
        places = await self._watched(self.worker.unseen_sorries(source.text, source.place(last)))
        words = (re.split(r"[\s,;)\]⟩]", source.line(p.line)[p.column :]) for p in places)
        return [
            (place.line, f"`{word}` leaves a sorry. Write `sorry` in its place to have it filled")
            for place, [word, *_] in zip(places, words, strict=True)
        ]

    async def refresh_imports(self) -> bool:
        """Loads the imports again if one has been rebuilt, and says whether it has."""
        if is_stale := await self.worker.is_stale():
            await self._reload()
        return is_stale

    async def _reload(self) -> None:
        setup = await self.workspace.set_up(self.path, text=self.source.text)
        await self.worker.close()
        self.worker = await self.workspace.start_worker(setup, self.source)
        self.imports_version += 1

    async def _holes_between(self, start: int, stop: int, first_number: int) -> list[Hole]:
        source = self.source
        found = await self._read(source.place(start), source.place(stop))
        return [
            await with_likely_measure(self.worker, Hole(n, source, *pair, self.imports_version))
            for n, pair in enumerate(found, first_number)
        ]

    async def _read(self, start: Place, stop: Place) -> list[tuple[HoleReport, State | None]]:
        text = self.source.text
        try:
            return await self._watched(self.worker.holes(text, start, stop))
        except ImportsChanged:
            await self._reload()
            return await self._watched(self.worker.holes(text, start, stop))

    async def _watched(self, work: Coroutine[None, None, T]) -> T:
        return await watched(self.worker, work, self.settings.command_seconds, self.deadline)
