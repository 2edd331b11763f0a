"""What the attempts on one hole have shown: what is slow, what cannot run, and what works."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from proofgrove.engine.builtin.candidate import Candidate
from proofgrove.engine.builtin.rules.retries import UnfitLemmas
from proofgrove.engine.lean.results import Goal
from proofgrove.engine.search.move import Attempt
from proofgrove.engine.search.subgoals import Subgoals
from proofgrove.engine.search.tree import Node
from proofgrove.engine.source.names import WORD
from proofgrove.engine.source.script import render

_UNKNOWN = re.compile(r"[Uu]nknown identifier [`']([^`'.]+)[`']")
_QUICK = 0.015
_OFTEN_CLOSING = ("automation", "hint", "precedent", "lemma", "intro")
_FOLLOW_UP = 0.08
"""The seconds that it takes to look at the goal which a step leaves."""
_REUSED, _LONGEST_CASE = 3, 10


class Experience:
    def __init__(self) -> None:
        self.missing: set[str] = set()
        """The tactics that are not imported."""
        self._unfit = UnfitLemmas()
        self._slowness: dict[tuple[str, bool], float] = {}
        self._wasted: dict[str, float] = {}
        """The seconds in which a list of lemmas last failed. One that loops does so everywhere."""
        self._needs: dict[str, str] = {}
        """For a borrowed step, a name that the goal must have."""
        self._closers: dict[str, Candidate] = {}
        self._closed = Counter[str]()
        self._cases: dict[Goal, str] = {}
        """For a goal, the proof of the one that stood before it."""

    def note(self, candidate: Candidate, attempt: Attempt) -> None:
        known = self._slowness.get(candidate.kind, 1.0)
        self._slowness[candidate.kind] = 0.8 * known + 0.2 * attempt.seconds / candidate.cost
        if attempt.fault:
            if "[" in candidate.text:
                self._wasted[candidate.text] = attempt.seconds
            if unknown := _UNKNOWN.match(attempt.fault.message):
                self._needs[candidate.text] = unknown[1]
            self._unfit.note(attempt)
        elif attempt.closed_goal and " " in candidate.text:
            self._closers[candidate.text] = candidate
            self._closed[candidate.text] += 1

    def note_cases(self, node: Node, subgoals: Subgoals) -> None:
        """Keeps the proofs of the goals that closing the node's goal has finished."""
        for above in node.serves:
            if above.goals[1:] and above.goals[0] in subgoals:
                script = render(subgoals[above.goals[0]].script)
                if script.count("\n") < _LONGEST_CASE:
                    self._cases[above.goals[1]] = script

    def can_run(self, goal: Goal, text: str) -> bool:
        """It only saves a round trip: Lean turns down whatever else is missing."""
        first, needed = WORD.match(text), self._needs.get(text)
        if needed and needed not in WORD.findall(goal.text):
            return False
        return first is None or first[0] not in self.missing

    def cost_of(self, candidate: Candidate) -> float:
        if candidate.source == "hint" and candidate.retry_of is not None:
            return candidate.cost  # It is measured, so the hint's slowness would count twice.
        usual = candidate.cost * max(self._slowness.get(candidate.kind, 1.0), 0.25)
        is_guess = candidate.cost < _QUICK and candidate.chance < 1 and candidate.weight != 0
        is_guess &= candidate.source not in _OFTEN_CLOSING
        return max(usual, self._wasted.get(candidate.text, 0.0) / 3) + _FOLLOW_UP * is_guess

    def without_unfit_lemmas(self, candidate: Candidate) -> Candidate:
        return self._unfit.left_out(candidate)

    def closers(self, node: Node) -> Iterator[Candidate]:
        """The cases of one proof are often closed alike."""
        if script := self._cases.get(node.goals[0]):
            yield Candidate(script, "previous case", 0.5, 0.05, 0.7, is_draft=True, may_take=1)
        for text, count in self._closed.most_common(_REUSED):
            closer = self._closers[text]
            yield replace(closer, chance=1 - 0.7**count, weight=closer.move.weight, retry_of=None)
