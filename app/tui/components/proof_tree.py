"""The live proof tree."""

from dataclasses import dataclass
from typing import ClassVar

from rich.text import Text
from textual import events as input_events
from textual.binding import Binding, BindingType
from textual.geometry import Region, Size
from textual.message import Message

from proofgrove.app.tui.components.lines import Lines
from proofgrove.app.tui.rows import MARKS, Folds, Row, View, goal_summary, one_line, step_summary
from proofgrove.engine.recording.history import History

_DEEPEST_INDENT = 12
_WIDEST = 300


class ProofTree(Lines):
    BORDER_TITLE = "Tree"
    COMPONENT_CLASSES: ClassVar[set[str]] = {*MARKS, "failure", "quiet", "cursor"}
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move(-1)", "Up", show=False),
        Binding("down", "move(1)", "Down", show=False),
        Binding("pageup", "move(-10)", "Page up", show=False),
        Binding("pagedown", "move(10)", "Page down", show=False),
        Binding("home", "move(-1000000000)", "First", show=False),
        Binding("end", "move(1000000000)", "Last", show=False),
        Binding("left", "fold", "Fold", show=False),
        Binding("right", "unfold", "Unfold", show=False),
        Binding("enter", "failures", "Errors"),
        Binding("r", "cause", "Go to the error behind a retry", show=False),
    ]

    @dataclass
    class Moved(Message):
        pass

    def __init__(self) -> None:
        super().__init__()
        self.view = View(History())
        self.rows: list[Row] = []
        self.index = 0
        self.is_following = True
        self.only_winning = False
        self._folds = Folds()

    @property
    def row(self) -> Row | None:
        return self.rows[self.index] if self.rows else None

    def show(self, view: View, target: Row | None = None) -> None:
        if view.history is not self.view.history:
            self._folds, self.is_following, self.only_winning = Folds(), True, False
        self.view = view
        spot = view.history.spotlight.last(view.moment)
        target = target or (Row(spot) if self.is_following and spot else self.row)
        rows = view.rows(self._folds, only_winning=self.only_winning and bool(view.winning))
        before, self.rows = self.index, rows
        self.index = self._find(target)
        self.virtual_size = Size(0, len(rows))
        if self.is_following:
            self._reveal()
        elif self.index != before:
            self.scroll_to(y=self.scroll_offset.y + self.index - before, animate=False)
        self.border_subtitle = (
            "the proof · w shows all"
            if self.only_winning
            else ""
            if self.is_following
            else "l follows"
        )
        self.refresh()

    def _find(self, target: Row | None) -> int:
        """The row, or the nearest above it that is shown."""
        while target:
            try:
                return self.rows.index(target)
            except ValueError:
                above = target.node if target.error_class else target.node.parent
                target = Row(above) if above else None
        return 0

    def _reveal(self) -> None:
        self.scroll_to_region(Region(0, self.index, 1, 1), animate=False, immediate=True)

    def go_to(self, row: Row | None) -> None:
        self.is_following = False
        self.show(self.view, row)
        self.action_move(0)

    def action_move(self, rows: int) -> None:
        self.is_following = False
        self.refresh_line(self.index)
        self.index = max(min(self.index + rows, len(self.rows) - 1), 0)
        self._reveal()
        self.refresh_line(self.index)
        self.post_message(self.Moved())

    def action_failures(self) -> None:
        if row := self.row:
            self._folds.opened ^= {row}
            self.go_to(row)

    def action_unfold(self) -> None:
        if row := self.row:
            if row.node in self._folds.closed and not row.error_class:
                self._folds.closed.remove(row.node)
            else:
                self._folds.opened.add(row)
            self.go_to(row)

    def action_fold(self) -> None:
        row, folds = self.row, self._folds
        if row is None:
            return
        if row in folds.opened:
            folds.opened.remove(row)
        elif row.error_class:
            row = Row(row.node, row.error_class if row.attempt is not None else "")
        elif row.node.children and row.node not in folds.closed:
            folds.closed.add(row.node)
        else:
            row = Row(row.node.parent or row.node)
        self.go_to(row)

    def action_cause(self) -> None:
        history = self.view.history
        number = self._retry_of(self.row) if self.row else None
        if cause := history.attempts.get(number) if number is not None else None:
            node = history.nodes[cause.node]
            self._folds.opened |= {Row(node), Row(node, cause.error_class)}
            self.go_to(Row(node, cause.error_class, cause.attempt))

    def on_click(self, click: input_events.Click) -> None:
        if offset := click.get_content_offset(self):
            self.action_move(offset.y + self.scroll_offset.y - self.index)
            if click.chain == 2:
                self.action_failures()

    def on_mouse_scroll_up(self) -> None:
        self.is_following = False

    def on_mouse_scroll_down(self) -> None:
        self.is_following = False

    def _retry_of(self, row: Row) -> int | None:
        if row.attempt is not None:
            return self.view.history.attempts[row.attempt].retry_of
        return None if row.error_class else row.node.added.retry_of

    def line_at(self, index: int) -> Text:
        row = self.rows[index]
        guide = "│ " * min(row.depth, _DEEPEST_INDENT)
        line = Text(end="") + self.styled(("▸" if index == self.index else " ") + guide, "quiet")
        line += self._failure(row) if row.error_class else self._node(row)
        if index == self.index:
            line.style = self.get_component_rich_style("cursor", partial=True)
        return line

    def _retry_mark(self, row: Row) -> Text:
        number = self._retry_of(row)
        cause = self.view.history.attempts.get(number) if number is not None else None
        return self.styled(f" ↻ after {cause.error_class}" if cause else "", "merged")

    def _node(self, row: Row) -> Text:
        node, state = row.node, self.view.state_of(row.node)
        step = step_summary(node.added.step)[:_WIDEST]
        line = self.styled(f"{MARKS[state][0]} {step}".rstrip(), state) + self._retry_mark(row)
        if node in self._folds.closed:
            line += self.styled(" …", "quiet")
        if failed := node.failures.count(self.view.moment):
            line += self.styled(f" ✗{failed}", "failure")
        return (
            Text(end="")
            + line
            + self.styled(f"  {goal_summary(node.added.goals)[:_WIDEST]}", "quiet")
        )

    def _failure(self, row: Row) -> Text:
        if row.attempt is None:
            count = len(self.view.failures(row.node)[row.error_class])
            arrow = "▾" if row in self._folds.opened else "▹"
            return self.styled(f"{arrow} {row.error_class} ×{count}", "failure")
        attempt = self.view.history.attempts[row.attempt]
        line = self.styled(f"✗ {one_line(attempt.candidate)[:_WIDEST]}", "failure")
        error = self.styled(f"  {one_line(attempt.error)[:_WIDEST]}", "quiet")
        return Text(end="") + line + self._retry_mark(row) + error
