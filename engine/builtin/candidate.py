"""What a rule offers."""

from dataclasses import dataclass, replace

from proofgrove.engine.search.move import Move

SURE = 4.0
"""The weight of a step that loses nothing. It outweighs the search's dislike of a growing goal."""
URGENT = 10.0
"""In place of a chance, for a step that carries on what an earlier one began."""
_TIME_LIMITS = (1.0, 4.0, 16.0, 64.0)


@dataclass(frozen=True, slots=True)
class Candidate:
    text: str
    source: str
    chance: float
    """How likely it is to close the goal, or to be the first step of its proof."""
    cost: float = 0.01
    """The seconds that it usually takes."""
    weight: float | None = None
    """What the search multiplies the priority of the goals it leaves by. By default, `chance`."""
    retry_of: int | None = None
    is_draft: bool = False
    may_take: float = 0.0
    """Seconds that its time limit must allow, for one that is now and then slow to succeed."""

    @property
    def tactic(self) -> str:
        """Candidates with the same tactic take about as long as each other within one hole."""
        if self.source == "hint":
            return self.text
        return "" if self.is_draft else self.text.partition(" ")[0] + "<;>" * ("<;>" in self.text)

    def scaled(self, factor: float) -> "Candidate":
        """Tried sooner or later. Only a factor below 1 carries over to the goals that it leaves."""
        return replace(self, chance=self.chance * factor, weight=self.move.weight * min(factor, 1))

    @property
    def move(self) -> Move:
        needed = max(8 * self.cost, self.may_take)
        limit = next((limit for limit in _TIME_LIMITS if limit >= needed), _TIME_LIMITS[-1])
        weight = self.chance if self.weight is None else self.weight
        return Move(self.text, self.source, weight, limit, None, self.is_draft, self.retry_of)


def numeric(text: str, chance: float, cost: float, weight: float | None = None) -> Candidate:
    return Candidate(text, "arithmetic", chance, cost, weight)
