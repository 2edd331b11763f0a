"""Pauses a search, and lets it go on one phase at a time."""

import asyncio
from collections.abc import Callable
from typing import Literal, get_args

from proofgrove.engine.runtime.clock import Clock

Phase = Literal["select", "propose", "check", "update"]
_PHASES: tuple[Phase, ...] = get_args(Phase)


class Stepper:
    """While paused, the clock stands. Work that has entered a phase still finishes it."""

    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self.is_paused = False
        self.on_wait: Callable[[], None] = lambda: None
        """Is called when work comes to wait for a phase, which no event announces."""
        self._waiting: list[tuple[Phase, asyncio.Future[None]]] = []
        self._steps = 0
        self._to_update = False

    @property
    def next_phase(self) -> Phase | None:
        """Expansions under way come first, so that stepping soon follows a single one."""
        return max((phase for phase, _ in self._waiting), key=_PHASES.index, default=None)

    def pause(self) -> None:
        self.is_paused, self._steps, self._to_update = True, 0, False
        self.clock.stop()

    def resume(self) -> None:
        self.is_paused = False
        self.clock.start()
        while self._waiting:
            self._release()

    def step(self, *, whole_expansion: bool = False) -> None:
        self._to_update = whole_expansion
        if self._waiting:
            self._release()
        else:
            self._steps = 1

    async def enter(self, phase: Phase) -> None:
        if not self.is_paused:
            return
        entry = phase, asyncio.Future[None]()
        self._waiting.append(entry)
        self.on_wait()
        if self._steps or (self._to_update and phase != "select"):
            self._steps = 0
            self._release()
        try:
            await entry[1]
        finally:
            if entry in self._waiting:
                self._waiting.remove(entry)

    def _release(self) -> None:
        entry = next(entry for entry in self._waiting if entry[0] == self.next_phase)
        self._waiting.remove(entry)
        self._to_update &= entry[0] != "update"
        if not entry[1].done():
            entry[1].set_result(None)
