"""How the search ended, or what to do next: the top of the inspector."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from textual.content import Content

from proofgrove.app.rendering import remaining_errors, rests_on
from proofgrove.app.tui.components.styled import badge, heading, text
from proofgrove.app.tui.view_model import ViewModel
from proofgrove.engine.proof.outcome import CONJECTURES_TITLE, Outcome
from proofgrove.engine.recording.history import NOW, History
from proofgrove.engine.runtime.display import counted

if TYPE_CHECKING:
    from proofgrove.app.tui.project.selection import Selection

_NOTHING_LEFT = "No sorry is left here."


def summary(model: ViewModel) -> Iterator[Content]:
    selection = model.selection
    if selection and selection.problem:
        yield text(f"{selection.problem}\n", "$text-error")
    if ending := model.view.ending:
        yield badge(ending.status) + text(f"  {ending.reason}")
        if ending.proof and ending.depends_on:
            yield text(f"{rests_on(ending.depends_on)}.", "$text-warning")
        yield text(f"{ending.proof}\n" if ending.proof else "")
    if selection:
        yield from _selected(selection)


def _selected(selection: "Selection") -> Iterator[Content]:
    sorry, file = selection.sorry, selection.file
    if sorry and sorry.outcome:
        yield from _outcome(sorry.outcome, sorry.history)
    if sorry and not sorry.history.start:
        yield text("\n\n".join(sorry.hole.goals))
        yield heading(sorry.hole.skip_reason or "Enter searches for a proof.")
    elif not sorry and selection.files.root and not selection.problem:
        yield text(_file_advice(selection))
    for message in (file.unread or ()) if file else ():
        yield text(f"\n{message}", "$text-warning")


def _outcome(outcome: Outcome, history: History) -> Iterator[Content]:
    """What the outcome adds to the search's last event."""
    ending = history.endings.last(NOW)
    if outcome.status == "open" and not (ending and ending.reason == outcome.reason):
        yield text(f"{outcome.reason}\n", "$text-error")
    if outcome.errors:
        yield text(f"{remaining_errors(outcome)}\n", "$text-error")
    if skeleton := outcome.skeleton:
        yield text("The best partial proof (s inserts it)", "bold $text-primary")
        if skeleton.depends_on:
            yield text(f"{rests_on(skeleton.depends_on)}.", "$text-warning")
        yield text(f"{skeleton.script}\n")
    if outcome.conjectures:
        yield text(CONJECTURES_TITLE, "bold $text-primary")
        yield text("\n".join(outcome.conjectures) + "\n")


def _file_advice(selection: "Selection") -> str:
    file = selection.file
    if file is None:
        return "Enter opens the file." if selection.files.paths else _NOTHING_LEFT
    if file.tracked_holes:
        return "Choose a sorry."
    if file.unread is None:
        return "Lean is checking the file."
    if file.unread:
        return "Sorries are left that cannot be searched."
    if file.errors:
        return f"The file has {counted(len(file.errors), 'error')}:\n{file.errors[0].message}"
    return _NOTHING_LEFT
