"""Notices when files are saved."""

import asyncio
import os
from collections.abc import Callable, Iterable
from pathlib import Path

from watchdog.events import FileSystemEvent, FileSystemEventHandler
from watchdog.observers import Observer

from proofgrove.engine.runtime.folders import real_path

_DEBOUNCE_SECONDS = 0.15
_CHANGES = ("created", "modified", "moved", "deleted")


class Watcher(FileSystemEventHandler):
    """It watches folders, not files, as many editors save by renaming a new file into place."""

    def __init__(self, folders: Iterable[Path], saved: Callable[[Path], object]) -> None:
        self._loop = asyncio.get_running_loop()
        self._saved = saved
        self._timers: dict[Path, asyncio.TimerHandle] = {}
        # On macOS, watchdog drops the events of a folder that is not named as the disk spells it.
        self._folders = {real_path(folder): folder for folder in folders}
        self._observer = Observer()
        # The system allows few watches, and a recursive one would take in all of `.lake`.
        for folder in self._folders:
            self._observer.schedule(self, str(folder))
        self._observer.start()

    def stop(self) -> None:
        self._observer.stop()
        self._observer.join()
        for timer in self._timers.values():
            timer.cancel()

    def on_any_event(self, event: FileSystemEvent) -> None:
        for name in (event.src_path, event.dest_path) if event.event_type in _CHANGES else ():
            if (path := Path(os.fsdecode(name))).suffix == ".lean":
                folder = self._folders.get(path.parent, path.parent)
                self._loop.call_soon_threadsafe(self._debounce, folder / path.name)

    def _debounce(self, path: Path) -> None:
        if path in self._timers:
            self._timers[path].cancel()
        self._timers[path] = self._loop.call_later(_DEBOUNCE_SECONDS, self._saved, path)
