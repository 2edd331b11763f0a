import pytest

from proofgrove.engine.proof.user_tactic import try_tactic


@pytest.mark.parametrize(
    ("claim", "text", "proof"),
    [
        ("(f g : Nat → Nat) (h : ∀ n, f n = g n) : f = g", "funext h", "exact funext h"),
        ("(f : Nat → Nat) : (fun n => f n + 0) = f", "funext n; rfl", "funext n; rfl"),
        ("(p : Prop) (h : p) : p ∧ p", ".intro h h", "exact .intro h h"),
    ],
)
async def test_text_that_is_both_a_tactic_and_a_term_is_read_as_it_works(
    open_text, claim, text, proof
):
    document = await open_text(f"example {claim} := sorry")
    [hole] = await document.holes()
    assert (await try_tactic(document.worker, hole, text, 30)).proof == proof


async def test_where_neither_reading_works_the_tactics_goals_are_shown(open_text):
    document = await open_text("example (f g : Nat → Nat) : f = g := by sorry")
    [hole] = await document.holes()
    outcome = await try_tactic(document.worker, hole, "funext n", 30)
    assert (outcome.status, outcome.goals[0].endswith("⊢ f n = g n")) == ("open", True)
