"""Each search by itself, on a puzzle: count down to 0 in steps of 1 or 2."""

import pytest

from proofgrove.engine import events
from proofgrove.engine.lean.results import Fault, Goal, Result, State, Step
from proofgrove.engine.runtime.clock import Clock
from proofgrove.engine.search.best_first import BestFirst
from proofgrove.engine.search.collector import ProofCollector
from proofgrove.engine.search.expander import Expander
from proofgrove.engine.search.loop import run_search
from proofgrove.engine.search.move import Move
from proofgrove.engine.search.rmaxts import RMaxTS
from proofgrove.engine.search.stepper import Stepper
from tests.support import of_kind


def state_of(number):
    return State((Goal(str(number), f"⊢ {number}"),) if number else (), None, None)


async def check(state, candidates, _limits):
    for text in candidates:
        left = int(state.goals[0].key) - int(text)
        steps = (Step(0, len(text), state_of(left), (), None),) if left >= 0 else ()
        yield text, Result(text, steps, None if steps else Fault("lean", "too far"))


class Counter:
    def __init__(self):
        self.asked = set()

    def promise(self, node):
        return float(node not in self.asked)

    async def propose(self, node):
        self.asked.add(node)
        return [Move("1", "test"), Move("2", "test")]

    async def react(self, _attempt):
        return []


class Accepted(str):
    depends_on = ()


async def judge(text):
    return Accepted(text)


@pytest.mark.parametrize("make", [BestFirst, lambda *parts: RMaxTS(*parts, 50, 0.99)])
async def test_a_search_needs_only_a_checker_and_a_proposer(make):
    heard, start = [], state_of(7)
    collector = ProofCollector(start.goals, (), judge, heard.append)
    expander = Expander(start, check, collector, heard.append, Stepper(Clock(60)), repairs=False)
    await run_search(make(expander, Counter()), expander, lanes=1)
    assert sum(map(int, collector.best.split())) == 7
    assert len(of_kind(heard, events.NodeSelected)) == len(of_kind(heard, events.NodeUpdated))
    states = [node.goals for node in expander.forest.nodes if node.goals]
    assert len(states) == len(set(states))
