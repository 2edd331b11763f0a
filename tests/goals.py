"""A hole's goal as the rules read it, and what they offer for it, with real Lean."""

from dataclasses import dataclass

from proofgrove.engine.builtin.goal import GoalView
from proofgrove.engine.builtin.rules import arithmetic, structure
from proofgrove.engine.builtin.rules.algebra import algebra_candidates
from proofgrove.engine.lean.results import Limits, State
from proofgrove.engine.lean.worker import Worker


@dataclass
class Posed:
    worker: Worker
    state: State
    goal: GoalView

    async def spell(self, *texts):
        return await self.worker.spell(self.state, texts)

    async def offered(self):
        rules = (structure.candidates, arithmetic.candidates, algebra_candidates)
        texts = await self.spell(*(each.text for rule in rules for each in rule(self.goal)))
        return list(filter(None, texts))

    async def run(self, text):
        return await self.worker.run_one(self.state, text, Limits(60))

    async def after(self, text):
        result = await self.run(text)
        assert result.fault is None
        return await pose(self.worker, result.steps[-1].state)


async def pose(worker, state):
    return Posed(worker, state, GoalView(await worker.shape(state)))


async def goals_of(document):
    return [await pose(document.worker, hole.state) for hole in await document.holes()]
