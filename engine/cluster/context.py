"""What one machine keeps between errands: its loaded files and its models."""

import asyncio
import contextlib
import tempfile
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from pathlib import Path

from proofgrove.engine.lean.hole import Hole
from proofgrove.engine.problems.sets import Problem, Unit
from proofgrove.engine.session.document import Document
from proofgrove.engine.session.workspace import Workspace
from proofgrove.engine.source.text import Source

_IDLE_FILES = 4


@dataclass
class _Slot:
    document: Document | None = None
    users: int = 0
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)


class NodeContext:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._slots: dict[object, _Slot] = {}

    async def close(self) -> None:
        await self._let_go(keep=0)
        await self.workspace.aclose()

    @contextlib.asynccontextmanager
    async def opened(self, unit: Unit) -> AsyncIterator[Document]:
        """Gives sole use of the unit's worker. Published units share one if their imports agree."""
        key = unit.path or (unit.project, unit.text[: unit.header])
        slot = self._slots[key] = self._slots.pop(key, _Slot())
        slot.users += 1
        try:
            async with slot.turn:
                slot.document = slot.document or await self._open(unit)
                yield slot.document
        finally:
            slot.users -= 1
            await self._let_go(keep=_IDLE_FILES)

    async def _open(self, unit: Unit) -> Document:
        if unit.path:
            return await self.workspace.open(Path(unit.path), Source(unit.text))
        header = Source(unit.text[: unit.header])
        with tempfile.NamedTemporaryFile(suffix=".lean") as file:
            Path(file.name).write_text(header.text, "utf-8")
            setup = await self.workspace.set_up(Path(file.name), Path(unit.project or file.name))
        return await self.workspace.open(setup.path, header, setup)

    async def _let_go(self, keep: int) -> None:
        idle = [key for key, slot in self._slots.items() if not slot.users]
        for slot in [self._slots.pop(key) for key in idle[: max(len(idle) - keep, 0)]]:
            if slot.document:
                await slot.document.worker.close()


async def pose(document: Document, unit: Unit, problem: Problem) -> Hole | None:
    """The problem's hole, unless Lean rejects its statement."""
    document.source, offset = unit.posed(problem)
    hole = await document.hole_at(offset)
    if hole is None or hole.skip_reason:
        return None
    return None if await document.worker.errors(hole.source.text, hole.start, hole.start) else hole
