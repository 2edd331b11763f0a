"""Reads, from the texts that the editor reports, what became of an edit."""

from dataclasses import dataclass

from proofgrove.engine.source.text import Edit, Source
from proofgrove.lsp.buffer import Buffer
from proofgrove.lsp.positions import Drift


@dataclass(frozen=True)
class Change:
    """An edit, and the one text that it is right for."""

    source: Source
    edit: Edit
    anchor: int = 0
    """The text from here up to the edit tells its place from others that look like it."""

    def is_shown_in(self, text: str) -> bool:
        """The user may have typed elsewhere since, and the editor may have changed line endings."""
        edit, before, after = self.edit, self.source.text, self.source.apply(self.edit).text
        end = edit.start + len(edit.text)
        anchored = after[self.anchor : end].replace("\r", "")
        return (
            text == after
            or text.replace("\r", "").count(anchored) > before.replace("\r", "").count(anchored)
            or (
                Drift(after, text).of(edit.start, end) is not None
                and Drift(before, text).of(edit.start, edit.stop) is None
            )
        )

    def moved_to(self, source: Source) -> "Change | None":
        edit = self.edit
        start = Drift(self.source.text, source.text).of(edit.start, edit.stop)
        if start is None:
            return None
        return Change(source, Edit(start, start + edit.stop - edit.start, edit.text))


class Echo:
    """It must hear every text that is reported once the edit has been sent."""

    def __init__(self, buffer: Buffer, change: Change) -> None:
        self.has_landed = False
        self.is_misplaced = False
        self.undo: Change | None = None
        """For a misplaced edit, if the editor had reported the text that it overwrote."""
        self._change = change
        self._range = buffer.positions.range(change.edit.start, change.edit.stop)
        self._last = buffer

    def hear(self, buffer: Buffer) -> None:
        last, self._last = self._last, buffer
        if not self.has_landed and buffer.source != last.source:
            self.undo = self._undo(last, buffer.source)
            is_shown = not self.undo and self._change.is_shown_in(buffer.source.text)
            self.is_misplaced = bool(self.undo) or (not is_shown and self._is_at_its_range(buffer))
            self.has_landed = is_shown or self.is_misplaced

    def _undo(self, last: Buffer, source: Source) -> Change | None:
        """Set if `source` is the edit applied to a text that it was not meant for."""
        meant, text = self._change.edit, last.source.text
        if text[: meant.stop + 1] == self._change.source.text[: meant.stop + 1]:
            return None
        start, stop = map(last.positions.offset, (self._range.start, self._range.end))
        if last.source.apply(Edit(start, stop, meant.text)) != source:
            return None
        return Change(source, Edit(start, start + len(meant.text), text[start:stop]))

    def _is_at_its_range(self, buffer: Buffer) -> bool:
        """An editor appends an edit whose line no longer exists."""
        new, text = self._change.edit.text, buffer.source.text
        start = min(buffer.positions.offset(self._range.start), len(text.rstrip()) - len(new))
        return text.startswith(new, start) and text.count(new) > self._change.source.text.count(new)
