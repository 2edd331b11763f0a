"""Has lemmas and invariants guessed where a proof sticks, and puts them into the tree as `have`s.

A step `have name … := ?_` leaves first the old goal, which may now use the lemma, and then the
lemma's own. So a lemma is proved only once it has helped.
"""

import contextlib
import itertools
from collections.abc import Awaitable, Callable, Iterable, Iterator
from functools import partial

from proofgrove.engine.builtin.candidate import URGENT, Candidate
from proofgrove.engine.builtin.goal import GoalView
from proofgrove.engine.builtin.queries import GoalQueries
from proofgrove.engine.builtin.queue import LazyRule
from proofgrove.engine.builtin.rules import loops
from proofgrove.engine.builtin.rules.haves import SOURCE, Have, name_for
from proofgrove.engine.builtin.vocabulary import Vocabulary, listed
from proofgrove.engine.lean.results import Goal, Limits, State
from proofgrove.engine.lean.supervisor import RequestFailed
from proofgrove.engine.lean.testing import Conjectures, Wanted
from proofgrove.engine.search.expander import Expander
from proofgrove.engine.search.move import Attempt
from proofgrove.engine.search.tree import Node
from proofgrove.engine.source.names import fresh_names
from proofgrove.engine.source.script import render

_LIBRARY_LOOPS = ("List.foldl", "Array.foldl", "ForIn.forIn")
_DEEPEST = 3
"""The most conjectures that stand on one path of the tree."""


def _has_program(goal: GoalView, words: Vocabulary) -> bool:
    return bool(words.definitions or goal.target.find(*_LIBRARY_LOOPS))


def _route(anchor: Node, node: Node) -> str:
    """The steps from the anchor to the first that made several goals, such as an induction."""
    way = itertools.takewhile(lambda above: above is not anchor, node.lineage())
    steps = []
    for below in reversed(list(way)):
        steps.append(below.step.partition("\n")[0].removesuffix(" with"))
        if len(below.goals) > len(anchor.goals):
            return "\n".join(steps)
    return ""


class Conjecturer:
    """`post` adds candidates to a node's queue. `taken` is text whose names a lemma avoids."""

    def __init__(
        self,
        expander: Expander,
        queries: GoalQueries,
        post: Callable[[Node, Iterable[Candidate | LazyRule]], None],
        taken: str,
    ) -> None:
        self._expander = expander
        self._queries = queries
        self._post = post
        self._taken = taken
        self._known: set[str] = set()
        self._unwrapped: set[Goal] = set()
        """Those in which `for` loops have been made loops over lists."""
        self._taken_up: dict[Goal, Node] = {}
        self._haves: dict[str, Have] = {}
        """By the text of the step."""
        self._stated: dict[Goal, Have] = {}
        """By the goal of proving the statement."""
        self._stands_on: dict[Goal, tuple[Have, ...]] = {}
        """For the goals that a `have` leaves, the conjectures from the root down to it."""

    def urgent_rules(self, node: Node) -> Iterator[LazyRule]:
        """The steps that carry a conjecture through go before all others."""
        if node.goals[0] in self._stands_on:
            yield LazyRule(partial(self._carry_through, node), URGENT, 0.02)
        elif node.goals[0] in self._unwrapped:
            yield LazyRule(partial(self._from_calls, node), URGENT, 0.04)

    def root_rules(
        self, root: Node, goal: GoalView, words: Vocabulary
    ) -> Iterator[Callable[[], Awaitable[Iterable[Candidate]]]]:
        self._taken = " ".join([self._taken, *(lemma.name for lemma in words.theory.lemmas)])
        if _has_program(goal, words):
            if goal.induction_hypotheses:
                yield partial(self._from_stuck_step, root, words)
            yield partial(self._from_calls, root)
            yield partial(self._state_lemmas, root, root.state, "equations")

    def rules(
        self, node: Node, goal: GoalView, words: Vocabulary
    ) -> Iterator[LazyRule | Candidate]:
        if any(have.conjecture.is_loop for have in self._above(node)):
            yield from loops.steps(goal, words)
        if (
            node.parent is None
            or not _has_program(goal, words)
            or len(self._above(node)) >= _DEEPEST
        ):
            return
        if goal.induction_hypotheses:
            yield LazyRule(partial(self._from_stuck_step, node, words), 0.5, 0.03)
        if node.goals[0] not in self._stands_on and node.goals[0] not in self._unwrapped:
            yield LazyRule(partial(self._from_calls, node), 0.04, 0.04)
        if not goal.induction_hypotheses:
            equations = partial(self._state_lemmas, node, node.state, "equations")
            yield LazyRule(equations, 0.5 if node.goals[0] in self._stated else 0.08, 0.05)

    def weighed(self, node: Node, candidate: Candidate) -> Candidate:
        """A loop's invariant is proved by following the loop, and by no other first step."""
        have = self._stated.get(node.goals[0])
        if not have or not have.conjecture.call:
            return candidate
        return candidate.scaled(3 if candidate.tactic == "fun_induction" else 0.05)

    def note(self, attempt: Attempt) -> None:
        """Learns which goals a `have`, or the unwrapping of loops, has made."""
        have, node = self._haves.get(attempt.move.text), attempt.reached
        if node and node.goals and attempt.move.source == loops.UNWRAPPING:
            self._unwrapped.add(node.goals[0])
            self._post(node, self.urgent_rules(node))
        if not have or not node:
            return
        statement, above = node.goals[1], (*self._above(attempt.node), have)
        self._stated.setdefault(statement, have)
        self._expander.conjectures[statement] = have.statement
        for goal in node.goals[:2]:
            self._stands_on.setdefault(goal, above)
        self._post(node, self.urgent_rules(node))

    def takes_up(self, node: Node) -> bool:
        """Whether the node is the first to face a goal that a `have` has left, or a bare loop."""
        goal = node.goals[0] if node.goals else None
        is_ours = goal in self._stands_on or goal in self._unwrapped
        if goal is None or not is_ours or goal in self._taken_up:
            return False
        self._taken_up[goal] = node
        return True

    def _anchor(self, node: Node) -> Node:
        """Where a lemma is stated: at the start of the innermost proof that the node is part of."""
        starts = (n for n in (node, *reversed(node.serves)) if n.goals[0] in self._stands_on)
        return next(starts, node.serves[0] if node.serves else node)

    def _above(self, node: Node) -> tuple[Have, ...]:
        return self._stands_on.get(self._anchor(node).goals[0], ())

    def _helpers(self, node: Node) -> Iterator[Candidate]:
        """Lemmas that were guessed elsewhere. One about the same function is the likelier."""
        above = self._above(node)
        for have in self._haves.values() if len(above) < _DEEPEST else ():
            if not have.conjecture.is_loop and have not in above:
                is_kin = not {*have.conjecture.words}.isdisjoint(above[-1].conjecture.words[1:])
                yield have.candidate(0.2 if is_kin else 0.05, 1.5 if is_kin else 0.6)

    async def _carry_through(self, node: Node) -> Iterable[Candidate]:
        """Uses a conjecture, or proves it. It may have been proved under other hypotheses."""
        goal, words = await self._queries.goal(node), await self._queries.vocabulary(node)
        above, found = self._above(node), list(self._helpers(node))
        if not (have := self._stated.get(node.goals[0])):
            return [*above[-1].uses(words), *found]
        subgoals, key = self._expander.collector.subgoals, have.conjecture.key
        twins = (other for other, stated in self._stated.items() if stated.conjecture.key == key)
        scripts = [render(subgoals[twin].script) for twin in twins if twin in subgoals]
        found += [Candidate(script, SOURCE, URGENT, 0.02, 1.0, is_draft=True) for script in scripts]
        if have.conjecture.is_loop:
            found += loops.proofs(goal, words, have.conjecture)
        return found

    async def _ask(self, state: State, wanted: Wanted, known: Iterable[str]) -> Conjectures:
        with contextlib.suppress(RequestFailed):
            answer = await self._queries.worker.conjectures(state, wanted, sorted(known))
            self._known.update(answer.considered)
            return answer
        return Conjectures()

    def _candidates(self, answer: Conjectures, route: str = "") -> Iterator[Candidate]:
        """The more there are, the less each is likely to be the one."""
        for conjecture in answer.found:
            is_variant = conjecture.call and any(
                h.conjecture.call == conjecture.call for h in self._haves.values()
            )
            keys = (have.conjecture.key for have in self._haves.values())
            if conjecture.is_loop or conjecture.key not in keys:
                names = (h.name for h in self._haves.values() if not h.conjecture.is_loop)
                [name] = fresh_names(" ".join([self._taken, *names]), [name_for(conjecture)])
                have = Have(name, conjecture, route)
                # A weight above 1 makes up for the search's dislike of a goal that grows.
                candidate = have.candidate(
                    0.02 if is_variant else URGENT, 6 / (3 + len(self._haves))
                )
                self._haves[candidate.text] = have
                yield candidate

    async def _state_lemmas(self, node: Node, state: State, wanted: Wanted) -> tuple[()]:
        answer, anchor = await self._ask(state, wanted, self._known), self._anchor(node)
        if found := list(self._candidates(answer, _route(anchor, node))):
            self._post(anchor, found)
            for goal, other in self._taken_up.items():
                if goal in self._stated and other is not anchor:
                    self._post(other, self._helpers(other))
        return ()

    async def _from_calls(self, node: Node) -> Iterable[Candidate]:
        """A loop whose invariant is being proved gets no second one."""
        passed_over = [h.conjecture.words[0] for h in self._above(node) if h.conjecture.is_loop]
        is_unwrapped = any(not self._unwrapped.isdisjoint(n.goals[:1]) for n in node.lineage())
        answer = await self._ask(
            node.state, "invariants", passed_over + ["forIn"] * (not is_unwrapped)
        )
        found = list(self._candidates(answer))
        target = (await self._queries.goal(node)).target
        if not is_unwrapped and (answer.wrappers or target.find("Array.foldl", "ForIn.forIn")):
            kinds = await self._queries.kinds(node, loops.UNWRAPPING_NAMES)
            found.append(loops.unwrapping(answer.wrappers, lambda name: bool(kinds.get(name))))
        return found

    async def _from_stuck_step(self, node: Node, words: Vocabulary) -> Iterable[Candidate]:
        simplify = f"simp{listed(words.for_simp)}"
        result = await self._queries.worker.run_one(node.state, simplify, Limits(1))
        state = result.steps[-1].state if result.steps else node.state
        if len(state.goals) == len(node.goals):
            await self._state_lemmas(node, state, "generalizations")
            await self._state_lemmas(node, state, "equations")
        return ()
