"""What one attempt teaches about the next."""

import random
from functools import partial

from proofgrove.engine.builtin.candidate import Candidate
from proofgrove.engine.builtin.experience import Experience
from proofgrove.engine.builtin.queue import CandidateQueue
from proofgrove.engine.lean.suggestions import run_spelled_out
from proofgrove.engine.runtime.clock import Clock
from proofgrove.engine.search.collector import ProofCollector
from proofgrove.engine.search.expander import Expander
from proofgrove.engine.search.move import Attempt, Move
from proofgrove.engine.search.stepper import Stepper
from tests.goals import goals_of


async def test_a_step_that_needs_a_name_is_kept_for_the_goals_that_have_it(open_text):
    text = "example : 1 = 2 := sorry\nexample (hab : 2 = 1) : 1 = 2 := sorry"
    without, having = await goals_of(await open_text(text))
    step, experience = Candidate("exact Eq.symm hab", "precedent step", 0.3), Experience()
    fault = (await without.run(step.text)).fault
    experience.note(step, Attempt(0, None, step.move, step.text, None, fault, None, 0, False, 0))
    assert not experience.can_run(without.state.goals[0], step.text)
    assert experience.can_run(having.state.goals[0], step.text)


async def test_failures_put_a_tactic_back_and_lose_no_candidate():
    for seed in range(20):
        draw = random.Random(seed)
        lists = [Candidate(f"grind [a{n}, b, c]", "", draw.uniform(0.3, 0.5)) for n in range(9)]
        queue = CandidateQueue(lambda _: True, lambda each: each.cost, print)
        queue.add([*lists, step := Candidate("constructor", "", 0.2)])
        taken = await queue.take(100)
        assert 1 <= taken.index(step) <= 4
        taken.remove(step)
        assert sorted(taken, key=lambda each: each.text) == lists


async def test_the_proof_of_one_case_is_offered_for_the_next(open_text):
    text = "example (p : Nat → Prop) (h : ∀ n, p n) : p 0 ∧ p 1 := sorry"
    [posed] = await goals_of(await open_text(text))
    collector = ProofCollector(posed.state.goals, (), None, lambda _: None)
    check, stepper = partial(run_spelled_out, posed.worker), Stepper(Clock(60))
    expander = Expander(posed.state, check, collector, lambda _: None, stepper, repairs=False)
    node, experience = expander.root, Experience()
    for step in ("constructor", "have g := h", "apply g"):
        [attempt] = await expander.attempt(node, [Move(step, "")])
        node = attempt.reached
    experience.note_cases(attempt.node, collector.subgoals)
    [again] = experience.closers(node)
    assert again.text == "have g := h\napply g"
