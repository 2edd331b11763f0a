"""Reads a server's JSON. Only a reply's text is needed: any other field may be missing or odd."""

import contextlib
from collections.abc import Sequence

from proofgrove.engine.model.backend import REPLY_LIMIT, Reply, cut_at_stop

_CONTEXTS = range(256, 1 << 31)
"""In tokens. No prompt with its reply fits in less."""


def field(value: object, *path: str) -> object:
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def _count(value: object, plausible: range) -> int | None:
    if isinstance(value, int | float | str) and not isinstance(value, bool):
        with contextlib.suppress(ValueError, OverflowError):
            return int(value) if int(value) in plausible else None
    return None


def context_in(value: object, *path: str) -> int | None:
    return _count(field(value, *path), _CONTEXTS)


def _text(value: object) -> str:
    """Of a string, or of a message's parts. JSON can hold half of a surrogate pair."""
    if isinstance(value, list):
        return "".join(map(_text, value))
    if isinstance(value, dict) and value.get("type") not in ("thinking", "reasoning"):
        return _text(value.get("text"))
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""


def cards_in(listing: object) -> dict[str, object]:
    """The served models by name. A server with one model need not name it."""
    cards = listing if isinstance(listing, list) else field(listing, "data")
    return {
        _text(field(card, "id") if isinstance(card, dict) else card) or "default": card
        for card in (cards if isinstance(cards, list) else ())
        if isinstance(card, dict | str)
    }


def reply_in(completion: object, stops: Sequence[str]) -> Reply | None:
    """The first choice that says anything. None if there is no choice."""

    def said(choice: object) -> str:
        return _text(field(choice, "message", "content")) or _text(field(choice, "text"))

    given = field(completion, "choices")
    choices = [c for c in (given if isinstance(given, list) else [given]) if isinstance(c, dict)]
    if not choices:
        return None
    choice = next(filter(said, choices), choices[0])
    text = said(choice)
    kept = cut_at_stop(text, stops)
    tokens = _count(field(completion, "usage", "completion_tokens"), range(1, REPLY_LIMIT))
    is_truncated = kept == text and field(choice, "finish_reason") == "length"
    return Reply(kept, tokens or len(text) // 3, is_truncated)
