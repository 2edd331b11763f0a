"""A file's text, exactly as stored, and the places in it."""

import bisect
import re
from dataclasses import dataclass
from functools import cached_property

import msgspec


class Place(msgspec.Struct, frozen=True, order=True):
    """Lines count from 1; columns count code points from 0."""

    line: int
    column: int


@dataclass(frozen=True)
class Edit:
    """Puts `text` in place of the code points from `start` up to `stop`."""

    start: int
    stop: int
    text: str

    @property
    def growth(self) -> int:
        return len(self.text) - (self.stop - self.start)


@dataclass(frozen=True)
class Source:
    """As in Lean, only a line feed ends a line."""

    text: str

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def offset(self, place: Place) -> int:
        if place.line > len(self._line_starts):
            return len(self.text)
        return min(self._line_starts[place.line - 1] + place.column, len(self.text))

    def place(self, offset: int) -> Place:
        line = bisect.bisect_right(self._line_starts, offset)
        return Place(line, offset - self._line_starts[line - 1])

    @property
    def end(self) -> Place:
        return self.place(len(self.text))

    def line(self, number: int) -> str:
        """With its line ending."""
        return self.text[self.offset(Place(number, 0)) : self.offset(Place(number + 1, 0))]

    def newline_at(self, number: int) -> str:
        """The ending of that line, or of the one above if it has none."""
        ended = number if self.line(number).endswith("\n") else max(number - 1, 1)
        return "\r\n" if self.line(ended).endswith("\r\n") else "\n"

    def apply(self, edit: Edit) -> "Source":
        return Source(self.text[: edit.start] + edit.text + self.text[edit.stop :])
