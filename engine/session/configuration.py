"""Finds the settings of each file. A bad setting is named, and costs only itself."""

import os
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.model.pool import check_choice
from proofgrove.engine.runtime.folders import config_folder
from proofgrove.engine.settings import BadSetting, Settings, check_setting, describe_settings

FILE_NAME = "proofgrove.toml"

_ROLES = ("strategist", "retriever", "critic", "tactician")
_NO_MODEL = {"model": "none"}, "No model is used."
_CAUTIOUS: dict[str, tuple[Mapping[str, object], str]] = {
    "trace": ({"trace": False}, "No search is recorded."),
    "remember": ({"remember": False}, "No proof is remembered."),
    "model": _NO_MODEL,
    "model-url": _NO_MODEL,
    "chat-url": ({f"{role}-model": "" for role in _ROLES}, "No chat model is used."),
}
"""What stands in for a setting in doubt, where its default could store or send the user's text."""
_WORKABLE = {"builtin": True, "profile": "", "model": "none"}


@dataclass
class _Layer:
    origin: str
    is_file: bool = False
    values: dict[str, object] = field(default_factory=dict)
    doubts: set[str] = field(default_factory=set)
    """The cautious settings that it may have meant to set."""


class Configuration:
    """Flags win over the environment, then the project's file, then the user's.

    Each problem goes to `warn` once. If `is_strict`, a bad flag or variable and a file that cannot
    be parsed are errors instead. If `searches`, the settings must leave something to search with.
    """

    def __init__(
        self,
        flags: Mapping[str, object],
        warn: Callable[[str], None],
        *,
        is_strict: bool = False,
        searches: bool = True,
    ) -> None:
        self._warn = warn
        self._flags = flags
        self._is_strict = is_strict
        self._searches = searches
        self._chosen = _Layer("")
        self._warned: set[str] = set()

    def choose(self, values: Mapping[str, object], origin: str) -> None:
        """They win over the flags, and take the place of what was chosen before."""
        self._chosen = self._checked(_Layer(origin), values)

    def settings_for(self, path: Path | None) -> Settings:
        """Without a path, those that hold outside any project."""
        user_file = config_folder() / FILE_NAME
        project_file = _nearest_file(path) if path else None
        layers = [self._read(user_file)]
        if project_file and os.path.realpath(project_file) != os.path.realpath(user_file):
            layers.append(self._read(project_file, user_file))
        layers += [
            self._checked(_Layer("the environment"), _environment()),
            self._checked(_Layer("the flags"), self._flags),
            self._chosen,
        ]
        settings = _merged(layers)
        return self._workable(settings, layers) if self._searches else settings

    def report(self, problem: str) -> None:
        if problem not in self._warned:
            self._warned.add(problem)
            self._warn(problem)

    def _read(self, file: Path, user_file: Path | None = None) -> _Layer:
        """`user_file` is given if `file` is a project's."""
        layer = _Layer(str(file), is_file=True)
        reserved = {s.name: s.variable for s in describe_settings() if user_file and s.user_only}
        try:
            values = _parsed(file)
        except (OSError, ValueError, RecursionError) as error:
            cause = f"Cannot read {file}: {getattr(error, 'strerror', None) or error}."
            if self._is_strict:
                raise ProofgroveError(cause, "Mend or remove it.") from error
            layer.doubts = _CAUTIOUS.keys() - reserved.keys() - {"model-url"}
            self.report(" ".join([cause, *(_CAUTIOUS[name][1] for name in sorted(layer.doubts))]))
            return layer
        for name in [name for name in values if name in reserved]:
            cause = f"{file} sets `{name}`, which a project may not decide."
            if (name, values.pop(name)) == ("model", "none"):
                layer.doubts.add(name)
            effect = _NO_MODEL[1] if name in layer.doubts else "It is ignored."
            self.report(f"{cause} {effect} Set {reserved[name]}, or put it in {user_file}.")
        return self._checked(layer, values, reserved)

    def _checked(
        self, layer: _Layer, values: Mapping[str, object], reserved: Mapping[str, str] = {}
    ) -> _Layer:
        for name, value in values.items():
            try:
                check_setting(name, value, layer.origin)
                layer.values[name] = value
            except BadSetting as error:
                if self._is_strict and not layer.is_file:
                    raise
                effect = "It is ignored."
                is_set_too = error.name != name and error.name in values
                if error.name in _CAUTIOUS and not (is_set_too or error.name in reserved):
                    layer.doubts.add(error.name)
                    effect = _CAUTIOUS[error.name][1]
                self.report(f"{error.cause} {effect}")
        return layer

    def _workable(self, settings: Settings, layers: list[_Layer]) -> Settings:
        try:
            check_choice(settings)
        except BadSetting as error:
            layer = next((x for x in reversed(layers) if error.name in x.values), layers[-1])
            if self._is_strict and not layer.is_file:
                raise
            self.report(f"`{error.name}` in {layer.origin} is ignored. {error.cause}")
            return self._workable(settings.but(**{error.name: _WORKABLE[error.name]}), layers)
        return settings


def _nearest_file(path: Path) -> Path | None:
    """A link that leads nowhere is found too, as it stands for settings that were meant."""
    start = Path(os.path.realpath(path))
    files = (folder / FILE_NAME for folder in (start, *start.parents))
    return next(filter(os.path.lexists, files), None)


def _parsed(file: Path) -> dict[str, object]:
    if not os.path.lexists(file):
        return {}
    if file.exists() and not file.is_file():
        raise ValueError("it is not a file")
    return tomllib.loads(file.read_text("utf-8-sig"))


def _environment() -> dict[str, object]:
    return {
        setting.name: [value] if setting.default == () else value
        for setting in describe_settings()
        if (value := os.getenv(setting.variable))
    }


def _merged(layers: list[_Layer]) -> Settings:
    values: dict[str, object] = {}
    doubts: set[str] = set()
    for layer in layers:
        values |= layer.values
        doubts -= layer.values.keys()
        if layer.values.get("model-url"):
            doubts.discard("model")
        doubts |= layer.doubts
    for name in doubts:
        values |= _CAUTIOUS[name][0]
    return msgspec.convert(values, Settings, strict=False)
