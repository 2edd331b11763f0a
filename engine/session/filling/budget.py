"""Shares the total time among the holes."""

import math
import re
import time

from proofgrove.engine.source.text import Source

_SHORTEST_TURN = 0.2
_SHORTEST_READING = 1.0
_SHORTEST_CHECK = 30.0
_UNTRIED_SHARES = 2
"""A hole that has had no turn yet also needs time to be read, and its file to be loaded."""


def estimated_shares(source: Source, start: int = 0) -> int:
    """For the holes from `start` on. Only Lean knows which there are."""
    return _UNTRIED_SHARES * len(re.findall(r"\b(?:sorry|admit)\b", source.text[start:]))


class Budget:
    """What is left is cut into equal shares. A hole that waits for a turn has one of them."""

    def __init__(self, seconds: float, search_seconds: float = math.inf) -> None:
        self.deadline = time.monotonic() + seconds
        self.check_seconds = max(seconds, _SHORTEST_CHECK) if seconds < math.inf else None
        """For the check before a write, if the file may hold a command that never ends."""
        self.search_seconds = search_seconds
        """What searches may still take of it, if other files wait elsewhere."""

    @property
    def is_limited(self) -> bool:
        return self.deadline < math.inf

    @property
    def remaining(self) -> float:
        return max(self.deadline - time.monotonic(), 0.0)

    @property
    def timeout(self) -> float | None:
        return self.remaining if self.is_limited else None

    @property
    def allows_more_turns(self) -> bool:
        return min(self.remaining, self.search_seconds) > _SHORTEST_TURN

    def turn_seconds(self, other_shares: int) -> float:
        fair = min(self.remaining, self.search_seconds) / (1 + other_shares)
        return min(max(fair, _SHORTEST_TURN), self.remaining)

    def reading_deadline(self, other_shares: int) -> float:
        """A slow command may take only half of what is left while others wait."""
        half = time.monotonic() + max(self.remaining / 2, _SHORTEST_READING)
        return min(half, self.deadline) if other_shares else self.deadline
