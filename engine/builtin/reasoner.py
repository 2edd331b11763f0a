"""Schedules the rules that read a goal's logic: witnesses, forward reasoning and late choice."""

import asyncio
from collections.abc import Collection, Iterable
from functools import partial

from proofgrove.engine.builtin.candidate import Candidate
from proofgrove.engine.builtin.goal import GoalView
from proofgrove.engine.builtin.logic import Logic
from proofgrove.engine.builtin.matching import comparison
from proofgrove.engine.builtin.pool import TermPool
from proofgrove.engine.builtin.queries import GoalQueries
from proofgrove.engine.builtin.queue import CandidateQueue, LazyRule
from proofgrove.engine.builtin.rules import bounds, middle_terms, witnesses
from proofgrove.engine.builtin.rules.forward import Forward
from proofgrove.engine.builtin.vocabulary import Vocabulary
from proofgrove.engine.search.tree import Node

_OWN_LEMMAS = 10
_BEFORE_SURE_STEP = 0.1
_BESIDE_LEMMAS = 0.5
_BEFORE_OPENING = 0.3
"""What a witness or a fact is worth while a hypothesis has yet to give its own witness."""


def _solve(logic: Logic) -> list[Candidate]:
    """SymPy takes a moment to load, so this runs on a thread."""
    from proofgrove.engine.builtin.rules.algebra import solved_witnesses

    return list(solved_witnesses(logic.target))


def _promise(goal: GoalView, words: Vocabulary, has_mathlib: bool) -> float:
    """How likely the goal is to need these rules, told without asking Lean."""
    if goal.shape.binders:
        return 0.0
    general = [h for h in goal.facts if h.core == "∀" and h.head not in ("Not", "Ne")]
    plain = [h for h in general if h.kind == "proof"]
    is_guarded = any(comparison(premise) for h in plain for premise, _ in h.type.pairs("∀"))
    is_hidden = any(h.head != "∀" or h.type.find("Exists") for h in general)
    has_witness = any(h.core == "Exists" for h in goal.facts)
    if goal.target.head == "Dvd.dvd" and not has_witness:
        return 0.15
    if goal.shape.core == "Exists" or is_guarded or is_hidden or has_witness:
        return 1.0
    structures = (*goal.shape.symbols, "Equivalence", "Equiv")
    has_fields = any(h.is_structure and h.head in structures for h in goal.shape.hypotheses)
    if plain or has_fields or (goal.facts and bounds.lemmas_for(goal, has_mathlib)):
        return 0.25
    return 0.1 if general or words.lemmas or bounds.lemmas_for(goal, has_mathlib) else 0.0


class Reasoner:
    """For one goal. `missing` are the tactics that are not imported."""

    def __init__(
        self, queries: GoalQueries, node: Node, queue: CandidateQueue, missing: Collection[str]
    ) -> None:
        self._queries, self._node, self._queue, self._missing = queries, node, queue, missing

    def schedule(self, goal: GoalView, words: Vocabulary, others: Iterable[Candidate]) -> None:
        """If one of the `others` is a step that loses nothing, the work is better done after it."""
        if not self._node.goals[0].has_metavariables:
            promise = _promise(goal, words, "nlinarith" not in self._missing)
            if any(map(words.is_well_known, [goal.target.head, *(h.head for h in goal.facts)])):
                promise *= _BESIDE_LEMMAS
            if any(each.chance >= 1 and each.move.weight > 1 for each in others):
                promise *= _BEFORE_SURE_STEP
            self._queue.add([LazyRule(partial(self._read, goal, words, promise), promise, 0.03)])

    async def _read(self, goal: GoalView, words: Vocabulary, promise: float) -> list[Candidate]:
        queries, node = self._queries, self._node
        own = [lemma.name for lemma in words.lemmas[:_OWN_LEMMAS]]
        library = bounds.lemmas_for(goal, "nlinarith" not in self._missing)
        logic = Logic(await queries.formulas(node, [*own, *library]), own, self._missing)
        pool = TermPool(logic)
        forward = Forward(logic, pool, words, list(node.enclosing_steps()), promise)
        share = _BEFORE_OPENING if forward.has_unopened else 1.0
        if forward.facts or forward.bounds:
            stating = partial(forward.stating, partial(queries.first_accepted, node))
            self._queue.add([LazyRule(stating, share * forward.promise, 0.05)])
        if witnesses.needs_algebra(logic):
            self._queue.add([LazyRule(partial(self._by_algebra, logic), share, 0.08)])
        found = [*witnesses.pooled(logic, pool, words), *middle_terms.candidates(logic)]
        found = await queries.spelled(node, [each.scaled(share) for each in found])
        found += await forward.opening(partial(queries.spell, node))
        if refutation := list(forward.by_contradiction()):
            return [*refutation, *(each.scaled(_BEFORE_OPENING) for each in found)]
        return found

    async def _by_algebra(self, logic: Logic) -> list[Candidate]:
        return await self._queries.spelled(self._node, await asyncio.to_thread(_solve, logic))
