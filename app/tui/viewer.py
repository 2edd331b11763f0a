"""The screen that shows a search at any of its moments, live or recorded."""

import re
import time
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import ClassVar

from textual.app import App, ComposeResult, SystemCommand
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.content import Content
from textual.notifications import SeverityLevel
from textual.screen import Screen
from textual.widgets import Footer, OptionList, Static

from proofgrove.app.export import export_page
from proofgrove.app.rendering import BADGES
from proofgrove.app.tui.components.dialogs import Page
from proofgrove.app.tui.components.inspector import Inspector, describe, heading, text
from proofgrove.app.tui.components.proof_tree import ProofTree
from proofgrove.app.tui.components.source_view import SourceView
from proofgrove.app.tui.components.statistics import Statistics
from proofgrove.app.tui.rows import MARKS, Row, View
from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.events import Status
from proofgrove.engine.recording.history import NOW, History
from proofgrove.engine.runtime.display import counted, printable

_TICK = 0.05
_DRAWING_SHARE = 0.04
"""Of one core. The more a redraw costs, the more rarely a running search is redrawn."""
_SLOWEST_REDRAW = 1.0
_SCRUB_STEPS = 20
_COLOURS = {"green": "$text-success", "yellow": "$text-warning", "red": "$text-error"}


def key(keys: str, action: str, label: str, meaning: str, *, show: bool = False) -> Binding:
    return Binding(keys, action, label, show=show, tooltip=meaning)


def badge(status: Status, word: bool = True) -> Content:
    symbol, colour = BADGES[status]
    return text(
        f"{symbol} {status}" if word else symbol, f"bold {_COLOURS.get(colour, '$text-muted')}"
    )


class Viewer(App[ProofgroveError]):
    """It exits with an error if it cannot go on."""

    TITLE = "Proofgrove"
    CSS_PATH = Path(__file__).with_name("styles.tcss")
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (140, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-short"), (20, "-tall")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        key("comma", "scrub(-1)", "Back", "Step one event back in time"),
        key("full_stop", "scrub(1)", "Forward", "Step one event forward"),
        key("less_than_sign", "leap(-1)", "Rewind", "Scrub back"),
        key("greater_than_sign", "leap(1)", "Wind on", "Scrub forward"),
        key("l", "live", "Live", "Return to the present, and follow the search"),
        key("w", "walk", "Walk", "Walk through the proof, state by state"),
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
        key("q", "quit", "Quit", "Quit", show=True),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.animation_level = "none"
        self.history = History()
        self.moment = NOW
        self.is_stale = True
        self.sidebar = self.make_sidebar()
        self.proof_tree = ProofTree()
        self.inspector = Inspector()
        self.source_view = SourceView()
        self.statistics = Statistics()
        self.status_line = Static(id="status")
        self._drawn_events = 0
        self._next_redraw = 0.0

    def make_sidebar(self) -> OptionList:
        return OptionList(id="sidebar")

    @property
    def view(self) -> View:
        return View(self.history, self.moment)

    def compose(self) -> ComposeResult:
        panels = self.sidebar, self.proof_tree, self.inspector, self.source_view, self.statistics
        yield Container(*panels, id="panels")
        yield self.status_line
        yield Footer(compact=True)

    def on_mount(self) -> None:
        self.set_interval(_TICK, self._tick)

    def _tick(self) -> None:
        has_grown = len(self.history) != self._drawn_events and time.monotonic() > self._next_redraw
        # The timer outlives the panels by a moment when the application ends.
        if (self.is_stale or has_grown) and self.is_running and self.inspector.is_attached:
            start = time.process_time()
            self.redraw()
            self.call_after_refresh(self._stepper_redraws, start)

    def _stepper_redraws(self, start: float) -> None:
        pause = min((time.process_time() - start) / _DRAWING_SHARE, _SLOWEST_REDRAW)
        self._next_redraw = time.monotonic() + pause

    def redraw(self) -> None:
        self.is_stale, self._drawn_events = False, len(self.history)
        self._next_redraw = time.monotonic() + _SLOWEST_REDRAW
        self.proof_tree.show(self.view)
        self.statistics.show(self.view)
        self.on_proof_tree_moved()
        self.status_line.update(Content(" · ").join(self.status_parts()), layout=False)

    def show_history(self, history: History) -> None:
        if history is not self.history:
            self.history, self.moment = history, NOW
        self.is_stale = True

    def on_proof_tree_moved(self) -> None:
        row, tree = self.proof_tree.row, self.proof_tree
        details = describe(tree.view, row) if row else ()
        is_reading_tree = row and not tree.is_following
        self.inspector.show([*(() if is_reading_tree else self.summary()), *details])

    def summary(self) -> Iterator[Content]:
        """What stands above the row's details in the inspector."""
        if ending := self.view.ending:
            yield badge(ending.status) + text(f"  {ending.reason}")
            if ending.proof and ending.depends_on:
                yield text(f"It rests on unproved {', '.join(ending.depends_on)}.", "$text-warning")
            yield text(f"{ending.proof}\n" if ending.proof else "")

    def status_parts(self) -> Iterator[Content]:
        history, moment = self.history, self.moment
        if ending := self.view.ending:
            yield badge(ending.status)
        if moment < len(history):
            yield text(f"◀ event {moment:,} of {len(history):,}; l returns", "bold $text-warning")
        if history.start:
            yield text(f"{history.time_at(moment):.1f} s")
            yield text(counted(int(history.total("new", moment)), "node"))
            yield text(counted(int(history.total("checks", moment)), "check"))

    def tell(self, message: str, *, is_bad: bool = False) -> None:
        severity: SeverityLevel = "error" if is_bad else "information"
        self.notify(
            printable(message), severity=severity, timeout=12 if is_bad else 4, markup=False
        )

    def go_to_moment(self, moment: int) -> None:
        self.moment = max(moment, 1) if moment < len(self.history) else NOW
        self.proof_tree.is_following = True
        self.redraw()

    def action_scrub(self, events: int) -> None:
        self.go_to_moment(min(self.moment, len(self.history)) + events)

    def action_leap(self, direction: int) -> None:
        self.action_scrub(direction * (len(self.history) // _SCRUB_STEPS + 1))

    def action_live(self) -> None:
        self.proof_tree.only_winning = False
        self.go_to_moment(NOW)

    def action_walk(self) -> None:
        tree = self.proof_tree
        if not self.view.winning:
            self.tell("There is no proof to walk through yet.")
            return
        tree.only_winning = not tree.only_winning
        tree.go_to(Row(self.history.nodes[self.view.winning[0]]))
        self.set_focus(tree)

    def action_copy(self) -> None:
        ending, row = self.view.ending, self.proof_tree.row
        if ending and ending.proof:
            self.copy_to_clipboard(ending.proof)
            self.tell("Copied the proof.")
        elif row:
            self.copy_to_clipboard("\n\n".join(row.node.added.goals))
            self.tell("Copied the goal.")

    def action_export(self) -> None:
        if self.history.start is None:
            self.tell("There is no search to export yet.")
            return
        name = re.sub(r"[^\w.-]", "_", self.history.start.declaration)[:80]
        path = Path(f"{name}-{time.strftime('%Y%m%d-%H%M%S')}.html").resolve()
        try:
            export_page(self.history, path)
            self.tell(f"Saved {path}")
        except ProofgroveError as error:
            self.tell(str(error), is_bad=True)

    def action_next_panel(self) -> None:
        panels = [self.inspector, self.source_view, self.statistics]
        front = next(index for index, panel in enumerate(panels) if panel.has_class("in-front"))
        for index, panel in enumerate(panels):
            panel.set_class(index == (front + 1) % len(panels), "in-front")

    def _keys(self) -> Iterator[Binding]:
        for owner in type(self).__mro__:
            bindings = vars(owner).get("BINDINGS", ()) if issubclass(owner, Viewer) else ()
            yield from (binding for binding in bindings if isinstance(binding, Binding))

    def action_help(self) -> None:
        lines = [
            text(f"{self.get_key_display(b):>7}  ", "bold") + text(b.tooltip) for b in self._keys()
        ]
        lines += [
            text(f"{'tab':>7}  ", "bold") + text("Go to the next panel"),
            text(f"{'^p':>7}  ", "bold") + text("The command palette, which also has the themes"),
            heading("In the tree"),
            text(f"{'← →':>7}  ", "bold") + text("Fold and unfold; Enter lists a node's failures"),
            text(f"{'r':>7}  ", "bold") + text("Go to the error that caused a retry (↻)"),
            *(text(f"{mark:>7}  {meaning}") for mark, meaning in MARKS.values()),
        ]
        self.push_screen(Page("Keys", Content("\n").join(lines)))

    def get_system_commands(self, screen: Screen[object]) -> Iterable[SystemCommand]:
        for binding in self._keys():
            if binding.action != "quit":
                run = partial(self.run_action, binding.action)
                yield SystemCommand(binding.tooltip, f"Key: {self.get_key_display(binding)}", run)
        yield from super().get_system_commands(screen)
