"""Witnesses that testing finds, and negations that are pushed inside."""

from proofgrove.engine.builtin.rules import examples, negations
from proofgrove.engine.builtin.vocabulary import Vocabulary
from tests.goals import goals_of

WITHOUT_MATHLIB = ("push", "push_neg", "by_contra", "contrapose")


async def test_testing_finds_the_witness_or_the_counterexample_that_is_asked_for(open_text):
    text = """
        inductive Tree | leaf | node (l r : Tree) deriving DecidableEq
        def Tree.flip : Tree → Tree | leaf => leaf | node l r => node r.flip l.flip
        def Symmetric (f : Nat → Nat → Nat) := ∀ a b, f a b = f b a
        example : ∃ t : Tree, t.flip ≠ t := sorry
        example : ∃ a b : List Nat, a ++ b ≠ b ++ a := sorry
        example (unused : Nat) : ¬ ∀ (a b c : Int), c ≠ 0 → a / c = b / c → a = b := sorry
        example : ¬ Symmetric (· - ·) := sorry
        example : ∃ n : Nat, n < n := sorry
        example (m : Nat) : ∃ n, m < n := sorry"""
    *true, false, parametric = await goals_of(await open_text(text))
    assert not examples.are_wanted(parametric.goal)
    for posed in (*true, false):
        assert examples.are_wanted(posed.goal)
        words = Vocabulary(await posed.worker.theory(posed.state), posed.goal)
        report = await posed.worker.test(posed.state, examples.EFFORT, denied=True)
        texts = [each.text for each in examples.candidates(posed.goal, words, report)]
        if posed is false:
            assert texts == []
        else:
            assert (await posed.run(texts[0])).closes, texts[0]


async def test_a_negation_is_pushed_with_what_the_imports_offer(open_text):
    text = "example (p : Nat → Prop) (h : ¬ ∀ n, p n) (g : ∀ n, n > 0 → p n) : 0 < 0 := sorry"
    [posed] = await goals_of(await open_text(text))
    pushing, denying = negations.candidates(posed.goal, WITHOUT_MATHLIB)
    assert [fact.head for fact in (await posed.after(pushing.text)).goal.facts] == ["∀", "Exists"]
    assert (await posed.after(denying.text)).goal.target.head == "False"
    for missing, tactic in (((), "push Not"), (("push",), "push_neg")):
        texts = [each.text for each in negations.candidates(posed.goal, missing)]
        assert texts == [f"{tactic} at h", "by_contra! h'", "contrapose! h", "contrapose! g"]
