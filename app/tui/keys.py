"""Key bindings, and the page of help that lists them."""

from collections.abc import Iterable

from textual.app import App
from textual.binding import Binding
from textual.content import Content

from proofgrove.app.tui.components.styled import heading, text
from proofgrove.app.tui.rows import MARKS


def key(keys: str, action: str, label: str, meaning: str, *, show: bool = False) -> Binding:
    """The footer has the label, if `show`. The help and the palette have the meaning."""
    return Binding(keys, action, label, show=show, tooltip=meaning)


def help_text(app: App[object], bindings: Iterable[Binding]) -> Content:
    def line(keys: str, meaning: str) -> Content:
        return text(f"{keys:>7}  ", "bold") + text(meaning)

    lines = [
        *(line(app.get_key_display(binding), binding.tooltip) for binding in bindings),
        line("tab", "Go to the next panel"),
        line("^p", "The command palette, which also has the themes"),
        heading("In the tree"),
        line("← →", "Fold and unfold; Enter lists a node's failures"),
        line("r", "Go to the error that caused a retry (↻)"),
        *(text(f"{mark:>7}  {meaning}") for mark, meaning in MARKS.values()),
    ]
    return Content("\n").join(lines)
