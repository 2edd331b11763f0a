"""The line that says what is going on, and how far the search has come."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from textual.content import Content
from textual.widgets import Static

from proofgrove.app.tui.components.styled import badge, text
from proofgrove.app.tui.rows import SearchView
from proofgrove.app.tui.view_model import ViewModel
from proofgrove.engine.recording.history import NOW
from proofgrove.engine.runtime.display import counted

if TYPE_CHECKING:
    from proofgrove.app.tui.project.selection import Selection


def _trace(view: SearchView) -> Iterator[Content]:
    if start := view.history.start:
        yield text(f"{Path(start.file).name}:{start.line}")
    if view.moment == NOW and not view.ending:
        yield text("no end recorded yet; following", "$text-accent")


def _running_search(selection: "Selection") -> Iterator[Content]:
    if job := selection.running_job:
        phase = job.stepper.next_phase
        paused = f"⏸ paused{f' before {phase}' if phase else ''}"
        yield text(paused, "bold $text-warning") if job.stepper.is_paused else text("◐ searching")
        if focus := job.expander.frontier.focus:
            yield text(f"focused on `{focus.step[:20]}`")


def _progress(view: SearchView) -> Iterator[Content]:
    history, moment = view.history, view.moment
    if view.ending:
        yield badge(view.ending.status)
    if moment < len(history):
        yield text(f"◀ event {moment:,} of {len(history):,}; l returns", "bold $text-warning")
    if history.start:
        yield text(f"{history.time_at(moment):.1f} s")
        yield text(counted(int(history.total("new", moment)), "node"))
        yield text(counted(int(history.total("checks", moment)), "check"))


def _what_is_next(selection: "Selection") -> Iterator[Content]:
    outcome = selection.outcome
    if outcome and outcome.status in ("proved", "conditional", "open"):
        yield text("a applies, d previews" if outcome.fill else "Enter searches on", "bold")
    if queued := sum(sorry.is_busy and not sorry.is_searching for sorry in selection.sorries):
        yield text(f"{queued} queued")


class StatusLine(Static):
    def __init__(self, model: ViewModel) -> None:
        super().__init__()
        self._model = model

    def redraw(self) -> None:
        model, view = self._model, self._model.view
        parts = [text(f"{model.activity}…", "$text-accent")] if model.activity else []
        if selection := model.selection:
            parts += [*_running_search(selection), *_progress(view), *_what_is_next(selection)]
        else:
            parts += [*_trace(view), *_progress(view)]
        self.update(Content(" · ").join(parts), layout=False)
