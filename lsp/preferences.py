"""The editor's settings. A bad one is reported, and the others carry on."""

from collections.abc import Callable, Mapping
from pathlib import Path

from proofgrove.engine.session.configuration import Configuration
from proofgrove.engine.settings import Settings


class Preferences:
    def __init__(self, flags: Mapping[str, object], warn: Callable[[str], None]) -> None:
        self.background = False
        self._configuration = Configuration(flags, warn)

    def update(self, given: object) -> None:
        """Takes `background`, and any setting of the command line under its name there."""
        if not isinstance(given, dict):
            if given:
                self._configuration.report("The editor's settings must be an object.")
            return
        values = {name: value for name, value in given.items() if value not in (None, "")}
        background = values.pop("background", False)
        if not isinstance(background, bool):
            self._configuration.report("The setting `background` must be true or false.")
        self.background = background is True
        self._configuration.choose(values, "the editor")

    def settings_for(self, path: Path) -> Settings:
        return self._configuration.settings_for(path)
