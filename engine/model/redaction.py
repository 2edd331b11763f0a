"""Keeps keys and passwords out of what is shown. Lean and the user's file get a reply unchanged."""

import base64
import json
from collections.abc import Iterable
from typing import TypeVar
from urllib.parse import quote, unquote, urlsplit

import msgspec

from proofgrove.engine import events
from proofgrove.engine.model.pool import main_choice
from proofgrove.engine.settings import Settings

_Event = TypeVar("_Event", bound=events.Event)

_READ_BY_PROGRAMS = frozenset({"file", "search", "status", "error_class"})
"""Fields of events that no server's text reaches, and that must keep their exact value."""


def _spellings(url: str, key: str) -> Iterable[str]:
    """The secrets that a server is sent, in each form in which it may send them back."""
    parts = urlsplit(url)
    password = unquote(parts.password or "")
    if password:
        yield parts.password or ""
        yield base64.b64encode(f"{unquote(parts.username or '')}:{password}".encode()).decode()
    for secret in filter(None, (key, password)):
        escaped = json.dumps(secret)[1:-1]
        yield from (secret, escaped, escaped.replace("/", r"\/"), quote(secret, safe=""))


class Redactor:
    def __init__(self) -> None:
        self._secrets: list[str] = []
        """The longest first, since one may hold another."""

    def add(self, url: str, key: str) -> None:
        self._secrets = sorted({*self._secrets, *_spellings(url, key)}, key=len, reverse=True)

    def add_settings(self, settings: Settings) -> None:
        self.add(settings.model_url, settings.api_key)
        self.add(settings.chat_url, settings.chat_key)
        if choice := main_choice(settings):
            self.add(choice.url, choice.key)

    def text(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "…")
        return text

    def event(self, event: _Event) -> _Event:
        if not self._secrets:
            return event
        fields = msgspec.structs.asdict(event).items()
        shown = {name: self._value(v) for name, v in fields if name not in _READ_BY_PROGRAMS}
        return msgspec.structs.replace(event, **shown)

    def _value(self, value: object) -> object:
        if isinstance(value, tuple):
            return tuple(map(self._value, value))
        if isinstance(value, dict):
            return {name: self._value(item) for name, item in value.items()}
        return self.text(value) if isinstance(value, str) else value
