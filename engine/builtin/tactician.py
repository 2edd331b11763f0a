"""The built-in proposer. It keeps one queue for each distinct goal."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

from proofgrove.engine import events
from proofgrove.engine.builtin.candidate import Candidate
from proofgrove.engine.builtin.conjecturer import Conjecturer
from proofgrove.engine.builtin.experience import Experience
from proofgrove.engine.builtin.queries import GoalQueries
from proofgrove.engine.builtin.queue import CandidateQueue, LazyRule
from proofgrove.engine.builtin.rulebook import Rulebook
from proofgrove.engine.builtin.rules.automation import (
    AUTOMATION,
    LIBRARY_SEARCH,
    OPTIONAL_TACTICS,
    SLOW_SEARCHES,
)
from proofgrove.engine.builtin.rules.hints import hint_candidates, hinted_names
from proofgrove.engine.builtin.rules.retries import retries
from proofgrove.engine.builtin.screening import Screening
from proofgrove.engine.lean.hole import Hole
from proofgrove.engine.lean.results import Goals
from proofgrove.engine.runtime.failures import surviving
from proofgrove.engine.search.expander import Expander
from proofgrove.engine.search.move import Attempt, Move
from proofgrove.engine.search.roles import Brief, aligns
from proofgrove.engine.search.tree import Node

_BATCH = 8
_WHOLE_PROOF_COST = 1.0
"""In Phase 1 each tactic gets the generous limit that goes with this cost."""
_CONJECTURE_DELAY = 0.25
_LIKELIEST, _CONJECTURES_ONLY = 12.0, 450.0
"""In chance per second."""
_SLOW_SEARCH_DELAY, _MATHLIB_INDEX_DELAY = 1.0, 10.0


class BuiltinTactician:
    def __init__(self, expander: Expander, queries: GoalQueries, hole: Hole) -> None:
        self._expander = expander
        self._queries = queries
        self._experience = Experience()
        self._stock: Sequence[Candidate] = AUTOMATION
        self._hints: list[Candidate] = []
        self._heard: set[str] = set()
        self._queues: dict[tuple[int, Goals], CandidateQueue] = {}
        self._planned: set[CandidateQueue] = set()
        self._screening = Screening(expander, queries.worker)
        self._conjecturer = Conjecturer(expander, queries, self._post, hole.declaration)
        self._rules = Rulebook(expander, queries, hole, self._experience, self._conjecturer)

    async def resume(self, all_hints: Sequence[str]) -> None:
        """Begins or goes on. New hints are tried on every goal, as is what was cut short."""
        root = self._expander.root
        hints = [hint for hint in all_hints if hint not in self._heard]
        texts = [*OPTIONAL_TACTICS, *hints]
        parses = dict(zip(texts, await self._queries.worker.parses(root.state, texts), strict=True))
        self._experience.missing = {use.split()[0] for use in OPTIONAL_TACTICS if not parses[use]}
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
        clock, worker = self._expander.stepper.clock, self._queries.worker
        await clock.reach(_SLOW_SEARCH_DELAY)
        if self._expander.conjectures:
            await clock.reach(clock.limit / 2)
        elif not (worker.has_library_search or "nlinarith" in self._experience.missing):
            # To index Mathlib takes all cores for many seconds.
            await clock.reach(min(clock.limit / 4, _MATHLIB_INDEX_DELAY))
        root = self._expander.root
        await worker.prepare_library_search(root.state)
        self._stock = (*AUTOMATION, LIBRARY_SEARCH)
        for queue in self._queues.values():
            queue.add([LIBRARY_SEARCH])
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
            queue.add(await self._rules.by_form(node, queue))
            queue.add(await self._rules.by_premises(node, brief.premises))
            queue.favour(lambda each: 2.0 if aligns(each.text, brief.plan.strategy) else 1.0)
        return self._offer(node, await queue.take(count))

    async def react(self, attempt: Attempt) -> list[Move]:
        """Its answers to errors wait their turn in the queue."""
        self._conjecturer.note(attempt)
        queue = self._queue(attempt.node)
        if candidate := queue.settle(attempt.move.text):
            self._experience.note(candidate, attempt)
            if attempt.fault:
                queue.add(retries(candidate, attempt))
        if attempt.closed_goal:
            self._experience.note_cases(attempt.node, self._expander.collector.subgoals)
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

    def _queue(self, node: Node) -> CandidateQueue:
        key = node.tree, node.goals if node.goals[0].has_metavariables else node.goals[:1]
        if key not in self._queues:
            can_run = partial(self._experience.can_run, node.goals[0])
            queue = CandidateQueue(can_run, self._experience.cost_of, self._expander.emit)
            self._queues[key] = queue
            queue.add([*self._hints, *self._stock, *self._conjecturer.urgent_rules(node)])
            self._rules.schedule(node, queue)
        return self._queues[key]
