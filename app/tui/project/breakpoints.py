"""Conditions on which a search pauses by itself."""

from collections.abc import Callable
from dataclasses import dataclass

from proofgrove.engine import events
from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.recording.history import History

ADVICE = "node · error [CLASS] · depth N · goal TEXT. Separate several with `;`. Empty clears."


@dataclass(frozen=True)
class Breakpoint:
    text: str
    is_hit: Callable[[events.AnyEvent, History], bool]


def _parse(text: str) -> Breakpoint:
    word, _, argument = text.partition(" ")
    argument = argument.strip()

    def is_hit(event: events.AnyEvent, history: History) -> bool:
        if word == "error":
            failure = event.error_class if isinstance(event, events.Checked) else ""
            return bool(failure) and argument in failure
        if not isinstance(event, events.NodeAdded) or event.parent is None:
            return False
        if word == "depth":
            return history.nodes[event.node].depth >= int(argument)
        return word == "node" or any(argument in goal for goal in event.goals)

    is_valid = {
        "node": not argument,
        "error": True,
        "depth": argument.isdecimal(),
        "goal": argument,
    }
    if not is_valid.get(word):
        raise ProofgroveError(f"`{text}` is no breakpoint.", ADVICE)
    return Breakpoint(text, is_hit)


def parse_breakpoints(text: str) -> list[Breakpoint]:
    return [_parse(part.strip()) for part in text.split(";") if part.strip()]
