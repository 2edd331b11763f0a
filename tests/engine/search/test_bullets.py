"""Goals that share an open witness get their bullets as any others do."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofgrove.engine.lean.results import Limits
from proofgrove.engine.search.segments import Stretch, reductions_of
from proofgrove.engine.source.script import Tactic, bulleted, render

trees = st.recursive(st.just([]), lambda tree: st.lists(tree, max_size=3), max_leaves=12)


def preorder(tree):
    return [len(tree), *(count for branch in tree for count in preorder(branch))]


@given(trees, st.integers(1, 20))
def test_each_goal_of_a_split_gets_one_bullet_and_steps_keep_their_order(tree, length):
    counts = preorder(tree)[:length]
    steps = [f"step{n}" for n in range(len(counts))]
    parts = [f"part{n}" for n in range(sum(counts) - len(counts) + 1)]
    words = render(bulleted(steps, counts, [(Tactic(part),) for part in parts])).split()
    assert [word for word in words if word != "·"] == steps + parts
    assert words.count("·") == sum(count for count in counts if count > 1)


@pytest.mark.parametrize(
    ("flat", "written"),
    [
        (
            "constructor\nconstructor\nexact g\nexact h",
            "constructor\nconstructor\n· exact g\n· exact h",
        ),
        (
            "constructor\nrotate_left\nexact b\nexact ⟨g, h⟩",
            "constructor\nrotate_left\nexact b\nexact ⟨g, h⟩",
        ),
    ],
)
async def test_steps_under_an_open_witness_are_bulleted(open_text, flat, written):
    text = "example (a b c : Nat) (g : a < b) (h : b < c) : ∃ m, a < m ∧ m < c := sorry"
    document = await open_text(text)
    [hole] = await document.holes()
    result = await document.worker.run_one(hole.state, flat, Limits(60))
    first, last = reductions_of(result, Stretch(hole.state.goals), frozenset())[0].values()
    assert render(first.script([last.script([])])) == written
    assert (await document.worker.run_one(hole.state, written, Limits(60))).closes
