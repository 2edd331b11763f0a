"""Lays a tactic script out in the place of a `sorry`."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from proofgrove.engine.source.text import Edit, Place, Source

Mode = Literal["tactic", "term", "grind", "inert"]
"""What Lean expects in the place of a sorry."""

WIDTH = 100
_OPENS_BLOCK = re.compile(r"(\bby|=>|\b(all_goals|any_goals|decreasing_by)) *$")
_ONE_TERM = re.compile(r"rfl|exact (?P<term>.+(?:\n .*)*)")


def hang(script: str, column: int) -> str:
    """Indents every line but the first, for a script that starts at `column`."""
    first, *rest = script.split("\n")
    return "\n".join([first, *(" " * column + line if line.strip() else "" for line in rest)])


def unhang(text: str, column: int) -> str:
    """The script whose first line stood at `column`, moved to the margin."""
    first, *rest = text.split("\n")
    return "\n".join([first, *(line[min(column, indent_of(line)) :] for line in rest)])


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def clean(script: str) -> str:
    """A script as typed or pasted, at the margin, with line feeds only."""
    lines = script.replace("\r\n", "\n").expandtabs(2)
    return textwrap.dedent(lines).strip("\n").rstrip()


@dataclass(frozen=True)
class Spot:
    """A token, and what a layout must know of the text around it."""

    source: Source
    start: Place
    stop: Place
    mode: Mode
    owner_line: int
    """Where the step, the case or the declaration that holds the token begins."""

    @property
    def before(self) -> str:
        return self.source.line(self.start.line)[: self.start.column]

    @property
    def after(self) -> str:
        return self.source.line(self.start.line).rstrip("\r\n")[self.stop.column :]

    @property
    def block_column(self) -> int:
        """Where a block that opens at the token is indented to."""
        # A statement's later lines are indented further than its proof.
        line = self.source.line(self.owner_line) if ":=" in self.before else self.before
        return len(line) - len(line.lstrip(" ·")) + 2

    @property
    def margin(self) -> int:
        """The leftmost column at which a script for the token can be laid out."""
        stands_alone = self.mode == "tactic" and not self.before.strip(" ·")
        return self.start.column if stands_alone else self.block_column

    def fits(self, text: str) -> bool:
        return "\n" not in text and len(self.before + text + self.after) <= WIDTH

    def below(self, script: str) -> str:
        return "\n" + " " * self.block_column + hang(script, self.block_column)

    def edits(self, shapes: Iterable[str]) -> list[Edit]:
        """A shape that starts on the next line takes the blanks before the token with it."""
        start, stop = self.source.offset(self.start), self.source.offset(self.stop)
        blanks = len(self.before) - len(self.before.rstrip(" "))
        newline = self.source.newline_at(self.start.line)
        return [
            Edit(start - blanks * shape.startswith("\n"), stop, shape.replace("\n", newline))
            for shape in dict.fromkeys(shapes)
        ]


def _blocks(spot: Spot, script: str) -> Iterator[str]:
    """For a token that is no tactic, so that the script needs a block of its own."""
    openings = [("by", ""), ("(by", ")")] if spot.mode == "term" else [("tactic =>", "")]
    for opening, closing in openings:
        beside = f"{opening} {hang(script, spot.start.column + len(opening) + 1)}{closing}"
        if not spot.fits(beside):
            yield opening + spot.below(script) + closing
        yield beside


def _tactics(spot: Spot, script: str) -> Iterator[str]:
    column = spot.start.column
    if _OPENS_BLOCK.search(spot.before) and not spot.fits(script):
        yield spot.below(script)
    yield hang(script, column)
    yield f"({hang(script, column + 1)})"
    yield f"· {hang(script, column + 2)}"


def layouts(spot: Spot, script: str) -> list[Edit]:
    """The ways to write the tactics, the handsomest first. The gate says which of them parse."""
    return spot.edits((_tactics if spot.mode == "tactic" else _blocks)(spot, script))


def term_layouts(spot: Spot, script: str) -> list[Edit]:
    """Where a term is wanted and the script only gives one, the ways to write that term."""
    found = _ONE_TERM.fullmatch(script) if spot.mode == "term" else None
    if found is None:
        return []
    term, column = found["term"] or "rfl", spot.start.column
    breaks = spot.before.rstrip().endswith((":=", "=>")) and not spot.fits(term)
    below = [spot.below(term)] if breaks else []
    return spot.edits([*below, hang(term, column), f"({hang(term, column + 1)})"])
