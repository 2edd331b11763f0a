"""The built-in proposer. It keeps one agenda for each distinct goal."""

import asyncio
import contextlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Self

from proofgrove.engine import events
from proofgrove.engine.builtin.agenda import Agenda, Idea, Inquiry
from proofgrove.engine.builtin.goal import Goal
from proofgrove.engine.builtin.reader import Reader
from proofgrove.engine.builtin.rules.arithmetic import (
    arithmetic_ideas,
    has_polynomials,
    is_plain_arithmetic,
)
from proofgrove.engine.builtin.rules.automation import AUTOMATION, LONG_SHOTS, OPTIONAL_TACTICS
from proofgrove.engine.builtin.rules.hints import hint_ideas, hinted_names
from proofgrove.engine.builtin.rules.lemmas import borrowed_steps, lemma_ideas
from proofgrove.engine.builtin.rules.reactions import reactions
from proofgrove.engine.builtin.rules.structure import forced_unfolding, structural_ideas
from proofgrove.engine.lean.results import Goals
from proofgrove.engine.lean.supervisor import Declined
from proofgrove.engine.search.expander import Expander
from proofgrove.engine.search.move import Attempt, Move
from proofgrove.engine.search.roles import Brief, aligns
from proofgrove.engine.search.tree import Node
from proofgrove.engine.source.names import WORD

_BATCH = 8
_WHOLE_PROOF_COST = 1.0
"""In Phase 1 each tactic gets the generous limit that goes with this cost."""
_LONG_SHOT_DELAY = 1.0
_ON_PLAIN_ARITHMETIC = {
    "arithmetic": 3.0,
    "lemma": 0.3,
    "lemmas": 0.4,
    "near lemma": 0.2,
    "unfold": 0.3,
    "constructors": 0.15,
    "induction": 0.6,
}
"""Where Mathlib's tactics for numbers apply, how much more or less each source is worth."""


def _by_algebra(goal: Goal) -> Iterable[Idea]:
    from proofgrove.engine.builtin.rules.algebra import algebraic_ideas

    return algebraic_ideas(goal)


class BuiltinTactician:
    def __init__(self, expander: Expander, reader: Reader, missing_tactics: Iterable[str]) -> None:
        self._expander = expander
        self._reader = reader
        self._missing = frozenset(missing_tactics)
        self._hints: list[Idea] = []
        self._heard: set[str] = set()
        self._agendas: dict[tuple[int, Goals], Agenda] = {}
        self._planned: set[Agenda] = set()
        self._slowness: dict[str, float] = {}
        self._held: list[tuple[Agenda, Inquiry]] | None = []

    @classmethod
    async def create(cls, expander: Expander, reader: Reader) -> Self:
        parses = await reader.worker.parses(expander.root.state, list(OPTIONAL_TACTICS.values()))
        missing = (name for name, ok in zip(OPTIONAL_TACTICS, parses, strict=True) if not ok)
        return cls(expander, reader, missing)

    async def take_up(self, all_hints: Sequence[str]) -> None:
        """Begins or goes on. New hints are tried on every goal, as is what was cut short."""
        for agenda in self._agendas.values():
            agenda.reopen()
        hints = [hint for hint in all_hints if hint not in self._heard]
        if not hints:
            return
        root = self._expander.root
        parses = await self._reader.worker.parses(root.state, hints)
        ideas = list(hint_ideas(hints, parses, await self._reader.kinds(root, hinted_names(hints))))
        self._hints += ideas
        self._heard.update(hints)
        for agenda in self._agendas.values():
            agenda.add(ideas)

    async def take_long_shots(self) -> None:
        """One after the other, so that the search keeps the other cores."""
        await self._expander.stepper.clock.reach(_LONG_SHOT_DELAY)
        root = self._expander.root
        for idea in LONG_SHOTS:
            if self._agenda(root).claim(idea):
                await self._expander.attempt_all(root, self._offer(root, [idea]), self)

    def promise(self, node: Node) -> float:
        return self._agenda(node).promise

    async def propose(self, node: Node) -> list[Move]:
        agenda = self._agenda(node)
        return self._offer(node, await agenda.take(_BATCH, floor=agenda.promise / 3))

    async def whole_proofs(self, root: Node, count: int) -> list[Move]:
        """All of Lean's automation, whatever `count` is: it costs less than one generation."""
        stock = (*self._hints, *AUTOMATION, *LONG_SHOTS)
        ideas = (replace(idea, cost=max(idea.cost, _WHOLE_PROOF_COST)) for idea in stock)
        return self._offer(root, list(filter(self._agenda(root).claim, ideas)))

    async def next_steps(self, node: Node, brief: Brief, count: int) -> list[Move]:
        agenda = self._agenda(node)
        agenda.add(Idea(hint, "critic", 0.5) for hint in brief.hints)
        if agenda not in self._planned:
            self._planned.add(agenda)
            agenda.add(await self._by_form(node))
            agenda.add(
                lemma_ideas(await self._reader.goal(node), brief.premises, self._reader.lessons)
            )
            agenda.favour(lambda idea: 2.0 if aligns(idea.text, brief.plan.strategy) else 1.0)
        return self._offer(node, await agenda.take(count))

    async def react(self, attempt: Attempt) -> list[Move]:
        """Its answers to errors wait their turn in the agenda."""
        agenda = self._agenda(attempt.node)
        if idea := agenda.settle(attempt.move.text):
            known = self._slowness.get(idea.family, 1.0)
            self._slowness[idea.family] = 0.8 * known + 0.2 * attempt.seconds / idea.cost
            if attempt.fault:
                agenda.add(reactions(idea, attempt))
        return []

    def _offer(self, node: Node, ideas: list[Idea]) -> list[Move]:
        if ideas:
            texts = tuple(idea.text for idea in ideas)
            self._expander.emit(events.Proposed(node.number, "built-in", texts))
        return [idea.move for idea in ideas]

    def _is_usable(self, text: str) -> bool:
        """It only saves a round trip: Lean's parser turns down whatever else is missing."""
        first = WORD.match(text)
        return first is None or first[0] not in self._missing

    def _cost_of(self, idea: Idea) -> float:
        return idea.cost * max(self._slowness.get(idea.family, 1.0), 0.25)

    def _agenda(self, node: Node) -> Agenda:
        key = node.tree, node.goals if node.goals[0].has_metavariables else node.goals[:1]
        if key not in self._agendas:
            agenda = Agenda(self._is_usable, self._cost_of, self._expander.emit)
            self._agendas[key] = agenda
            agenda.add([*self._hints, *AUTOMATION])
            agenda.add([Inquiry(partial(self._by_form, node), 0.3, 0.03)])
            self._once_indexed(agenda, Inquiry(partial(self._by_lemmas, node), 0.3, 0.12))
            if node.parent is None:
                agenda.add([Inquiry(partial(self._by_precedent, node), 0.5, 0.04)])
                studying = Inquiry(partial(self._reader.study_imports, node), 0.2, 0.1)
                self._once_indexed(agenda, studying)
                agenda.add([Inquiry(partial(self._await_index, node), 0.5, 0.05)])
        return self._agendas[key]

    def _once_indexed(self, agenda: Agenda, inquiry: Inquiry) -> None:
        if self._held is None:
            agenda.add([inquiry])
        else:
            self._held.append((agenda, inquiry))

    async def _await_index(self, root: Node) -> Iterable[Idea]:
        """Indexing Mathlib takes seconds. Only one lane waits for it, and the others search on."""
        await self._reader.retrieve(root, 0)
        held, self._held = self._held or [], None
        for agenda, inquiry in held:
            agenda.add([inquiry])
        self._expander.frontier.reconsider()
        with contextlib.suppress(Declined):
            await self._reader.worker.store_index()
        return ()

    async def _by_form(self, node: Node) -> Iterable[Idea]:
        goal = await self._reader.goal(node)
        borrowed = borrowed_steps(self._reader.lessons)
        forced = forced_unfolding(goal, self._reader.is_spoken_of)
        if has_polynomials(goal):
            self._agenda(node).add(
                [Inquiry(partial(asyncio.to_thread, _by_algebra, goal), 0.5, 0.05)]
            )
        for ideas in (forced, structural_ideas(goal), arithmetic_ideas(goal)):
            self._agenda(node).add(self._weighed(goal, ideas))
        return self._weighed(goal, borrowed)

    async def _by_lemmas(self, node: Node) -> Iterable[Idea]:
        goal, premises = await self._reader.goal(node), await self._reader.premises(node)
        return self._weighed(goal, lemma_ideas(goal, premises, self._reader.lessons))

    def _weighed(self, goal: Goal, ideas: Iterable[Idea]) -> Iterable[Idea]:
        if "nlinarith" in self._missing or not is_plain_arithmetic(goal):
            return ideas
        return (idea.scaled(_ON_PLAIN_ARITHMETIC.get(idea.source, 1.0)) for idea in ideas)

    async def _by_precedent(self, root: Node) -> Iterable[Idea]:
        return [*await self._reader.study_file(root), *borrowed_steps(self._reader.lessons)]
