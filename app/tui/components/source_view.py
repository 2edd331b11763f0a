"""Lean source, highlighted, with the hole and Lean's errors marked."""

import functools
from collections.abc import Sequence
from typing import ClassVar

from pygments.lexers import get_lexer_by_name
from pygments.token import Token, is_token_subtype
from rich.text import Text
from textual.geometry import Size

from proofgrove.app.tui.components.line_view import LineView
from proofgrove.app.tui.view_model import ViewModel
from proofgrove.engine.lean.results import Fault
from proofgrove.engine.source.outline import blank_comments
from proofgrove.engine.source.text import Place

_TOKEN_CLASSES = {Token.Keyword: "keyword", Token.Literal: "literal", Token.Generic.Error: "sorry"}
_LONGEST_LINE = 1000
_TOKEN_LENGTH = len("sorry")
_lexer = get_lexer_by_name("lean4")


@functools.lru_cache(maxsize=2048)
def _spans(code: str) -> list[tuple[int, int, str]]:
    """Lines are lexed one by one as they come into sight, with the comments already blanked."""
    return [
        (start, start + len(text), name)
        for start, kind, text in _lexer.get_tokens_unprocessed(code)
        for family, name in _TOKEN_CLASSES.items()
        if is_token_subtype(kind, family)
    ]


class SourceView(LineView):
    BORDER_TITLE = "Source"
    COMPONENT_CLASSES: ClassVar[set[str]] = {
        *_TOKEN_CLASSES.values(),
        "code",
        "quiet",
        "hole",
        "failure",
    }

    def __init__(self, model: ViewModel) -> None:
        super().__init__()
        self._model = model
        self._shown: object = None
        self._lines: list[tuple[int, str, str] | Fault] = []
        self._hole: Place | None = None

    def redraw(self) -> None:
        """A trace holds only the lines of the hole's command."""
        if selection := self._model.selection:
            file, hole = selection.file, selection.sorry.hole.start if selection.sorry else None
            text = file.source.text if file and file.source else ""
            self._show(text, 1, hole, file.errors if file else ())
        elif start := self._model.history.start:
            self._show(start.excerpt, start.excerpt_line, Place(start.line, start.column), ())

    def _show(
        self, text: str, first_line: int, hole: Place | None, errors: Sequence[Fault]
    ) -> None:
        if self._shown != (text, first_line, errors):
            self._shown, self._hole = (text, first_line, errors), None
            versions = (version.split("\n") for version in (text, blank_comments(text)))
            self._lines = [
                (number, line[:_LONGEST_LINE].rstrip("\r"), code[:_LONGEST_LINE])
                for number, (line, code) in enumerate(zip(*versions, strict=True), first_line)
            ]
            for error in sorted(errors, key=lambda e: e.place or Place(0, 0), reverse=True):
                self._lines.insert((error.place.line if error.place else 0) - first_line + 1, error)
            widest = max(len(line[1]) for line in self._lines if not isinstance(line, Fault))
            self.virtual_size = Size(widest + 7, len(self._lines))
            self.refresh()
        if hole != self._hole:
            self._hole = hole
            self.call_after_refresh(self._centre)
            self.refresh()

    def on_resize(self) -> None:
        self._centre()

    def _centre(self) -> None:
        for index, line in enumerate(self._lines if self._hole else ()):
            if self._hole and not isinstance(line, Fault) and line[0] == self._hole.line:
                left = max(self._hole.column + 14 - self.size.width, 0)
                self.scroll_to(left, index - self.size.height // 2, animate=False)

    def line_at(self, index: int) -> Text:
        entry = self._lines[index]
        if isinstance(entry, Fault):
            margin = " " * (6 + (entry.place.column if entry.place else 0))
            return self.styled(f"{margin}⚑ {entry.message.splitlines()[0]}", "failure")
        number, line, code = entry
        style_of = self.get_component_rich_style
        body = self.styled(line.replace("\t", " "), "code")
        for column, (written, kept) in enumerate(zip(line, code, strict=False)):
            if written != kept:
                body.stylize(style_of("quiet", partial=True), column, column + 1)
        for start, stop, name in _spans(code):
            body.stylize(style_of(name, partial=True), start, stop)
        is_chosen = self._hole is not None and self._hole.line == number
        if self._hole and is_chosen:
            body.stylize(
                style_of("hole", partial=True), self._hole.column, self._hole.column + _TOKEN_LENGTH
            )
        return (
            Text(end="") + self.styled(f"{number:>4}{'▸' if is_chosen else ' '} ", "quiet") + body
        )
