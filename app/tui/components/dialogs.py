"""Questions and pages that stand over the main screen."""

from collections.abc import Mapping
from typing import ClassVar, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Grid, Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Footer, Input, Label, OptionList, Static

from proofgrove.app.tui.components.abbreviations import expand
from proofgrove.app.tui.components.styled import text

T = TypeVar("T")


class Dialog(ModalScreen[T | None]):
    """Escape gives None."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss(None)", "Close")]

    def __init__(self, title: str) -> None:
        super().__init__()
        self._title = title

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as frame:
            frame.border_title = text(self._title)
            yield from self.body()
        yield Footer(show_command_palette=False)

    def body(self) -> ComposeResult:
        raise NotImplementedError


class Page(Dialog[bool]):
    """With a question, `y` answers it."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "dismiss(True)", "Yes"),
        Binding("n,q,question_mark", "dismiss(None)", "No", show=False),
    ]

    def __init__(self, title: str, content: Content, question: str = "") -> None:
        super().__init__(title)
        self._content = content
        self._question = question

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return bool(self._question) or parameters != (True,)

    def body(self) -> ComposeResult:
        yield VerticalScroll(Static(self._content))
        if self._question:
            yield Label(text(f"{self._question} y or n", "bold"))


class LeanInput(Input):
    def on_input_changed(self) -> None:
        typed, rest = self.value[: self.cursor_position], self.value[self.cursor_position :]
        if (expanded := expand(typed, is_finished=False)) != typed:
            self.value, self.cursor_position = expanded + rest, len(expanded)


class Prompt(Dialog[str]):
    def __init__(self, title: str, advice: str, value: str = "") -> None:
        super().__init__(title)
        self._advice = advice
        self._value = value

    def body(self) -> ComposeResult:
        yield Label(text(self._advice, "$text-muted"))
        yield LeanInput(self._value)

    def on_input_submitted(self, submitted: Input.Submitted) -> None:
        self.dismiss(expand(submitted.value, is_finished=True))


class Form(Dialog[dict[str, str]]):
    def __init__(self, title: str, fields: Mapping[str, tuple[str, str]]) -> None:
        """Each field has its value, and what to show while it is empty."""
        super().__init__(title)
        self._fields = fields

    def body(self) -> ComposeResult:
        with Grid():
            for name, (value, placeholder) in self._fields.items():
                yield Label(name)
                yield Input(value, placeholder, name=name, compact=True)
        yield Label(text("Tab moves on. Enter applies.", "$text-muted"))

    def on_input_submitted(self) -> None:
        self.dismiss({field.name or "": field.value.strip() for field in self.query(Input)})


class Choice(Dialog[int]):
    def __init__(self, title: str, *options: str) -> None:
        super().__init__(title)
        self._options = options

    def body(self) -> ComposeResult:
        yield OptionList(*map(text, self._options))

    def on_option_list_option_selected(self, chosen: OptionList.OptionSelected) -> None:
        self.dismiss(chosen.option_index)
