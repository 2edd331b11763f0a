"""How a draft becomes nodes, with real Lean."""

from functools import partial

import pytest

from proofgrove.engine.lean.results import Limits
from proofgrove.engine.lean.suggestions import run_spelled_out
from proofgrove.engine.proof import gate
from proofgrove.engine.runtime.clock import Clock
from proofgrove.engine.search.collector import ProofCollector
from proofgrove.engine.search.expander import Expander
from proofgrove.engine.search.move import Move
from proofgrove.engine.search.stepper import Stepper
from proofgrove.engine.search.tree import Code


@pytest.fixture
async def document(open_text):
    return await open_text("theorem t (p q : Prop) (a : p) (b : q) : p ∧ q ∧ p := by sorry")


@pytest.fixture
async def expander(document):
    [hole] = await document.holes()
    judge = partial(gate.judge, document.worker, hole, seconds=30)
    check, emit = partial(run_spelled_out, document.worker), [].append
    collector = ProofCollector(hole.state.goals, (), judge, emit)
    return Expander(hole.state, check, collector, emit, Stepper(Clock(60)), repairs=True)


async def draft(expander, text, node=None, code=None):
    move = Move(text, "test", continues=code or Code(), is_draft=True)
    [attempt] = await expander.attempt(node or expander.root, [move])
    return attempt


def targets(expander):
    return [
        [goal.text.rpartition("⊢ ")[2] for goal in node.goals] for node in expander.forest.nodes[1:]
    ]


async def test_valid_steps_inside_a_nested_block_are_kept(expander):
    text = "-- plan\nconstructor\n· exact a\n· constructor\n  exact b\n  exact b\n  done"
    attempt = await draft(expander, text)
    assert targets(expander) == [["p", "q ∧ p"], ["q ∧ p"], ["q", "p"], ["p"]]
    kept = "-- plan\nconstructor\n· exact a\n· constructor\n  exact b\n  "
    assert [code.before for code in attempt.reached.codes] == [kept]
    assert expander.forest.nodes[1].step == "constructor"


async def test_a_continuation_may_leave_its_block(expander):
    inner = (await draft(expander, "have h : q ∧ p := by\n  constructor\n  exact a")).reached
    await draft(expander, "exact b\n  exact a\nexact ⟨a, h⟩", inner, inner.codes[0])
    assert expander.collector.best.script.endswith("exact ⟨a, h⟩")


async def test_steps_after_an_unfinished_block_are_not_kept(expander):
    await draft(expander, "have h : q ∧ p := by\n  constructor\nconstructor\nexact a")
    assert targets(expander) == [["q", "p"]]


async def test_equal_states_merge_and_keep_each_code(expander):
    first = await draft(expander, "constructor\nexact a")
    second = await draft(expander, "skip\nconstructor; assumption")
    assert (second.reached, second.new_nodes) == (first.reached, 0)
    codes = [code.before for code in first.reached.codes]
    assert codes == ["constructor\nexact a\n", "skip\nconstructor; assumption\n"]


async def test_a_subgoal_proved_once_is_closed_wherever_it_stands(expander):
    await draft(expander, "have h : q ∧ p := by\n  exact ⟨b, a⟩\nexact h")
    await draft(expander, "constructor\nexact a")
    assert expander.collector.best.script == "constructor\n· exact a\n· exact ⟨b, a⟩"


async def test_closing_a_gap_takes_the_outline_up_again(expander):
    gap = (await draft(expander, "exact ⟨a, by simp at a, by sorry⟩")).reached
    await expander.attempt(gap, [Move("exact b", "test")])
    await expander.attempt(expander.forest.nodes[-1], [Move("exact a", "test")])
    assert expander.collector.best.script == "exact ⟨a, by exact b, by exact a⟩"


async def test_a_nested_state_is_replayed_after_a_restart(expander, document):
    inner = (await draft(expander, "have h : q ∧ p := by\n  constructor\n  sorry")).reached
    await document.worker.release()
    assert (await document.worker.run_one(inner.state, "exact b\nexact a", Limits(30))).closes


async def test_goals_are_told_apart_by_their_terms_and_not_by_their_print(open_text):
    document = await open_text("""
        theorem t : (2 - 3 : Nat) = 0 ∧ (2 - 3 : Int) = 0 ∧
            (∀ a : Nat, a = a) ∧ ∀ b : Nat, b = b := by sorry
    """)
    [hole] = await document.holes()
    split = await document.worker.run_one(hole.state, "refine ⟨?_, ?_, ?_, ?_⟩", Limits(30))
    natural, integer, first, second = split.steps[0].state.goals
    assert (natural.text == integer.text, natural == integer) == (True, False)
    assert (first.text == second.text, first == second) == (False, True)


async def test_twins_each_get_their_own_proof(search):
    outcome, _ = await search("""
        opaque P {α : Type} (a : α) : Prop
        theorem t (n : True → P (0 : Nat)) (z : True → P (0 : Int)) :
            P (0 : Nat) ∧ P (0 : Int) := by
          constructor <;> sorry
    """)
    assert (outcome.status, len(outcome.hole.goals)) == ("proved", 2)
