"""The settings that the user changes in the form. They hold for every file."""

from collections.abc import Mapping

import msgspec

from proofgrove.app.tui.components.dialogs import Form
from proofgrove.app.tui.search_screen import SearchScreen
from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.model.pool import check_choice
from proofgrove.engine.settings import Settings, check_setting

_FIELDS = {
    "search": "auto, rmaxts, veritas or sample",
    "timeout": "seconds for each hole",
    "generations": "for each tree; 0 is no limit",
    "model": "a name, a folder, or none",
    "model-url": "an OpenAI-compatible server",
    "profile": "by default the model's own",
    "builtin": "true or false",
}


def _changed(settings: Settings, changes: Mapping[str, object]) -> Settings:
    return msgspec.convert({**msgspec.to_builtins(settings), **changes}, Settings, strict=False)


class Options:
    def __init__(self, screen: SearchScreen) -> None:
        self._screen = screen
        self._changes: dict[str, object] = {}

    def applied_to(self, settings: Settings) -> Settings:
        return _changed(settings, self._changes)

    async def edit(self, settings: Settings) -> bool:
        """Shows the form, over a file's own settings. True if its answers were taken."""
        current = msgspec.to_builtins(self.applied_to(settings))
        shown = {n: ("" if current[n] is None else str(current[n]), s) for n, s in _FIELDS.items()}
        answers = await self._screen.app.push_screen_wait(Form("Options", shown))
        if answers is None:
            return False
        changes, defaults = dict(self._changes), msgspec.to_builtins(Settings())
        for name, answer in answers.items():
            if answer != shown[name][0]:
                try:
                    check_setting(name, answer or defaults[name], "the form")
                    changes[name] = answer or defaults[name]
                except ProofgroveError as error:
                    self._screen.show_error(error.cause)
                    if name == "model-url":
                        return False  # Without its server, a served model's name would be run here.
        try:
            check_choice(_changed(settings, changes))
        except ProofgroveError as error:
            self._screen.show_error(error.cause)
            return False
        self._changes = changes
        return True
