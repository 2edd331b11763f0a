"""A task, and what a node keeps between tasks: its loaded files and its models."""

import asyncio
import contextlib
import tempfile
from collections import defaultdict
from collections.abc import AsyncIterator, Hashable
from pathlib import Path
from typing import Protocol, TypeVar

from proofgrove.engine.lean.hole import Hole
from proofgrove.engine.problems.sets import Problem, Unit
from proofgrove.engine.session.document import Document
from proofgrove.engine.session.workspace import Workspace
from proofgrove.engine.source.text import Source

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)

_IDLE_FILES = 4


class Task(Protocol[T_co]):
    """It may be run twice, so it only computes. Whoever asked for it stores the result."""

    @property
    def file(self) -> str | None:
        """Tasks with the same file go to the node that has it loaded."""

    async def run(self, node: "NodeContext") -> T_co: ...


class NodeContext:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.cores = workspace.threads
        self._locks: defaultdict[Hashable, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._idle: dict[Hashable, Document] = {}
        """The most recently used last."""

    async def run(self, task: Task[T]) -> T:
        return await task.run(self)

    async def aclose(self) -> None:
        await self._close_idle(keep=0)
        await self.workspace.aclose()

    @contextlib.asynccontextmanager
    async def opened(self, unit: Unit) -> AsyncIterator[Document]:
        """Gives sole use of the unit's worker. Published units share one if their imports agree."""
        key = unit.path or (unit.project, unit.text[: unit.header])
        async with self._locks[key]:
            document = self._idle.pop(key, None) or await self._open(unit)
            try:
                yield document
            finally:
                self._idle[key] = document
                await self._close_idle(keep=_IDLE_FILES)

    async def _open(self, unit: Unit) -> Document:
        if unit.path:
            return await self.workspace.open(Path(unit.path), Source(unit.text))
        header = Source(unit.text[: unit.header])
        with tempfile.NamedTemporaryFile(suffix=".lean") as file:
            Path(file.name).write_text(header.text, "utf-8")
            setup = await self.workspace.set_up(Path(file.name), Path(unit.project or file.name))
        return await self.workspace.open(setup.path, header, setup)

    async def _close_idle(self, keep: int) -> None:
        while len(self._idle) > keep:
            await self._idle.pop(next(iter(self._idle))).worker.close()


async def pose(document: Document, unit: Unit, problem: Problem) -> Hole | None:
    """The problem's hole, unless Lean rejects its statement."""
    document.source, offset = unit.posed(problem)
    hole = await document.hole_at(offset)
    if hole is None or hole.skip_reason:
        return None
    return None if await document.worker.errors(hole.source.text, hole.start, hole.start) else hole
