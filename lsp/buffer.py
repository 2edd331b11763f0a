"""One version of an editor's buffer, and the sorries in it."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from lsprotocol import types

from proofgrove.engine.session.session import OpenFile, TrackedHole
from proofgrove.engine.source.outline import blank_comments
from proofgrove.engine.source.text import Source
from proofgrove.lsp.positions import Drift, Positions

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|«[^»]*»|(?<![\w.\'])(sorry|admit)(?![\w\'!?])')
_OTHER_SOURCES = re.compile(r"\b(stop|sorryAx|macro|macro_rules|notation)\b")
"""Words in whose presence a hole may be more than the word `sorry` or `admit`."""


@dataclass(frozen=True)
class Spot:
    start: int
    stop: int
    tracked: TrackedHole | None
    """None while Lean has not yet read this version of the text."""

    @property
    def is_provable(self) -> bool:
        return not (self.tracked and self.tracked.hole.skip_reason)


def _span(tracked: TrackedHole) -> tuple[int, int]:
    source, report = tracked.hole.source, tracked.hole.report
    return source.offset(report.start), source.offset(report.stop)


def _is_word(tracked: TrackedHole) -> bool:
    return tracked.hole.source.text[slice(*_span(tracked))] in ("sorry", "admit")


@dataclass(frozen=True)
class Buffer:
    uri: str
    path: Path
    version: int
    source: Source
    encoding: str

    @cached_property
    def positions(self) -> Positions:
        return Positions(self.source.text, self.encoding)

    @cached_property
    def _code(self) -> str:
        return blank_comments(self.source.text)

    @cached_property
    def _guesses(self) -> set[tuple[int, int]]:
        return {match.span() for match in _TOKEN.finditer(self._code) if match[1]}

    def needs_lean(self, file: OpenFile) -> bool:
        """Whether there may be holes that no guess finds."""
        is_guessable = all(_is_word(tracked) for tracked in file.tracked_holes)
        return not is_guessable or _OTHER_SOURCES.search(self._code) is not None

    def spots(self, file: OpenFile | None) -> list[Spot]:
        """Lean's holes. Until it has caught up, those that the typing has left whole, and words
        like them, so that no reply waits."""
        if file is None or file.source is None:
            return [Spot(*span, None) for span in sorted(self._guesses)]
        known = [Spot(*_span(tracked), tracked) for tracked in file.tracked_holes]
        if file.source == self.source:
            return known
        drift = Drift(file.source.text, self.source.text)
        moved = [
            Spot(start, start + spot.stop - spot.start, spot.tracked)
            for spot in known
            if (start := drift.of(spot.start, spot.stop)) is not None
        ]
        spots = [spot for spot in moved if self._is_still_code(spot)]
        spots += [
            Spot(start, stop, None)
            for start, stop in self._guesses
            if not any(spot.start <= start < spot.stop for spot in spots)
        ]
        return sorted(spots, key=lambda spot: spot.start)

    def _is_still_code(self, spot: Spot) -> bool:
        if spot.tracked and _is_word(spot.tracked):
            return (spot.start, spot.stop) in self._guesses
        return not self._code[spot.start].isspace()

    def spot_at(
        self, file: OpenFile | None, where: types.Range, *, whole_line: bool
    ) -> Spot | None:
        """The sorry that touches the range, or with `whole_line` the nearest on its first line."""
        start, stop = self.positions.offset(where.start), self.positions.offset(where.end)

        def distance(spot: Spot) -> int:
            return max(spot.start - stop, start - spot.stop, 0)

        def is_on_the_line(spot: Spot) -> bool:
            lines = self.range_of(spot)
            return lines.start.line <= where.start.line <= lines.end.line

        near = [
            spot
            for spot in self.spots(file)
            if not distance(spot) or (whole_line and is_on_the_line(spot))
        ]
        return min(near, key=distance, default=None)

    def range_of(self, spot: Spot) -> types.Range:
        return self.positions.range(spot.start, spot.stop)
