"""Styled text. What a user or a model wrote is never read as markup."""

from textual.content import Content

from proofgrove.app.rendering import BADGES
from proofgrove.engine.events import Status
from proofgrove.engine.runtime.display import printable

LONGEST_TEXT = 6000
"""Characters shown of one prompt, reply or state."""
_COLOURS = {"green": "$text-success", "yellow": "$text-warning", "red": "$text-error"}


def text(content: str, style: str = "") -> Content:
    if len(content) > LONGEST_TEXT:
        content = f"{content[: LONGEST_TEXT // 3]}\n⋮\n{content[-2 * LONGEST_TEXT // 3 :]}"
    return Content.styled(printable(content), style) if style else Content(printable(content))


def heading(title: str) -> Content:
    return text(f"\n{title}", "bold $text-primary")


def badge(status: Status, *, with_word: bool = True) -> Content:
    symbol, colour = BADGES[status]
    label = f"{symbol} {status}" if with_word else symbol
    return text(label, f"bold {_COLOURS.get(colour, '$text-muted')}")
