"""The interface on recorded searches. It needs no Lean, and follows a growing trace."""

from collections.abc import Iterable
from pathlib import Path
from typing import ClassVar

from textual.app import App, SystemCommand
from textual.binding import BindingType
from textual.screen import Screen

from proofgrove.app.tui.components.trace_list import TraceList
from proofgrove.app.tui.keys import key
from proofgrove.app.tui.search_screen import SearchScreen
from proofgrove.app.tui.view_model import ViewModel
from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.recording.history import NOW, History
from proofgrove.engine.recording.trace import TraceReader

_POLL_SECONDS = 0.05
_BYTES_PER_POLL = 1 << 18
_SHORTEST_PLAY = 10.0
"""Seconds over which a quicker search is played."""


class ReplayApp(App[ProofgroveError]):
    TITLE = "Proofgrove"
    CSS_PATH = "styles.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [
        key("space", "play", "Play", "Play the search, or pause it", show=True),
        key("n", "step", "Step", "Step one event", show=True),
    ]

    def __init__(self, traces: list[Path]) -> None:
        super().__init__()
        self.model = ViewModel(traces=traces, history=History())
        self._search_screen = SearchScreen(self.model, self.BINDINGS)
        self._reader: TraceReader | None = TraceReader(traces[0])
        self._played_seconds: float | None = None
        """None unless the search is being played."""

    def get_default_screen(self) -> Screen[None]:
        return self._search_screen

    def get_system_commands(self, screen: Screen[object]) -> Iterable[SystemCommand]:
        return *self._search_screen.palette_commands(), *super().get_system_commands(screen)

    def on_mount(self) -> None:
        self.set_interval(_POLL_SECONDS, self._read_on)
        self.set_interval(_POLL_SECONDS, self._play_on)

    def on_trace_list_cursor_moved(self, moved: TraceList.CursorMoved) -> None:
        self.model.show_history(History())
        self._reader = self._played_seconds = None
        try:
            self._reader = TraceReader(moved.trace)
        except ProofgroveError as error:
            self._search_screen.show_error(str(error))

    def _read_on(self) -> None:
        try:
            self.model.history.extend(self._reader.read(_BYTES_PER_POLL) if self._reader else ())
        except ProofgroveError as error:
            self._reader = None
            self._search_screen.show_error(str(error))

    def _play_on(self) -> None:
        if self._played_seconds is not None:
            history = self.model.history
            self._played_seconds += _POLL_SECONDS * min(history.time_at(NOW) / _SHORTEST_PLAY, 1)
            self._search_screen.go_to_moment(history.moment_at(self._played_seconds))
            if self.model.moment == NOW:
                self._played_seconds = None

    def action_play(self) -> None:
        moment = self.model.moment
        start = 0.0 if moment == NOW else self.model.history.time_at(moment)
        self._played_seconds = start if self._played_seconds is None else None

    def action_step(self) -> None:
        self._search_screen.action_move_in_time(1)
