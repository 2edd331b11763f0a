"""What a rule offers."""

from dataclasses import dataclass, replace

from proofgrove.engine.search.move import Move

SURE = 4.0
"""The weight of a step that loses nothing. It outweighs the search's dislike of a growing goal."""
URGENT = 10.0
"""In place of a chance, for a step that carries on what an earlier one began."""
_LONG_LIST = 2
_TIME_LIMITS = (1.0, 4.0, 16.0, 64.0)
_LONG_SHOT, _LONG_SHOT_LIMIT = 0.2, 0.3
"""A cheap candidate with less than this chance gets only these seconds at first."""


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
    is_borrowed: bool = False
    """Whether it is another goal's proof, which may do without a step that fails."""
    may_take: float = 0.0
    """Seconds that its time limit must allow, for one that is now and then slow to succeed."""

    @property
    def tactic(self) -> str:
        if self.source == "hint":
            return self.text
        return "" if self.is_draft else self.text.partition(" ")[0] + "<;>" * ("<;>" in self.text)

    @property
    def has_long_list(self) -> bool:
        return self.text.count(", ") >= _LONG_LIST

    @property
    def kind(self) -> tuple[str, bool]:
        """Candidates of one kind take about as long as each other within one hole."""
        return self.tactic, self.has_long_list

    def scaled(self, factor: float) -> "Candidate":
        """Tried sooner or later. Only a factor below 1 carries over to the goals that it leaves."""
        return replace(self, chance=self.chance * factor, weight=self.move.weight * min(factor, 1))

    @property
    def move(self) -> Move:
        needed = max(8 * self.cost, self.may_take)
        limit = next((limit for limit in _TIME_LIMITS if limit >= needed), _TIME_LIMITS[-1])
        may_loop = "[" in self.text or self.tactic in ("rfl", "trivial", "apply", "simpa")
        if may_loop and needed <= _LONG_SHOT_LIMIT and self.chance < _LONG_SHOT:
            limit = _LONG_SHOT_LIMIT
        weight = self.chance if self.weight is None else self.weight
        return Move(self.text, self.source, weight, limit, None, self.is_draft, self.retry_of)


def numeric(text: str, chance: float, cost: float, weight: float | None = None) -> Candidate:
    return Candidate(text, "arithmetic", chance, cost, weight)
