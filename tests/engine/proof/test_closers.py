"""What is written for an easy goal does not depend on which proof was found first."""

from proofgrove.engine.proof import gate
from proofgrove.engine.proof.closers import plainest
from proofgrove.engine.settings import Settings
from tests.support import PATIENCE

ABOVE = """
opaque P : Nat → Prop
theorem rule (n : Nat) : P (n + 1) := by omega
attribute [simp] rule
"""
GOALS = {
    ": 1 = 1 := by sorry": ("rfl", "omega", "simp", "decide"),
    ": True := sorry": ("trivial", "decide", "exact ⟨⟩"),
    "(n : Nat) (h : n < 2) : n < 2 := sorry": ("assumption", "omega", "exact h"),
    "(n : Nat) : n ≤ n + 1 := sorry": ("omega", "simp", "cases n <;> simp", "exact n.le_succ"),
    "(l : List Nat) : l.reverse.reverse = l := sorry": ("simp", "simp_all", "grind"),
    ": 1 ≤ 2 ∧ 2 ≤ 3 := by constructor <;> sorry": ("omega", "decide"),
    "(h : ∀ n, P (n + 1) ∧ True) : P 1 ∨ P 0 := sorry": (None, "exact .inl (h 0).1"),
}
"""The plainest proof, and others. `simp` would prove the last only by a lemma that fails."""


async def test_every_proof_of_an_easy_goal_becomes_the_same(open_text):
    document = await open_text(ABOVE + "".join(f"example {goal}\n" for goal in GOALS))
    for hole, scripts in zip(await document.holes(), GOALS.values(), strict=True):
        for script in filter(None, scripts):
            found = await gate.judge(document.worker, hole, script, PATIENCE)
            plain = await plainest(document.worker, hole, hole.state, found, PATIENCE)
            assert (plain and plain.script) == scripts[0], script


async def test_a_search_ends_in_the_plainest_proof_unless_the_user_gave_a_step(open_text):
    document = await open_text("example : 1 = 1 := by sorry")
    [hole] = await document.holes()
    settings = Settings(timeout=PATIENCE, remember=False)
    found, steered = (document.search(hole, settings=settings) for _ in range(2))
    await found.expander.collector.submit("omega")
    await steered.try_at(0, "omega")
    assert [(await job.run()).proof for job in (found, steered)] == ["rfl", "omega"]
