"""The list of recorded searches."""

import time
from dataclasses import dataclass
from pathlib import Path

from textual.content import Content
from textual.message import Message
from textual.widgets import OptionList

from proofgrove.app.tui.components.styled import text
from proofgrove.engine import events
from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.recording.trace import TraceReader


def _label(path: Path) -> Content:
    try:
        first = TraceReader(path).read(1)
        when = time.strftime("%d %b %H:%M ", time.localtime(path.stat().st_mtime))
    except (ProofgroveError, OSError):
        return text(path.name)
    start = first[0] if first else None
    name = start.declaration if isinstance(start, events.SearchStarted) else path.stem
    return text(f"{name} ") + text(when, "$text-muted")


class TraceList(OptionList):
    BORDER_TITLE = "Traces"

    @dataclass
    class CursorMoved(Message):
        trace: Path

    def __init__(self, traces: list[Path]) -> None:
        super().__init__(*map(_label, traces), id="sidebar")
        self._traces = traces

    def on_option_list_option_highlighted(self, moved: OptionList.OptionHighlighted) -> None:
        self.post_message(self.CursorMoved(self._traces[moved.option_index]))
