"""The list of files and their sorries."""

from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from textual.binding import BindingType
from textual.content import Content
from textual.message import Message
from textual.widgets import OptionList

from proofgrove.app.tui.components.styled import badge, text

if TYPE_CHECKING:
    from proofgrove.app.tui.project.selection import Entry, Selection, Sorry


def _mark(sorry: "Sorry") -> Content:
    if sorry.is_busy:
        return text("◐", "bold $text-accent") if sorry.is_searching else text("…", "$text-muted")
    if sorry.outcome and sorry.outcome.errors:
        return text("!", "bold $text-error")
    if sorry.outcome or sorry.hole.skip_reason:
        return badge(sorry.outcome.status if sorry.outcome else "skipped", with_word=False)
    return text("○", "$text-muted")


def _sorry_label(sorry: "Sorry") -> Content:
    line = text(f" {sorry.hole.start.line:>3} ", "$text-muted")
    return text(" ") + _mark(sorry) + line + text(sorry.hole.declaration)


def _file_label(selection: "Selection", path: Path) -> Content:
    file, name = selection.session.files.get(path), selection.files.short_name(path)
    folder = f" {name.parent}" if name.parent.parts else ""
    has_problem = path in selection.files.problems or (file and file.unread)
    mark = "!" if has_problem else "▾" if file and file.source else "▹"
    return text(f"{mark} {name.stem}", "bold") + text(folder, "$text-muted")


class SorryList(OptionList):
    BORDER_TITLE = "Sorries"
    BINDINGS: ClassVar[list[BindingType]] = [("enter", "select", "Search")]

    class CursorMoved(Message):
        pass

    class EntryChosen(Message):
        """By Enter or a click."""

    def __init__(self, selection: "Selection") -> None:
        super().__init__(id="sidebar")
        self._selection = selection
        self._entries: list[Entry] = []
        self._labels: list[Content] = []

    def redraw(self) -> None:
        selection = self._selection
        labels = [
            _file_label(selection, entry) if isinstance(entry, Path) else _sorry_label(entry)
            for entry in selection.entries
        ]
        if selection.entries != self._entries:
            self.set_options(labels).highlighted = selection.index
        else:
            for index, (old, new) in enumerate(zip(self._labels, labels, strict=True)):
                if not old.is_same(new):
                    self.replace_option_prompt_at_index(index, new)
        self._entries, self._labels = selection.entries, labels

    def on_option_list_option_highlighted(self) -> None:
        if self.highlighted is not None:
            self._selection.select(self._entries[self.highlighted])
            self.post_message(self.CursorMoved())

    def on_option_list_option_selected(self, chosen: OptionList.OptionSelected) -> None:
        self._selection.select(self._entries[chosen.option_index])
        self.post_message(self.EntryChosen())
