"""Which goals are proved, wherever in the tree they arose, so that none is searched twice."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from proofgrove.engine.lean.results import Goal, Goals
from proofgrove.engine.source.script import Script, Tactic, bulleted, followed_by


@dataclass(frozen=True, slots=True)
class Reduction:
    """`steps` turn `goal` into `subgoals`, and touch no other goal."""

    goal: Goal
    steps: tuple[str, ...]
    subgoals: Goals
    conditional: bool = False
    counts: tuple[int, ...] = field(default=(), compare=False)
    """How many goals each step makes of the first one, where the steps are known to nest so."""

    def script(self, parts: Sequence[Script]) -> Script:
        """The steps, and then a part for each subgoal."""
        if self.counts:
            return bulleted(self.steps, self.counts, parts)
        return (*map(Tactic, self.steps[:-1]), *followed_by(self.steps[-1], parts))


@dataclass(frozen=True, slots=True)
class Proof:
    reduction: Reduction
    parts: tuple["Proof", ...] = ()

    @property
    def script(self) -> Script:
        return self.reduction.script([part.script for part in self.parts])

    def reductions(self) -> Iterator[Reduction]:
        yield self.reduction
        for part in self.parts:
            yield from part.reductions()


class Subgoals:
    """A goal is proved once some reduction of it has all its subgoals proved."""

    def __init__(self) -> None:
        self.retractions = 0
        self._reductions: dict[Reduction, None] = {}
        self._retracted: set[Reduction] = set()
        self._users: dict[Goal, list[Reduction]] = {}
        self._proofs: dict[Goal, Proof] = {}

    def __contains__(self, goal: Goal) -> bool:
        return goal in self._proofs

    def __getitem__(self, goal: Goal) -> Proof:
        return self._proofs[goal]

    @property
    def reductions(self) -> list[Reduction]:
        return list(self._reductions)

    def add(self, reduction: Reduction) -> list[Goal]:
        """Returns the goals that this proves, innermost first."""
        if reduction in self._reductions or reduction in self._retracted:
            return []
        self._reductions[reduction] = None
        for subgoal in reduction.subgoals:
            self._users.setdefault(subgoal, []).append(reduction)
        proved, pending = [], [reduction]
        while pending:
            next_up = pending.pop()
            if next_up.goal not in self and all(goal in self for goal in next_up.subgoals):
                parts = tuple(self[goal] for goal in next_up.subgoals)
                self._proofs[next_up.goal] = Proof(next_up, parts)
                proved.append(next_up.goal)
                pending.extend(self._users.get(next_up.goal, ()))
        return proved

    def retract(self, unsound: Iterable[Reduction]) -> None:
        """Drops reductions for good, with the proofs that use them."""
        reductions = self.reductions
        self.retractions += 1
        self._retracted.update(unsound)
        self._reductions, self._users, self._proofs = {}, {}, {}
        for reduction in reductions:
            self.add(reduction)
