"""A hole's goal as the rules read it, and what they offer for it, with real Lean."""

import re
from dataclasses import dataclass
from functools import partial

from proofgrove.engine.builtin.goal import GoalView
from proofgrove.engine.builtin.queries import GoalQueries
from proofgrove.engine.builtin.queue import CandidateQueue
from proofgrove.engine.builtin.reasoner import Reasoner
from proofgrove.engine.builtin.rules import arithmetic, groups, negations, structure
from proofgrove.engine.builtin.rules.algebra import algebra_candidates
from proofgrove.engine.builtin.rules.automation import OPTIONAL_TACTICS
from proofgrove.engine.lean.results import Limits, State
from proofgrove.engine.lean.worker import Worker
from proofgrove.engine.search.tree import Code, Node


@dataclass
class Posed:
    worker: Worker
    state: State
    goal: GoalView

    async def spell(self, *texts):
        return await self.worker.spell(self.state, texts)

    async def offered(self):
        rules = (structure.candidates, arithmetic.candidates, groups.candidates, algebra_candidates)
        rules += (partial(negations.candidates, missing=()),)
        texts = await self.spell(*(each.text for rule in rules for each in rule(self.goal)))
        return list(filter(None, texts))

    async def reasoned(self):
        """What the rules that read the goal's logic offer, the most promising first."""
        queries, notices = GoalQueries(self.worker, probe_seconds=60), []
        node = Node(0, None, "", self.state, self.state.goals, [Code()])
        parses = await self.worker.parses(self.state, OPTIONAL_TACTICS)
        missing = {use.split()[0] for use, p in zip(OPTIONAL_TACTICS, parses, strict=True) if not p}
        queue = CandidateQueue(lambda _: True, lambda each: each.cost, notices.append)
        goal, words = await queries.goal(node), await queries.vocabulary(node)
        Reasoner(queries, node, queue, missing).schedule(goal, words, ())
        found = await queue.take(1000)
        assert not notices
        return [each.text for each in found]

    async def following(self, steps):
        """Runs each step. One that has `…` stands for the first offer that fits it."""
        posed, script = self, []
        for step in steps:
            if "…" in step:
                offers = await posed.reasoned()
                pattern = ".*".join(map(re.escape, step.split("…")))
                fitting = [text for text in offers if re.fullmatch(pattern, text, re.DOTALL)]
                assert fitting, (step, offers)
            result = await posed.run(fitting[0] if "…" in step else step)
            assert result.fault is None, (result.candidate, result.fault.headline)
            script.append(result.candidate)
            if result.closes:
                return "\n".join(script)
            posed = await pose(self.worker, result.steps[-1].state)
        raise AssertionError(f"goals are left after {script}")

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


async def follow_all(goals, proofs):
    """Fails with every proof that could not be followed, and not only with the first."""
    failures = []
    for posed, steps in zip(goals, proofs, strict=True):
        try:
            await posed.following(steps)
        except AssertionError as failure:
            failures.append(str(failure))
    assert not failures, "\n\n".join(failures)
