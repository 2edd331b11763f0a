"""The live proof tree."""

from collections.abc import Callable
from typing import ClassVar

from rich.text import Text
from textual import events as input_events
from textual.binding import Binding, BindingType
from textual.geometry import Region, Size
from textual.message import Message

from proofgrove.app.tui.components.line_view import LineView
from proofgrove.app.tui.rows import MARKS, Row, goal_summary, one_line, step_summary
from proofgrove.app.tui.tree_cursor import TreeCursor

_DEEPEST_INDENT = 12
_LONGEST_LABEL = 300


class ProofTree(LineView):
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

    class CursorMoved(Message):
        pass

    def __init__(self, cursor: TreeCursor) -> None:
        super().__init__()
        self._cursor = cursor
        self._drawn_index = 0

    def redraw(self) -> None:
        """Rows that appear above the cursor do not move it on the screen."""
        cursor = self._cursor
        self.virtual_size = Size(0, len(cursor.rows))
        if cursor.is_following:
            self._scroll_to_cursor()
        elif shift := cursor.index - self._drawn_index:
            self.scroll_to(y=self.scroll_offset.y + shift, animate=False)
        self._drawn_index = cursor.index
        advice = "" if cursor.is_following else "l follows"
        self.border_subtitle = "the proof · w shows all" if cursor.only_proof else advice
        self.refresh()

    def show_cursor(self) -> None:
        self.redraw()
        self.action_move(0)

    def _scroll_to_cursor(self) -> None:
        self.scroll_to_region(Region(0, self._cursor.index, 1, 1), animate=False, immediate=True)

    def action_move(self, rows: int) -> None:
        self.refresh_line(self._drawn_index)
        self._cursor.move(rows)
        self._drawn_index = self._cursor.index
        self._scroll_to_cursor()
        self.refresh_line(self._drawn_index)
        self.post_message(self.CursorMoved())

    def _act_on_row(self, act: Callable[[Row], None]) -> None:
        if row := self._cursor.row:
            act(row)
            self.show_cursor()

    def action_failures(self) -> None:
        self._act_on_row(self._cursor.toggle_failures)

    def action_unfold(self) -> None:
        self._act_on_row(self._cursor.unfold)

    def action_fold(self) -> None:
        self._act_on_row(self._cursor.fold)

    def action_cause(self) -> None:
        if (row := self._cursor.row) and self._cursor.view.cause_of_retry(row):
            self._act_on_row(self._cursor.go_to_cause)

    def on_click(self, click: input_events.Click) -> None:
        if offset := click.get_content_offset(self):
            self.action_move(offset.y + self.scroll_offset.y - self._cursor.index)
            if click.chain == 2:
                self.action_failures()

    def on_mouse_scroll_up(self) -> None:
        self._cursor.is_following = False

    def on_mouse_scroll_down(self) -> None:
        self._cursor.is_following = False

    def line_at(self, index: int) -> Text:
        row = self._cursor.rows[index]
        guide = "│ " * min(row.depth, _DEEPEST_INDENT)
        line = Text(end="") + self.styled(
            ("▸" if index == self._cursor.index else " ") + guide, "quiet"
        )
        line += self._failure(row) if row.error_class else self._node(row)
        if index == self._cursor.index:
            line.style = self.get_component_rich_style("cursor", partial=True)
        return line

    def _retry_mark(self, row: Row) -> Text:
        cause = self._cursor.view.cause_of_retry(row)
        return self.styled(f" ↻ after {cause.error_class}" if cause else "", "merged")

    def _node(self, row: Row) -> Text:
        node, mark = row.node, self._cursor.view.mark_of(row.node)
        step = step_summary(node.added.step)[:_LONGEST_LABEL]
        line = self.styled(f"{MARKS[mark][0]} {step}".rstrip(), mark) + self._retry_mark(row)
        if node in self._cursor.folds.closed:
            line += self.styled(" …", "quiet")
        if failed := node.failures.count(self._cursor.view.moment):
            line += self.styled(f" ✗{failed}", "failure")
        return (
            Text(end="")
            + line
            + self.styled(f"  {goal_summary(node.added.goals)[:_LONGEST_LABEL]}", "quiet")
        )

    def _failure(self, row: Row) -> Text:
        if row.attempt is None:
            count = len(self._cursor.view.failures(row.node)[row.error_class])
            arrow = "▾" if row in self._cursor.folds.opened else "▹"
            return self.styled(f"{arrow} {row.error_class} ×{count}", "failure")
        attempt = self._cursor.view.history.attempts[row.attempt]
        line = self.styled(f"✗ {one_line(attempt.candidate)[:_LONGEST_LABEL]}", "failure")
        error = self.styled(f"  {one_line(attempt.error)[:_LONGEST_LABEL]}", "quiet")
        return Text(end="") + line + self._retry_mark(row) + error
