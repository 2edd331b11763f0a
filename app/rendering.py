"""Outcomes and diffs as styled text, for the command line and the terminal interface alike."""

import difflib
import textwrap
from collections.abc import Iterable

from rich.text import Text

from proofgrove.engine.events import Status
from proofgrove.engine.proof.outcome import Outcome
from proofgrove.engine.runtime.display import printable
from proofgrove.engine.source.text import Source

BADGES: dict[Status, tuple[str, str]] = {
    "proved": ("✓", "green"),
    "conditional": ("≈", "yellow"),
    "refuted": ("✗", "red"),
    "open": ("?", "magenta"),
    "skipped": ("–", "dim"),
}
_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}


def plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def indented(text: str, style: str = "") -> Text:
    return plain(textwrap.indent(text, "    "), style)


def badge(status: Status) -> Text:
    symbol, style = BADGES[status]
    return Text(f"{symbol} {status}", f"bold {style}")


def explanation(outcome: Outcome) -> str:
    if outcome.depends_on:
        return f"rests on unproved {', '.join(outcome.depends_on)}"
    return outcome.reason


def rests_on(lemmas: Iterable[str]) -> str:
    return f"It rests on unproved {', '.join(lemmas)}"


def remaining_errors(outcome: Outcome) -> str:
    return "\n".join(f"An error remains: {error}" for error in outcome.errors)


def diff_lines(name: str, before: Source, after: Source) -> list[str]:
    old, new = (source.text.removesuffix("\n").split("\n") for source in (before, after))
    return list(difflib.unified_diff(old, new, name, name, n=2, lineterm=""))


def diff(name: str, before: Source, after: Source) -> Text:
    lines = diff_lines(name, before, after)
    return Text("\n").join(plain(line, _DIFF_STYLES.get(line[0], "")) for line in lines)
