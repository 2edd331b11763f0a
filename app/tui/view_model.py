"""What is selected and shown. Keys change it, and every widget is drawn from it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from proofgrove.app.tui.rows import SearchView
from proofgrove.app.tui.tree_cursor import TreeCursor
from proofgrove.engine.recording.history import NOW, History

if TYPE_CHECKING:  # A replay starts sooner without the prover's modules.
    from proofgrove.app.tui.project.selection import Selection

_NO_SEARCH = History()


@dataclass
class ViewModel:
    selection: "Selection | None" = None
    """The project's sorries, and the chosen one. A replay has `traces` in its place."""
    traces: list[Path] = field(default_factory=list)
    history: History = _NO_SEARCH
    """The search that is shown."""
    moment: int = NOW
    cursor: TreeCursor = field(default_factory=TreeCursor)
    front_panel: int = 0
    """Which of the panels that share one place on a small screen is shown."""
    activity: str = ""
    """What the user is waiting for, such as a file being loaded."""
    needs_redraw: bool = True
    """For changes other than new events, which the screen notices by itself."""

    @property
    def view(self) -> SearchView:
        return SearchView(self.history, self.moment)

    def update(self) -> None:
        """Catches up with the session and the search."""
        if selection := self.selection:
            selection.update()
            self.show_history(selection.sorry.history if selection.sorry else _NO_SEARCH)
        self.cursor.update(self.view)
        self.needs_redraw = False

    def mark_changed(self) -> None:
        self.needs_redraw = True

    def show_activity(self, activity: str) -> None:
        self.activity, self.needs_redraw = activity, True

    def show_history(self, history: History) -> None:
        if history is not self.history:
            self.history, self.moment, self.needs_redraw = history, NOW, True

    def go_to_moment(self, moment: int) -> None:
        self.moment = max(moment, 1) if moment < len(self.history) else NOW
        self.cursor.is_following = True
