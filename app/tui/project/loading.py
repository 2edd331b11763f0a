"""Opens the listed files in Lean, and loads them again when they are saved."""

import asyncio
import os
from pathlib import Path

from proofgrove.app.tui.project.file_list import FileList
from proofgrove.app.tui.project.selection import Selection
from proofgrove.app.tui.project.watching import Watcher
from proofgrove.app.tui.search_screen import SearchScreen
from proofgrove.engine.runtime.failures import explained
from proofgrove.engine.session.session import OpenFile
from proofgrove.engine.source.disk import read_source


class Loader:
    def __init__(self, screen: SearchScreen, selection: Selection) -> None:
        self._screen = screen
        self._selection = selection
        self._watcher: Watcher | None = None

    async def open(self, root: Path) -> None:
        """Lists the files, and loads the first. It raises if `root` itself is of no use."""
        files = self._selection.files = await asyncio.to_thread(FileList.read, root)
        try:
            self._watcher = Watcher(files.folders, self._reload_saved)
        except OSError as error:
            self._screen.show_error(f"Saved files will not reload by themselves: {error}.")
        self._screen.model.mark_changed()
        if files.paths:
            first = min(files.paths - files.problems.keys() or files.paths)
            self._selection.select(first)
            await self.load(first)
            if root.is_file() and first in files.problems:
                raise files.problems[first]

    def stop_watching(self) -> None:
        if self._watcher:
            self._watcher.stop()

    async def load(self, path: Path) -> None:
        if os.path.isdir(path):
            return  # A folder that could not be listed.
        problems = self._selection.files.problems
        try:
            file = await self._selection.session.load(path, read_source(path))
            problems.pop(path, None)
            self._screen.app.run_worker(self._find_errors(file))
        except Exception as error:
            problems[path] = explained(error)
        self._screen.model.show_activity("")

    async def _find_errors(self, file: OpenFile) -> None:
        source = file.source
        try:
            await self._selection.session.find_errors(file)
        except Exception as error:
            if source is file.source:
                self._selection.files.problems[file.path] = explained(error)
                self._screen.model.mark_changed()

    def _reload_saved(self, path: Path) -> None:
        self._selection.files.add_saved(path)
        if path in self._selection.files.paths:
            self._screen.model.mark_changed()
            if path in self._selection.session.files:
                self._screen.app.run_worker(self.load(path))
