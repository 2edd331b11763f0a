"""The built-in proposer. It keeps one queue for each distinct goal."""

import asyncio
import contextlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, partial

from proofgrove.engine import events
from proofgrove.engine.builtin.candidate import URGENT, Candidate
from proofgrove.engine.builtin.conjecturer import Conjecturer
from proofgrove.engine.builtin.goal import GoalView
from proofgrove.engine.builtin.queries import GoalQueries
from proofgrove.engine.builtin.queue import CandidateQueue, LazyRule
from proofgrove.engine.builtin.reasoner import Reasoner
from proofgrove.engine.builtin.rules import (
    arithmetic,
    definitions,
    groups,
    induction,
    inversion,
    lemmas,
    recurrences,
    sequences,
    structure,
)
from proofgrove.engine.builtin.rules.automation import AUTOMATION, OPTIONAL_TACTICS, SLOW_SEARCHES
from proofgrove.engine.builtin.rules.hints import hint_candidates, hinted_names
from proofgrove.engine.builtin.rules.precedents import Precedent, Usage, most_like, names_in
from proofgrove.engine.builtin.rules.retries import UnfitLemmas, retries
from proofgrove.engine.builtin.screening import Screening
from proofgrove.engine.builtin.sources import SourceAbove, imported_theorems
from proofgrove.engine.lean.hole import Hole
from proofgrove.engine.lean.results import Goals
from proofgrove.engine.lean.supervisor import RequestFailed
from proofgrove.engine.runtime.failures import surviving
from proofgrove.engine.search.expander import Expander
from proofgrove.engine.search.move import Attempt, Move
from proofgrove.engine.search.roles import Brief, aligns
from proofgrove.engine.search.tree import Node
from proofgrove.engine.source.names import WORD

_BATCH = 8
_BEST_PREMISES, _PREMISE_DEPTH, _FAVOURED = 12, 400, 40
_LOCAL_PRECEDENTS, _IMPORTED_PRECEDENTS = 40, 24
_WHOLE_PROOF_COST = 1.0
"""In Phase 1 each tactic gets the generous limit that goes with this cost."""
_CONJECTURE_DELAY = 0.25
_LIKELIEST, _CONJECTURES_ONLY = 12.0, 450.0
"""In chance per second."""
_SLOW_SEARCH_DELAY = 1.0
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


class BuiltinTactician:
    def __init__(self, expander: Expander, queries: GoalQueries, hole: Hole) -> None:
        self._expander = expander
        self._queries = queries
        self._above = cache(partial(SourceAbove, hole))
        self._missing: set[str] = set()
        self._usage = Usage()
        self._unfit = UnfitLemmas()
        self._hints: list[Candidate] = []
        self._heard: set[str] = set()
        self._queues: dict[tuple[int, Goals], CandidateQueue] = {}
        self._planned: set[CandidateQueue] = set()
        self._slowness: dict[str, float] = {}
        self._wasted: dict[str, float] = {}
        """The seconds in which a list of lemmas last failed. One that loops does so everywhere."""
        self._held: list[tuple[CandidateQueue, LazyRule]] | None = []
        self._screening = Screening(expander, queries.worker)
        self._conjecturer = Conjecturer(expander, queries, self._post, hole.declaration)

    async def resume(self, all_hints: Sequence[str]) -> None:
        """Begins or goes on. New hints are tried on every goal, as is what was cut short."""
        root = self._expander.root
        hints = [hint for hint in all_hints if hint not in self._heard]
        texts = [*OPTIONAL_TACTICS, *hints]
        parses = dict(zip(texts, await self._queries.worker.parses(root.state, texts), strict=True))
        self._missing = {use.split()[0] for use in OPTIONAL_TACTICS if not parses[use]}
        kinds = await self._queries.kinds(root, hinted_names(hints)) if hints else {}
        candidates = list(hint_candidates(hints, parses, kinds))
        self._hints += candidates
        self._heard.update(hints)
        for queue in self._queues.values():
            queue.reopen()
            queue.add(candidates)

    async def run_slow_searches(self) -> None:
        """One after the other, so that the search keeps the other cores. Conjectures go first."""
        await self.state_conjectures()
        clock = self._expander.stepper.clock
        await clock.reach(_SLOW_SEARCH_DELAY)
        if self._expander.conjectures:
            await clock.reach(clock.limit / 2)
        root = self._expander.root
        for candidate in SLOW_SEARCHES:
            if self._queue(root).claim(candidate):
                await self._expander.attempt_all(root, self._offer(root, [candidate]), self)

    async def state_conjectures(self) -> None:
        """The hole's own goal always has its turn, once the quickest candidates have had theirs."""
        root = self._expander.root
        await self._expander.stepper.clock.reach(_CONJECTURE_DELAY)
        goal, words = await self._queries.goal(root), await self._queries.vocabulary(root)
        for rule in self._conjecturer.root_rules(root, goal, words):
            with surviving("A rule", self._expander.emit):
                self._post(root, await rule())
            await self._follow_through(root, _CONJECTURES_ONLY)

    def promise(self, node: Node) -> float:
        return self._queue(node).promise * self._screening.trust(node)

    async def propose(self, node: Node) -> list[Move]:
        if await self._screening.sets_back(node):
            return []
        queue = self._queue(node)
        return self._offer(node, await queue.take(_BATCH, floor=queue.promise / 3))

    async def whole_proofs(self, root: Node, count: int) -> list[Move]:
        """All of Lean's automation, whatever `count` is: it costs less than one generation."""
        stock = (*self._hints, *AUTOMATION, *SLOW_SEARCHES)
        candidates = (replace(each, cost=max(each.cost, _WHOLE_PROOF_COST)) for each in stock)
        return self._offer(root, list(filter(self._queue(root).claim, candidates)))

    async def next_steps(self, node: Node, brief: Brief, count: int) -> list[Move]:
        if await self._screening.sets_back(node):
            return []
        queue = self._queue(node)
        queue.add(Candidate(hint, "critic", 0.5) for hint in brief.hints)
        if queue not in self._planned:
            self._planned.add(queue)
            queue.add(await self._by_form(node))
            goal = await self._queries.goal(node)
            queue.add(lemmas.candidates(goal, brief.premises, self._usage))
            queue.favour(lambda each: 2.0 if aligns(each.text, brief.plan.strategy) else 1.0)
        return self._offer(node, await queue.take(count))

    async def react(self, attempt: Attempt) -> list[Move]:
        """Its answers to errors wait their turn in the queue."""
        self._conjecturer.note(attempt)
        queue = self._queue(attempt.node)
        if candidate := queue.settle(attempt.move.text):
            known = self._slowness.get(candidate.tactic, 1.0)
            self._slowness[candidate.tactic] = 0.8 * known + 0.2 * attempt.seconds / candidate.cost
            if attempt.fault:
                if "[" in candidate.text:
                    self._wasted[candidate.text] = attempt.seconds
                self._unfit.note(attempt)
                queue.add(retries(candidate, attempt))
        if attempt.reached and self._conjecturer.takes_up(attempt.reached):
            await self._follow_through(attempt.reached, _LIKELIEST)
        return []

    async def _follow_through(self, node: Node, floor: float) -> None:
        """Whatever the search, a conjecture's goals get their likeliest moves at once."""
        expander = self._expander
        while expander.frontier.is_open(node) and self.promise(node) >= floor:
            for attempt in await expander.attempt(node, await self.propose(node)):
                await self.react(attempt)

    def _offer(self, node: Node, candidates: list[Candidate]) -> list[Move]:
        if candidates:
            texts = tuple(candidate.text for candidate in candidates)
            self._expander.emit(events.Proposed(node.number, "built-in", texts))
        return [candidate.move for candidate in candidates]

    def _post(self, node: Node, entries: Iterable[Candidate | LazyRule]) -> None:
        self._queue(node).add(entries)
        self._expander.frontier.reconsider()

    def _is_usable(self, text: str) -> bool:
        """It only saves a round trip: Lean's parser turns down whatever else is missing."""
        first = WORD.match(text)
        return first is None or first[0] not in self._missing

    def _cost_of(self, candidate: Candidate) -> float:
        if candidate.source == "hint" and candidate.retry_of is not None:
            return candidate.cost  # It is measured, so the hint's slowness would count twice.
        usual = candidate.cost * max(self._slowness.get(candidate.tactic, 1.0), 0.25)
        return max(usual, self._wasted.get(candidate.text, 0.0) / 3)

    def _queue(self, node: Node) -> CandidateQueue:
        key = node.tree, node.goals if node.goals[0].has_metavariables else node.goals[:1]
        if key not in self._queues:
            queue = CandidateQueue(self._is_usable, self._cost_of, self._expander.emit)
            self._queues[key] = queue
            queue.add([*self._hints, *AUTOMATION, *self._conjecturer.urgent_rules(node)])
            is_sure = node.parent and node.weight >= _SURE_STEP
            is_lemma = node.goals[0] in self._expander.conjectures
            chance = URGENT if is_lemma else 1.0 if is_sure else 0.3
            queue.add([LazyRule(partial(self._by_form, node), chance, 0.03)])
            by_lemmas = LazyRule(partial(self._by_lemmas, node), 0.3 if node.parent else 0.4, 0.12)
            self._once_indexed(queue, by_lemmas)
            if node.parent is None:
                queue.add([LazyRule(partial(self._by_precedent, node), 0.5, 0.04)])
                self._once_indexed(queue, LazyRule(partial(self._by_imports, node), 0.2, 0.1))
                queue.add([LazyRule(partial(self._await_index, node), 0.5, 0.05)])
        return self._queues[key]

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

    async def _by_form(self, node: Node) -> Iterable[Candidate]:
        goal, found = await self._queries.goal(node), list[Candidate]()
        if arithmetic.has_polynomials(goal):
            self._queue(node).add([LazyRule(partial(self._by_algebra, node, goal), 0.5, 0.05)])
        words, schemes = await self._queries.vocabulary(node), await self._queries.schemes(node)
        inductions = induction.Inductions(goal, schemes, words, node.enclosing_steps())
        principled = partial(self._by_principles, node, inductions)
        self._queue(node).add([LazyRule(principled, 0.6 if goal.shape.symbols else 0.1, 0.02)])
        self._queue(node).add(self._conjecturer.rules(node, goal, words))
        for candidates in (
            definitions.forced_unfolding(goal, self._above().mentions),
            definitions.candidates(goal, words),
            sequences.candidates(goal, words),
            inductions.by_constructors(),
            inversion.candidates(goal, schemes, words),
            recurrences.candidates(goal),
            structure.candidates(goal),
            arithmetic.candidates(goal),
            groups.candidates(goal),
        ):
            with surviving("A rule", self._expander.emit):
                found += candidates
        reasoner = Reasoner(self._queries, node, self._queue(node), self._missing)
        reasoner.schedule(goal, words, found)
        spelled = await self._queries.spelled(node, [*structure.sure_step_first(goal, found)])
        return self._weighed(node, goal, [*spelled, *lemmas.precedent_steps(self._usage)])

    async def _by_principles(self, node: Node, choice: induction.Inductions) -> Iterable[Candidate]:
        cases = {each: await self._queries.cases(node, *each) for each in choice.principles()}
        return self._weighed(node, await self._queries.goal(node), choice.by_principles(cases))

    async def _by_algebra(self, node: Node, goal: GoalView) -> Iterable[Candidate]:
        return await self._queries.spelled(node, await asyncio.to_thread(_solve, goal))

    async def _by_lemmas(self, node: Node) -> Iterable[Candidate]:
        goal = await self._queries.goal(node)
        favoured = [name for name, _ in self._usage.lemmas.best(_FAVOURED)]
        premises = await self._queries.premises(node, _BEST_PREMISES, _PREMISE_DEPTH, favoured)
        return self._weighed(node, goal, lemmas.candidates(goal, premises, self._usage))

    def _weighed(
        self, node: Node, goal: GoalView, candidates: Iterable[Candidate]
    ) -> Iterable[Candidate]:
        candidates = (self._conjecturer.weighed(node, self._unfit.left_out(c)) for c in candidates)
        if "nlinarith" in self._missing or not arithmetic.is_plain_arithmetic(goal):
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
