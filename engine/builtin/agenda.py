"""What is still to be tried on one goal, best expected yield first."""

import heapq
import itertools
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, replace

from proofgrove.engine.events import Listener
from proofgrove.engine.runtime.failures import surviving
from proofgrove.engine.search.move import Move

_TIME_LIMITS = (1.0, 4.0, 16.0, 64.0)
_SURPRISE = 30
"""An idea whose family has proved this much slower since it was added takes a new place."""


@dataclass(frozen=True, slots=True)
class Idea:
    text: str
    source: str
    chance: float
    """How likely it is to close the goal, or to be the first step of its proof."""
    cost: float = 0.01
    """The seconds that it usually takes."""
    onward: float | None = None
    """How likely the goals that it leaves are to lead on, where that differs from `chance`."""
    retry_of: int | None = None
    is_draft: bool = False

    @property
    def family(self) -> str:
        """Ideas of one family take about as long as each other on the goals of one hole."""
        if self.source == "hint":
            return self.text
        return "" if self.is_draft else self.text.partition(" ")[0]

    def scaled(self, factor: float) -> "Idea":
        """Tried sooner or later. Only a doubt carries over to the goals that it leaves."""
        onward = self.move.chance * min(factor, 1.0)
        return replace(self, chance=self.chance * factor, onward=onward)

    @property
    def move(self) -> Move:
        limit = next((limit for limit in _TIME_LIMITS if limit >= 8 * self.cost), _TIME_LIMITS[-1])
        chance = self.chance if self.onward is None else self.onward
        return Move(self.text, self.source, chance, limit, None, self.is_draft, self.retry_of)


def arithmetic_idea(text: str, chance: float, cost: float, onward: float | None = None) -> Idea:
    return Idea(text, "arithmetic", chance, cost, onward)


@dataclass(frozen=True, slots=True)
class Inquiry:
    """Ideas that take time to come by, and so wait for their turn as an idea does."""

    ask: Callable[[], Awaitable[Iterable[Idea]]]
    chance: float
    cost: float


class Agenda:
    """No text is given out twice with the same time limit."""

    def __init__(
        self, is_usable: Callable[[str], bool], cost_of: Callable[[Idea], float], emit: Listener
    ) -> None:
        self._emit = emit
        self._cost_of = cost_of
        self._given: dict[str, Idea] = {}
        self._under_way: dict[str | Inquiry, Idea | Inquiry] = {}
        self._is_usable = is_usable
        self._heap: list[tuple[float, int, Idea | Inquiry]] = []
        self._order = itertools.count()

    @property
    def promise(self) -> float:
        return -self._heap[0][0] if self._heap else 0.0

    def add(self, entries: Iterable[Idea | Inquiry]) -> None:
        """Rules are generators, so one that fails does so here, and keeps what it has given."""
        with surviving("A rule", self._emit):
            for entry in entries:
                cost = entry.cost if isinstance(entry, Inquiry) else self._cost_of(entry)
                if entry.chance > 0:
                    heapq.heappush(self._heap, (-entry.chance / cost, next(self._order), entry))

    def favour(self, factor: Callable[[Idea], float]) -> None:
        self._heap = [
            (rank * factor(entry) if isinstance(entry, Idea) else rank, order, entry)
            for rank, order, entry in self._heap
        ]
        heapq.heapify(self._heap)

    def claim(self, idea: Idea) -> bool:
        """Takes an idea out of turn, unless it has been tried."""
        earlier = self._given.get(idea.text)
        if (earlier and earlier.move.seconds >= idea.move.seconds) or not self._is_usable(
            idea.text
        ):
            return False
        self._given[idea.text] = self._under_way[idea.text] = idea
        return True

    def settle(self, text: str) -> Idea | None:
        """Notes that an idea has its verdict, and returns it."""
        self._under_way.pop(text, None)
        return self._given.get(text)

    def reopen(self) -> None:
        """Takes back what was given out to a search that has since been stopped."""
        entries, self._under_way = self._under_way, {}
        self._given = {text: idea for text, idea in self._given.items() if text not in entries}
        self.add(entries.values())

    async def take(self, count: int, floor: float = 0.0) -> list[Idea]:
        """The best ideas, down to those whose yield is `floor`."""
        ideas: list[Idea] = []
        while self._heap and len(ideas) < count and self.promise >= floor:
            if ideas and floor and isinstance(self._heap[0][2], Inquiry):
                break
            rank, _, entry = heapq.heappop(self._heap)
            if isinstance(entry, Inquiry):
                self._under_way[entry] = entry
                with surviving("A rule", self._emit):
                    self.add(await entry.ask())
                del self._under_way[entry]
            elif entry.chance / self._cost_of(entry) * _SURPRISE < -rank:
                self.add([entry])
            elif self.claim(entry):
                ideas.append(entry)
        return ideas
