"""The proofs above a hole are elaborated only as far as the gate needs them."""

import pytest

from proofgrove.engine.proof.user_tactic import try_tactic

ABOVE = """
    theorem slow : True := by sleep 600000; trivial
    theorem good : 1 ≤ 2 := by omega
    theorem failed : 1 = 2 := by omega
    theorem left_open : 2 = 3 := sorry
    theorem via_good : 1 ≤ 2 := by exact good
    theorem via_failed : 2 = 1 := by exact failed.symm
    theorem via_open : 3 = 2 := by exact left_open.symm
    theorem native : 10 < 20 := by native_decide
    def sound : Fin 3 := ⟨1, Nat.lt_succ_of_le via_good⟩
    def unsound : Fin 1 := ⟨1, Nat.lt_of_lt_of_eq Nat.one_lt_two via_failed⟩
    theorem outer : 0 ≤ 1 := inner where inner : 0 ≤ 1 := by omega
    open Nat in
    theorem scoped_failure : 4 = 5 := by omega
    example : True := sorry
"""
ATTRIBUTED = """
    opaque f : Nat → Prop
    theorem base (n : Nat) : f n ∧ True ↔ f n := {}
    @[simp] theorem marked (n : Nat) : (f n ∧ True) ∨ f 0 ↔ f n ∨ f 0 := by simp only [base]
    example : (f 1 ∧ True) ∨ f 0 ↔ f 1 ∨ f 0 := sorry
"""


async def test_a_cited_constant_is_judged_by_its_real_proof(open_text):
    """Each comes before those that it cites, so that their proofs are still deferred."""
    sound = "sound", "via_good", "good", "outer.inner"
    unsound = "unsound", "via_failed", "failed", "via_open", "native", "scoped_failure"
    document = await open_text(ABOVE)
    *_, hole = await document.holes()
    for cited in (*sound, *unsound):
        outcome = await try_tactic(document.worker, hole, f"have := {cited}; trivial", 60)
        expected = ("proved", ()) if cited in sound else ("conditional", (cited,))
        assert (outcome.status, outcome.depends_on) == expected, cited


async def test_the_errors_of_deferred_proofs_are_still_found(open_text):
    document = await open_text(ABOVE.replace("sleep 600000; ", ""))
    assert [fault.place.line for fault in await document.errors(document.source)] == [3, 13]


@pytest.mark.parametrize(("proof", "status"), [("by simp", "proved"), ("by omega", "conditional")])
async def test_a_simp_lemmas_auxiliary_form_is_judged_by_the_lemma(open_text, proof, status):
    document = await open_text(ATTRIBUTED.format(proof))
    [hole] = await document.holes()
    assert (await try_tactic(document.worker, hole, "simp only [marked]", 60)).status == status


COPYING = """
    import Lean
    open Lean in
    elab "copy " old:ident new:ident : command => Elab.Command.liftCoreM do
      let .thmInfo info ← getConstInfo old.getId | return
      addDecl (.thmDecl { info with name := new.getId, all := [new.getId] })
    theorem good : 1 ≤ 2 := by omega
    theorem failed : 1 = 2 := by omega
    theorem via_failed : 2 = 1 := by exact failed.symm
    copy good good'
    copy failed failed'
    copy via_failed via_failed'
    theorem via_copy : 1 ≤ 2 := by exact good'
    example : True := sorry
"""


async def test_a_copy_of_a_deferred_proof_is_judged_by_the_real_one(open_text):
    document = await open_text(COPYING)
    [hole] = await document.holes()
    for cited in ("good'", "via_copy", "failed'", "via_failed'"):
        outcome = await try_tactic(document.worker, hole, f"have := {cited}; trivial", 60)
        assert outcome.status == ("conditional" if "failed" in cited else "proved")


async def test_a_proof_that_only_the_kernel_rejects_is_unproved(open_text):
    cheat = "run_tac do (← Lean.Elab.Tactic.getMainGoal).assign (.const ``trivial [])"
    document = await open_text(
        f"import Lean\ntheorem bad : False := by {cheat}\nexample : 1 = 2 := sorry"
    )
    [hole] = await document.holes()
    assert (await try_tactic(document.worker, hole, "exact bad.elim", 60)).depends_on == ("bad",)


async def test_a_proof_by_rfl_stays_a_dsimp_lemma(open_text):
    text = "def d := 1\n@[simp] theorem d_eq : d = 1 := rfl\nexample : d = 1 := sorry"
    document = await open_text(text)
    [hole] = await document.holes()
    assert (await try_tactic(document.worker, hole, "dsimp", 60)).status == "proved"
