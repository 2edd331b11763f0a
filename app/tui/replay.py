"""The interface on recorded searches. It needs no Lean, and follows a growing trace."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import ClassVar

from textual.binding import BindingType
from textual.content import Content
from textual.widgets import OptionList

from proofgrove.app.tui.components.inspector import text
from proofgrove.app.tui.viewer import Viewer, key
from proofgrove.engine import events
from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.recording.history import NOW, History
from proofgrove.engine.recording.trace import TraceReader
from proofgrove.engine.source.text import Place

_POLL_SECONDS = 0.05
_CHUNK = 1 << 18
_SHORTEST_SHOW = 10.0
"""Seconds over which a quicker search is played."""


def _label(path: Path) -> Content:
    try:
        first = TraceReader(path).read(1)
        when = time.strftime("%d %b %H:%M ", time.localtime(path.stat().st_mtime))
    except (ProofgroveError, OSError):
        return text(path.name)
    start = first[0] if first else None
    name = start.declaration if isinstance(start, events.SearchStarted) else path.stem
    return text(f"{name} ") + text(when, "$text-muted")


class Replay(Viewer):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("space", "play", "Play", "Play the search, or pause it", show=True),
        key("n", "scrub(1)", "Step", "Step one event", show=True),
    ]

    def __init__(self, paths: list[Path]) -> None:
        super().__init__()
        self._paths = paths
        self._reader: TraceReader | None = TraceReader(paths[0])
        self._playhead: float | None = None

    def on_mount(self) -> None:
        self.sidebar.border_title = "Traces"
        self.sidebar.set_options(map(_label, self._paths)).highlighted = 0
        self.proof_tree.focus()
        self.set_interval(_POLL_SECONDS, self._advance)

    def on_option_list_option_highlighted(self, chosen: OptionList.OptionHighlighted) -> None:
        self.show_history(History())
        self._reader = self._playhead = None
        try:
            self._reader = TraceReader(self._paths[chosen.option_index])
        except ProofgroveError as error:
            self.tell(str(error), is_bad=True)

    def _advance(self) -> None:
        history = self.history
        try:
            for event in self._reader.read(_CHUNK) if self._reader else ():
                history.add(event)
        except ProofgroveError as error:
            self._reader = None
            self.tell(str(error), is_bad=True)
        if self._playhead is not None:
            self._playhead += _POLL_SECONDS * min(history.time_at(NOW) / _SHORTEST_SHOW, 1)
            self.go_to_moment(history.moment_at(self._playhead))
            self._playhead = None if self.moment == NOW else self._playhead

    def action_play(self) -> None:
        start = 0.0 if self.moment == NOW else self.history.time_at(self.moment)
        self._playhead = start if self._playhead is None else None

    def redraw(self) -> None:
        if start := self.history.start:
            self.source_view.show(
                start.excerpt, start.excerpt_line, Place(start.line, start.column), ()
            )
        super().redraw()

    def status_parts(self) -> Iterator[Content]:
        if start := self.history.start:
            yield text(f"{Path(start.file).name}:{start.line}")
        if self.moment == NOW and not self.view.ending:
            yield text("no end recorded yet; following", "$text-accent")
        yield from super().status_parts()
