import pytest

from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.lean.results import Fault
from proofgrove.engine.model.answers import continuation, proof_in
from proofgrove.engine.model.profile import FILE_NAME, fill_slots, find_profile
from proofgrove.engine.model.repair import repairs
from proofgrove.engine.model.statements import state_goal
from proofgrove.engine.source.text import Place


def test_the_last_block_after_the_reasoning_is_the_answer():
    reply = (
        "<think>```lean4\ntheorem t : P := by bad\n```</think>\n"
        "```lean4\ntheorem t : P := by sorry\n```\nIn full:\n"
        "```lean4\nimport Mathlib\nlemma helper (n : ℕ) : n = n := rfl\n"
        "theorem t (h : let x := 1; x = 1) : P := by\n  -- first\n  simp\n\n  ring\n```"
    )
    assert proof_in(reply, "t") == "have helper (n : ℕ) : n = n := by\n  exact rfl\nsimp\nring"


def test_a_completion_ends_with_its_proof():
    assert continuation("    rfl\n  done\n\ntheorem next : True := trivial", 2) == "  rfl\ndone"


def test_hidden_names_are_given_names():
    goal = "α : Type\ninst✝ : Inhabited α\nn✝ n : Nat\ninst✝¹ : NeZero n\na✝ :\n  n✝ < n\n⊢ n✝ ≠ n"
    statement = state_goal(goal, "t")
    binders = "(α : Type) [Inhabited α] (n' n : Nat) [NeZero n] (a : n' < n)"
    assert statement.text == f"theorem t {binders} : n' ≠ n"
    assert statement.prologue == "rename_i n' _ a"


@pytest.mark.parametrize(
    ("text", "kind", "message", "mended"),
    [
        ("show ∑ i in s, i = ∫ x in 0..1, x", "syntax", "", "show ∑ i ∈ s, i = ∫ x in 0..1, x"),
        (
            "rw [← div_add_div_same]",
            "lean",
            "Unknown identifier `div_add_div_same`",
            "rw [add_div]",
        ),
        (
            "exact Set.not_mem_empty",
            "lean",
            "Unknown constant `Set.not_mem_empty`",
            "exact Set.notMem_empty",
        ),
        ("rw [mul_inv_cancel h]", "lean", "Function expected", "rw [mul_inv_cancel₀ h]"),
    ],
)
async def test_old_spellings(text, kind, message, mended):
    assert await repairs(text, Fault(kind, message, Place(1, 0)), None) == [mended]


def test_slots_are_filled_once():
    assert fill_slots("{a}{b}{x}", a="{b}", b="{n | n}") == "{b}{n | n}{x}"


def test_a_profile_comes_from_the_choice_the_folder_or_the_name(tmp_path):
    assert find_profile("", "Goedel-LM/Goedel-Prover-V2-8B").repair_rounds == 2
    assert find_profile("kimina", "Goedel-LM/Goedel-Prover-V2-8B").temperature == 0.6
    (tmp_path / FILE_NAME).write_text('like = "deepseek-v1.5"\ncontext = 512')
    profile = find_profile("", str(tmp_path))
    assert (profile.kind, profile.context) == ("resume", 512)
    with pytest.raises(ProofgroveError, match="goedel-v2"):
        find_profile("gödel", "")
