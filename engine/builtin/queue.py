"""What is still to be tried on one goal, in the order of chance per second."""

import heapq
import itertools
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass

from proofgrove.engine.builtin.candidate import Candidate
from proofgrove.engine.events import Listener
from proofgrove.engine.runtime.failures import surviving

_ALIKE = ("grind", "simp_all", "solve_by_elim", "aesop")
_PER_FAILURE, _LEAST_SHARE = 0.87, 0.2
"""What is left of the chance of a tactic with each list of lemmas that it has failed with.
A long list counts twice."""


@dataclass(frozen=True, slots=True)
class LazyRule:
    """A rule that takes time to run, and so waits for its turn as a candidate does."""

    ask: Callable[[], Awaitable[Iterable[Candidate]]]
    chance: float
    cost: float


class CandidateQueue:
    """No text is given out twice with the same time limit."""

    def __init__(
        self, usable: Callable[[str], bool], cost_of: Callable[[Candidate], float], emit: Listener
    ) -> None:
        self._emit = emit
        self._cost_of = cost_of
        self._given: dict[str, Candidate] = {}
        self._under_way: dict[str | LazyRule, Candidate | LazyRule] = {}
        self._is_usable = usable
        self._heap: list[tuple[float, int, Candidate | LazyRule, float]] = []
        """Each entry has the yield that it had when its rank was set."""
        self._failures = Counter[tuple[str, bool]]()
        self._order = itertools.count()

    @property
    def promise(self) -> float:
        return -self._heap[0][0] if self._heap else 0.0

    def add(self, entries: Iterable[Candidate | LazyRule]) -> None:
        """Rules are generators, so one that fails does so here, and keeps what it has given."""
        with surviving("A rule", self._emit):
            for entry in entries:
                if entry.chance > 0:
                    self._push(entry, self._yield_of(entry))

    def _yield_of(self, entry: Candidate | LazyRule) -> float:
        if isinstance(entry, LazyRule):
            return entry.chance / entry.cost
        failures = self._failures[entry.kind] * (entry.chance <= 1 and entry.retry_of is None)
        return entry.chance / self._cost_of(entry) * max(_PER_FAILURE**failures, _LEAST_SHARE)

    def _push(self, entry: Candidate | LazyRule, worth: float, favour: float = 1.0) -> None:
        heapq.heappush(self._heap, (-worth * favour, next(self._order), entry, worth))

    def favour(self, factor: Callable[[Candidate], float]) -> None:
        self._heap = [
            (rank * factor(entry) if isinstance(entry, Candidate) else rank, order, entry, worth)
            for rank, order, entry, worth in self._heap
        ]
        heapq.heapify(self._heap)

    def claim(self, candidate: Candidate) -> bool:
        """Takes a candidate out of turn, unless it has been tried."""
        text, earlier = candidate.text, self._given.get(candidate.text)
        is_tried = earlier and earlier.move.seconds >= candidate.move.seconds
        if is_tried or not self._is_usable(text):
            return False
        self._given[text] = self._under_way[text] = candidate
        if candidate.tactic in _ALIKE:
            self._failures[candidate.kind] += 2 if candidate.has_long_list else 1
        return True

    def settle(self, text: str) -> Candidate | None:
        """Notes that a candidate has its verdict, and returns it."""
        self._under_way.pop(text, None)
        return self._given.get(text)

    def reopen(self) -> None:
        """Takes back what was given out to a search that has since been stopped."""
        entries, self._under_way = self._under_way, {}
        self._given = {text: given for text, given in self._given.items() if text not in entries}
        self.add(entries.values())

    async def take(self, count: int, floor: float = 0.0) -> list[Candidate]:
        """The best candidates, down to those whose chance per second is `floor`."""
        candidates: list[Candidate] = []
        while self._heap and len(candidates) < count and self.promise >= floor:
            if candidates and floor and isinstance(self._heap[0][2], LazyRule):
                break
            rank, _, entry, worth = heapq.heappop(self._heap)
            if isinstance(entry, LazyRule):
                self._under_way[entry] = entry
                with surviving("A rule", self._emit):
                    self.add(await entry.ask())
                del self._under_way[entry]
            elif (present := self._yield_of(entry)) < 0.9 * worth:
                self._push(entry, present, favour=-rank / worth)
            elif self.claim(entry):
                candidates.append(entry)
        return candidates
