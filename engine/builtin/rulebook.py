"""Applies the rules to a goal. One that has to ask Lean waits for its turn in the goal's queue."""

import asyncio
import contextlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial

from proofgrove.engine.builtin.candidate import URGENT, Candidate
from proofgrove.engine.builtin.conjecturer import Conjecturer
from proofgrove.engine.builtin.experience import Experience
from proofgrove.engine.builtin.goal import GoalView
from proofgrove.engine.builtin.queries import GoalQueries
from proofgrove.engine.builtin.queue import CandidateQueue, LazyRule
from proofgrove.engine.builtin.reasoner import Reasoner
from proofgrove.engine.builtin.rules import (
    arithmetic,
    definitions,
    examples,
    groups,
    induction,
    inversion,
    lemmas,
    negations,
    recurrences,
    restating,
    sequences,
    structure,
)
from proofgrove.engine.builtin.rules.precedents import Precedent, Usage, most_like, names_in
from proofgrove.engine.builtin.sources import SourceAbove, imported_theorems
from proofgrove.engine.builtin.vocabulary import Vocabulary
from proofgrove.engine.lean.hole import Hole
from proofgrove.engine.lean.results import Premise
from proofgrove.engine.lean.supervisor import RequestFailed
from proofgrove.engine.runtime.failures import surviving
from proofgrove.engine.search.expander import Expander
from proofgrove.engine.search.tree import Node

_BEST_PREMISES, _PREMISE_DEPTH, _FAVOURED = 12, 400, 40
_LOCAL_PRECEDENTS, _IMPORTED_PRECEDENTS = 40, 24
_MANY_OWN_LEMMAS = 8
_SURE_STEP = 0.9
"""After a step of this weight, the new goal is read before other steps are tried on the old."""
_ON_PLAIN_ARITHMETIC = {
    "arithmetic": 3.0,
    "lemma": 0.3,
    "lemmas": 0.4,
    "near lemma": 0.2,
    "unfold": 0.3,
    "constructors": 0.15,
    "induction": 0.6,
    induction.SOURCE: 0.6,
}
"""Where Mathlib's tactics for numbers apply, how much more or less each source is worth."""


def _solve(goal: GoalView) -> list[Candidate]:
    """SymPy takes a moment to load, so this runs on a thread."""
    from proofgrove.engine.builtin.rules.algebra import algebra_candidates

    return algebra_candidates(goal)


class Rulebook:
    def __init__(
        self,
        expander: Expander,
        queries: GoalQueries,
        hole: Hole,
        experience: Experience,
        conjecturer: Conjecturer,
    ) -> None:
        self._expander, self._queries = expander, queries
        self._experience, self._conjecturer = experience, conjecturer
        self._above = cache(partial(SourceAbove, hole))
        self._usage = Usage()
        self._held: list[tuple[CandidateQueue, LazyRule]] | None = []
        """The rules that wait for the index of premises. None once that is there."""

    def schedule(self, node: Node, queue: CandidateQueue) -> None:
        is_sure = node.parent and node.weight >= _SURE_STEP
        is_lemma = node.goals[0] in self._expander.conjectures
        chance = URGENT if is_lemma else 1.0 if is_sure else 0.3
        queue.add([LazyRule(partial(self.by_form, node, queue), chance, 0.03)])
        by_lemmas = LazyRule(partial(self._by_lemmas, node), 0.3 if node.parent else 0.4, 0.12)
        self._once_indexed(queue, by_lemmas)
        if node.parent is None:
            queue.add([LazyRule(partial(self._by_precedent, node), 0.5, 0.04)])
            self._once_indexed(queue, LazyRule(partial(self._by_imports, node), 0.2, 0.1))
            queue.add([LazyRule(partial(self._await_index, node), 0.5, 0.05)])

    def _once_indexed(self, queue: CandidateQueue, rule: LazyRule) -> None:
        if self._held is None:
            queue.add([rule])
        else:
            self._held.append((queue, rule))

    async def _await_index(self, root: Node) -> Iterable[Candidate]:
        """Indexing Mathlib takes seconds. Only one lane waits for it, and the others search on."""
        await self._queries.retrieve(root, 0)
        held, self._held = self._held or [], None
        for queue, rule in held:
            queue.add([rule])
        self._expander.frontier.reconsider()
        with contextlib.suppress(RequestFailed):
            await self._queries.worker.store_index()
        return ()

    async def by_form(self, node: Node, queue: CandidateQueue) -> Iterable[Candidate]:
        goal, found = await self._queries.goal(node), list[Candidate]()
        words, schemes = await self._queries.vocabulary(node), await self._queries.schemes(node)
        inductions = induction.Inductions(goal, schemes, words, node.enclosing_steps())
        principled = partial(self._by_principles, node, inductions)
        queue.add([LazyRule(principled, 0.6 if goal.shape.symbols else 0.1, 0.02)])
        queue.add(
            [*self._if_fitting(node, goal, words), *self._conjecturer.rules(node, goal, words)]
        )
        if len(words.lemmas) >= _MANY_OWN_LEMMAS:
            self._once_indexed(queue, LazyRule(partial(self._by_lemmas, node), 0.6, 0.1))
        for candidates in (
            definitions.forced_unfolding(goal, self._above().mentions),
            self._experience.closers(node),
            definitions.candidates(goal, words),
            restating.candidates(goal, words),
            sequences.candidates(goal, words),
            inductions.by_constructors(),
            inversion.candidates(goal, schemes, words),
            recurrences.candidates(goal),
            structure.candidates(goal),
            arithmetic.candidates(goal),
            groups.candidates(goal),
            negations.candidates(goal, self._experience.missing),
        ):
            with surviving("A rule", self._expander.emit):
                found += candidates
        reasoner = Reasoner(self._queries, node, queue, self._experience.missing)
        reasoner.schedule(goal, words, found)
        spelled = await self._queries.spelled(
            node, [*structure.sure_step_first(goal, words, found)]
        )
        return self._weighed(node, goal, [*spelled, *lemmas.precedent_steps(self._usage)])

    def _if_fitting(self, node: Node, goal: GoalView, words: Vocabulary) -> Iterator[LazyRule]:
        if arithmetic.has_polynomials(goal):
            yield LazyRule(partial(self._by_algebra, node, goal), 0.5, 0.05)
        if instances := restating.bare_instances(goal, words):
            yield LazyRule(partial(self._by_notation, node, instances), 0.4, 0.03)
        if examples.are_wanted(goal):
            yield LazyRule(partial(self._by_examples, node), 0.5, 0.05)

    async def _by_principles(self, node: Node, choice: induction.Inductions) -> Iterable[Candidate]:
        cases = {each: await self._queries.cases(node, *each) for each in choice.principles()}
        return self._weighed(node, await self._queries.goal(node), choice.by_principles(cases))

    async def _by_notation(self, node: Node, instances: Sequence[str]) -> Iterable[Candidate]:
        return restating.without_notation(await self._queries.without_notation(node, instances))

    async def _by_examples(self, node: Node) -> Iterable[Candidate]:
        goal, words = await self._queries.goal(node), await self._queries.vocabulary(node)
        return examples.candidates(goal, words, await self._queries.examples(node, examples.EFFORT))

    async def _by_algebra(self, node: Node, goal: GoalView) -> Iterable[Candidate]:
        return await self._queries.spelled(node, await asyncio.to_thread(_solve, goal))

    async def _by_lemmas(self, node: Node) -> Iterable[Candidate]:
        favoured = [name for name, _ in self._usage.lemmas.best(_FAVOURED)]
        premises = await self._queries.premises(node, _BEST_PREMISES, _PREMISE_DEPTH, favoured)
        return await self.by_premises(node, premises)

    async def by_premises(self, node: Node, premises: Sequence[Premise]) -> Iterable[Candidate]:
        goal = await self._queries.goal(node)
        return self._weighed(node, goal, lemmas.candidates(goal, premises, self._usage))

    def _weighed(
        self, node: Node, goal: GoalView, candidates: Iterable[Candidate]
    ) -> Iterable[Candidate]:
        fitting = map(self._experience.without_unfit_lemmas, candidates)
        candidates = (self._conjecturer.weighed(node, each) for each in fitting)
        if "nlinarith" in self._experience.missing or not arithmetic.is_plain_arithmetic(goal):
            return candidates
        return (each.scaled(_ON_PLAIN_ARITHMETIC.get(each.source, 1.0)) for each in candidates)

    async def _by_precedent(self, root: Node) -> Iterable[Candidate]:
        found = most_like(self._above().own, self._above().theorems, (), _LOCAL_PRECEDENTS)
        return [*await self._reworded(root, found), *lemmas.precedent_steps(self._usage)]

    async def _by_imports(self, root: Node) -> Iterable[Candidate]:
        similar = await self._queries.premises(root, _IMPORTED_PRECEDENTS)
        theorems = await asyncio.to_thread(imported_theorems, self._queries.worker.setup, similar)
        return await self._reworded(root, most_like(self._above().own, (), theorems, len(theorems)))

    async def _reworded(self, root: Node, found: Sequence[Precedent]) -> list[Candidate]:
        return self._usage.record(found, await self._queries.kinds(root, names_in(found)))
