"""The screen that shows a search at any of its moments, live or recorded."""

import re
import time
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult, SystemCommand
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.dom import DOMNode
from textual.screen import Screen
from textual.widgets import Footer

from proofgrove.app.export import export_page
from proofgrove.app.tui.components.dialogs import Page
from proofgrove.app.tui.components.inspector import Inspector
from proofgrove.app.tui.components.proof_tree import ProofTree
from proofgrove.app.tui.components.sorry_list import SorryList
from proofgrove.app.tui.components.source_view import SourceView
from proofgrove.app.tui.components.statistics import Statistics
from proofgrove.app.tui.components.status_line import StatusLine
from proofgrove.app.tui.components.trace_list import TraceList
from proofgrove.app.tui.keys import help_text, key
from proofgrove.app.tui.rows import Row
from proofgrove.app.tui.view_model import ViewModel
from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.recording.history import NOW
from proofgrove.engine.runtime.display import printable

_TICK_SECONDS = 0.05
_DRAWING_SHARE = 0.04
"""Of one core. The more a redraw costs, the more rarely a running search is redrawn."""
_SLOWEST_REDRAW = 1.0
_JUMPS_PER_SEARCH = 20


class SearchScreen(Screen[None]):
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (140, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-short"), (20, "-tall")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        key("comma", "move_in_time(-1)", "Back", "Step one event back in time"),
        key("full_stop", "move_in_time(1)", "Forward", "Step one event forward"),
        key("less_than_sign", "jump_in_time(-1)", "Rewind", "Scrub back"),
        key("greater_than_sign", "jump_in_time(1)", "Wind on", "Scrub forward"),
        key("l", "follow", "Live", "Return to the present, and follow the search"),
        key("w", "toggle_only_proof", "Walk", "Walk through the proof, state by state"),
        key("y", "copy", "Copy", "Copy the proof, or else the goal"),
        key("H", "export", "Export", "Save the tree as one HTML page"),
        key(
            "i",
            "next_panel",
            "Panel",
            "Inspector, source or statistics, on a small screen",
            show=True,
        ),
        key("question_mark", "help", "Help", "Show the keys", show=True),
        key("q", "app.quit", "Quit", "Quit", show=True),
    ]

    def __init__(self, model: ViewModel, app_keys: Sequence[BindingType]) -> None:
        """`app_keys` are the application's own, in the order in which the help lists them."""
        super().__init__()
        self.model = model
        self._app_keys = app_keys
        self._sidebar = SorryList(model.selection) if model.selection else TraceList(model.traces)
        self._proof_tree = ProofTree(model.cursor)
        self._inspector = Inspector(model)
        self._panels = self._inspector, SourceView(model), Statistics(model)
        self._status_line = StatusLine(model)
        self._drawn_events = 0
        self._next_redraw = 0.0

    def compose(self) -> ComposeResult:
        yield Container(self._sidebar, self._proof_tree, *self._panels, id="panels")
        yield self._status_line
        yield Footer(compact=True)

    def on_mount(self) -> None:
        self.app.animation_level = "none"
        if self.model.traces:
            self.set_focus(self._proof_tree)
        self._show_front_panel()
        self.set_interval(_TICK_SECONDS, self._redraw_if_due)

    def _redraw_if_due(self) -> None:
        has_grown = len(self.model.history) != self._drawn_events
        is_due = self.model.needs_redraw or (has_grown and time.monotonic() > self._next_redraw)
        # The timer outlives the panels by a moment when the application ends.
        if is_due and self.app.is_running and self._inspector.is_attached:
            start = time.process_time()
            self.redraw()
            self.call_after_refresh(self._schedule_redraw, start)

    def _schedule_redraw(self, start: float) -> None:
        pause = min((time.process_time() - start) / _DRAWING_SHARE, _SLOWEST_REDRAW)
        self._next_redraw = time.monotonic() + pause

    def redraw(self) -> None:
        self.model.update()
        self._drawn_events = len(self.model.history)
        self._next_redraw = time.monotonic() + _SLOWEST_REDRAW
        if isinstance(self._sidebar, SorryList):
            self._sidebar.redraw()
        for widget in (self._proof_tree, *self._panels, self._status_line):
            widget.redraw()

    def _show_front_panel(self) -> None:
        for index, panel in enumerate(self._panels):
            panel.set_class(index == self.model.front_panel, "in-front")

    def on_sorry_list_cursor_moved(self) -> None:
        self.redraw()

    def on_proof_tree_cursor_moved(self) -> None:
        self._inspector.redraw()

    def show_notice(self, message: str) -> None:
        self.notify(printable(message), timeout=4, markup=False)

    def show_error(self, message: str) -> None:
        self.notify(printable(message), severity="error", timeout=12, markup=False)

    def go_to_moment(self, moment: int) -> None:
        self.model.go_to_moment(moment)
        self.redraw()

    def go_to_node(self, number: int) -> None:
        self.model.cursor.go_to(Row(self.model.history.nodes[number]))
        self._proof_tree.show_cursor()

    def action_move_in_time(self, events: int) -> None:
        self.go_to_moment(min(self.model.moment, len(self.model.history)) + events)

    def action_jump_in_time(self, direction: int) -> None:
        self.action_move_in_time(direction * (len(self.model.history) // _JUMPS_PER_SEARCH + 1))

    def action_follow(self) -> None:
        self.model.cursor.only_proof = False
        self.go_to_moment(NOW)

    def action_toggle_only_proof(self) -> None:
        if path := self.model.view.proof_path:
            self.model.cursor.only_proof = not self.model.cursor.only_proof
            self.go_to_node(path[0])
            self.set_focus(self._proof_tree)
        else:
            self.show_notice("There is no proof to walk through yet.")

    def action_copy(self) -> None:
        ending, row = self.model.view.ending, self.model.cursor.row
        if ending and ending.proof:
            self.app.copy_to_clipboard(ending.proof)
            self.show_notice("Copied the proof.")
        elif row:
            self.app.copy_to_clipboard("\n\n".join(row.node.added.goals))
            self.show_notice("Copied the goal.")

    def action_export(self) -> None:
        history = self.model.history
        if history.start is None:
            self.show_notice("There is no search to export yet.")
            return
        name = re.sub(r"[^\w.-]", "_", history.start.declaration)[:80]
        path = Path(f"{name}-{time.strftime('%Y%m%d-%H%M%S')}.html").resolve()
        try:
            export_page(history, path)
            self.show_notice(f"Saved {path}")
        except ProofgroveError as error:
            self.show_error(str(error))

    def action_next_panel(self) -> None:
        self.model.front_panel = (self.model.front_panel + 1) % len(self._panels)
        self._show_front_panel()

    def _keys(self) -> list[tuple[DOMNode, Binding]]:
        owned = (self.app, self._app_keys), (self, self.BINDINGS)
        return [(owner, b) for owner, keys in owned for b in keys if isinstance(b, Binding)]

    def action_help(self) -> None:
        self.app.push_screen(Page("Keys", help_text(self.app, (b for _, b in self._keys()))))

    def palette_commands(self) -> Iterator[SystemCommand]:
        """The palette has a command to quit already."""
        for owner, binding in self._keys():
            if binding.action != "app.quit":
                run = partial(self.app.run_action, binding.action, owner)
                keys = self.app.get_key_display(binding)
                yield SystemCommand(binding.tooltip, f"Key: {keys}", run)
