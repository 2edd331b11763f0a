"""The time that a search has used."""

import time
from collections.abc import Callable

from proofgrove.engine.runtime.notifier import Notifier
from proofgrove.engine.runtime.tasks import move_on_after


class Clock:
    """It stands until it is started."""

    def __init__(self, limit: float) -> None:
        self._limit = limit
        self._banked = 0.0
        self._since: float | None = None
        self._changed = Notifier()

    def start(self) -> None:
        self._banked, self._since = self.elapsed, time.monotonic()
        self._changed.notify()

    def stop(self) -> None:
        self._banked, self._since = self.elapsed, None

    @property
    def elapsed(self) -> float:
        return self._banked + (0.0 if self._since is None else time.monotonic() - self._since)

    @property
    def limit(self) -> float:
        return self._limit

    @limit.setter
    def limit(self, seconds: float) -> None:
        self._limit = seconds
        self._changed.notify()

    def shorten(self, seconds: float) -> None:
        """Leaves at most this much time."""
        self.limit = min(self._limit, self.elapsed + seconds)

    @property
    def remaining(self) -> float:
        return max(self._limit - self.elapsed, 0.0)

    async def reach(self, seconds: float) -> None:
        await self._wait(lambda: seconds)

    async def run_out(self) -> None:
        await self._wait(lambda: self._limit)

    async def _wait(self, target: Callable[[], float]) -> None:
        while (left := target() - self.elapsed) > 0:
            async with move_on_after(None if self._since is None else left):
                await self._changed.wait()
