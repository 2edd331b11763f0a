"""Opens files as documents, each with its toolchain, its project's set-up and a worker."""

import asyncio
import contextlib
import copy
import os
from collections.abc import Callable
from pathlib import Path
from typing import Self

import psutil

from proofgrove.engine.host import Host
from proofgrove.engine.lean import caches
from proofgrove.engine.lean.build import build_worker
from proofgrove.engine.lean.project import FileSetup, project_folder, set_up
from proofgrove.engine.lean.toolchain import Toolchain, find_pin, find_toolchain
from proofgrove.engine.lean.worker import Worker
from proofgrove.engine.model.pool import ModelPool
from proofgrove.engine.proof.self_test import require_sound
from proofgrove.engine.session.document import Document
from proofgrove.engine.settings import Settings
from proofgrove.engine.source.text import Source


def _threads(settings: Settings) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return settings.threads or cores or 1


class Workspace:
    """What the open files share: their settings, toolchains and models.

    `look_up` gives each file its own settings. Without it, `settings` hold for all.
    """

    def __init__(
        self, settings: Settings, host: Host, look_up: Callable[[Path], Settings] | None = None
    ) -> None:
        self.settings = settings
        self.host = host
        self.models = ModelPool()
        self._look_up = look_up
        self._toolchains: dict[Path | None, Toolchain] = {}

    async def aclose(self) -> None:
        await self.models.close()

    def settings_for(self, path: Path) -> Settings:
        return self._look_up(path) if self._look_up else self.settings

    def under(self, settings: Settings) -> Self:
        """The same workspace, with these settings for every file."""
        twin = copy.copy(self)
        twin.settings, twin._look_up = settings, None
        return twin

    @property
    def threads(self) -> int:
        return _threads(self.settings)

    async def toolchain(self, path: Path) -> Toolchain:
        folder = project_folder(path.resolve())
        pin = find_pin(folder)
        key = pin.file if pin else None
        if key not in self._toolchains:
            self._toolchains[key] = await find_toolchain(
                folder,
                self.host,
                any_lean=self.settings.any_lean,
                install=self.settings.install_lean,
            )
        return self._toolchains[key]

    async def set_up(
        self, path: Path, project: Path | None = None, text: str | None = None
    ) -> FileSetup:
        """`project` is for a file that lies outside the project whose modules it imports.

        `text` is what the file holds in an editor, whose imports may not be saved yet.
        """
        within = (project or path).resolve()
        toolchain = await self.toolchain(within)
        build = self.settings.build
        return await set_up(path.resolve(), within, text, toolchain, self.host, build=build)

    async def worker_program(self, toolchain: Toolchain) -> Path:
        program = await build_worker(toolchain, self.host)
        await require_sound(program, toolchain)
        return program

    async def start_worker(self, setup: FileSetup, source: Source) -> Worker:
        program = await self.worker_program(setup.toolchain)
        self.host.status(f"Loading {setup.path.name}")
        settings = self.settings_for(setup.path)
        memory = round(settings.memory * 2**30) or psutil.virtual_memory().total // 2
        return Worker(program, setup, source.text, threads=_threads(settings), memory_limit=memory)

    async def open(self, path: Path, source: Source, setup: FileSetup | None = None) -> Document:
        starting = self.start_worker(setup, source) if setup else self._start_early(path, source)
        return Document(self, path, source, await starting)

    async def _start_early(self, path: Path, source: Source) -> Worker:
        """Lake takes as long as the imports do, so they load meanwhile, as it last named them."""
        async with contextlib.AsyncExitStack() as undo:
            if guess := caches.last_setup(path.resolve(), await self.toolchain(path)):
                early = await self.start_worker(guess, source)
                undo.push_async_callback(asyncio.wait, [asyncio.create_task(early.preload())])
                undo.push_async_callback(early.close)
            setup = await self.set_up(path, text=source.text)
            if setup == guess and not await early.is_stale():
                undo.pop_all()
                return early
        caches.store_setup(setup)
        return await self.start_worker(setup, source)
