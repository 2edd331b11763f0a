"""Which goals are proved, wherever in the tree they arose, so that none is searched twice."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from proofgrove.engine.search.tree import Goals
from proofgrove.engine.source.layout import hang


@dataclass(frozen=True, slots=True)
class Reduction:
    """`step` turns `goal` into `subgoals`, and touches no other goal."""

    goal: str
    step: str
    subgoals: Goals
    conditional: bool = False


@dataclass(frozen=True, slots=True)
class Proof:
    reduction: Reduction
    parts: tuple["Proof", ...] = ()

    @property
    def script(self) -> str:
        return "\n".join([self.reduction.step, *in_turn([part.script for part in self.parts])])

    def reductions(self) -> Iterator[Reduction]:
        yield self.reduction
        for part in self.parts:
            yield from part.reductions()


def in_turn(scripts: list[str]) -> list[str]:
    """The lines that close several goals, one script for each."""
    return scripts if len(scripts) == 1 else [f"· {hang(script, 2)}" for script in scripts]


def reduction_between(
    before: Goals, step: str, after: Goals, conditional: bool
) -> Reduction | None:
    """What the step did to the first goal, if it left the others alone."""
    made = len(after) - (len(before) - 1)
    if not before or made < 0 or after[made:] != before[1:] or after == before:
        return None
    return Reduction(before[0], step, after[:made], conditional)


class Subgoals:
    """A goal is proved once some reduction of it has all its subgoals proved."""

    def __init__(self) -> None:
        self.retractions = 0
        self._reductions: dict[Reduction, None] = {}
        self._retracted: set[Reduction] = set()
        self._users: dict[str, list[Reduction]] = {}
        self._proofs: dict[str, Proof] = {}

    def __contains__(self, goal: str) -> bool:
        return goal in self._proofs

    def __getitem__(self, goal: str) -> Proof:
        return self._proofs[goal]

    @property
    def reductions(self) -> list[Reduction]:
        return list(self._reductions)

    def script_for(self, goals: Goals) -> str | None:
        if not all(goal in self for goal in goals):
            return None
        return "\n".join(in_turn([self[goal].script for goal in goals]))

    def add(self, reduction: Reduction) -> list[str]:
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
