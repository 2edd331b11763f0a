"""Witnesses, forward reasoning and late choice, on first-year exercises in plain Lean."""

import pytest

from proofgrove.engine.lean.results import Limits
from proofgrove.engine.lean.suggestions import run_spelled_out
from proofgrove.engine.proof import tidy
from tests.goals import follow_all, goals_of

DEFINITIONS = """
def Near (ε x y : Rat) : Prop := x - y < ε ∧ y - x < ε
def Lim (a : Nat → Rat) (L : Rat) : Prop := ∀ ε > 0, ∃ N, ∀ n ≥ N, Near ε (a n) L
def Bounded (f : Nat → Int) : Prop := ∃ M, ∀ n, f n ≤ M
def image (f : α → β) (s : α → Prop) (y : β) : Prop := ∃ x, s x ∧ f x = y
opaque Le : Nat → Nat → Prop
opaque Bag : Type
axiom Bag.single : Nat → Bag
opaque Bag.Has : Bag → Nat → Prop
axiom Bag.has_single (m n) : (Bag.single m).Has n ↔ n = m
axiom Bag.same {A B : Bag} (h : ∀ n, A.Has n ↔ B.Has n) : A = B
axiom Le.step {a b} : Le a b → ∃ c, b = a + c
"""
WITNESSES = {
    "(x y : Rat) (h : x < y) : ∃ z, x < z ∧ z < y": ["exact ⟨(x + y) / 2, …"],
    "(y : Rat) : ∃ x, 3 * x + 2 = y": ["exact ⟨(y - 2) / 3, …"],
    "(a b c : Int) (h : a ∣ b) (g : a ∣ c) : a ∣ b * b + 3 * c": [
        "obtain ⟨…, rfl⟩ := h; obtain ⟨…, rfl⟩ := g",
        "exact ⟨a * …, by grind⟩",
    ],
    "(f g) (hf : Bounded f) (hg : Bounded g) : Bounded fun n => f n + g n": [
        "obtain … := hf; obtain … := hg",
        "exact ⟨M + M', …",
    ],
    "(ε : Rat) (h : 0 < ε) : ∃ δ > 0, ∀ x, Near δ x 0 → Near ε (3 * x) 0": ["exact ⟨ε / 3, …"],
    "(a : Nat) : ∃ B : Bag, B.Has a": [
        "refine ⟨Bag.single a, …",
        "have … Bag.has_single a a…grind",
    ],
    "(a : α) : ∃ l : List α, l ≠ []": ["exact ⟨[a], …"],
    "(f : α → β) (g : β → γ) : ∃ k : α → γ, ∀ a, k a = g (f a)": ["exact ⟨fun x => g (f x), …"],
}
FORWARD = {
    "{a b L M} (ha : Lim a L) (hb : Lim b M) : Lim (fun n => a n + b n) (L + M)": [
        "intro ε hε",
        "obtain ⟨N, hN⟩ := ha (ε / 2) …; obtain ⟨N', hN'⟩ := hb (ε / 2) …",
        "refine ⟨max N N', fun n hn => …",
        "have … := hN n (by omega)…grind […]",
    ],
    "{a b L M} (ha : Lim a L) (hb : Lim b M) (h : ∀ n, a n ≤ b n) : L ≤ M": [
        "refine Classical.byContradiction …",
        "obtain … := ha ((L - M) / 2) …; obtain …",
        "have … (max N N') …grind […]",
    ],
    "{f : α → β} (h : ∀ s t, (∀ y, image f s y → image f t y) → ∀ x, s x → t x) : f.Injective": [
        "intro a b hab",
        "have … := h (fun x => x = a) (fun x => x = b)…grind […]",
    ],
    "(a b c d : Nat) (h : a ≤ b) (g : c < d) (k : 0 < b) : a * c < b * d": ["have …; grind"],
    "(A B : Bag) (h : A ≠ B) : ∃ n, A.Has n ∨ B.Has n": ["have … Bag.same (A := A) (B := B)…grind"],
    "(a b) (h : Le a b) : a ≤ b": ["obtain … := Le.step h", "omega"],
    "(r : α → α → Prop) (e : Equivalence r) (a b) (h : r a b) : r b a": ["have … e.symm h…grind"],
}
LATE_CHOICE = {
    "(a b : Nat) (h : a * a < b) : a * a - a < b": ["refine Nat.lt_of_le_of_lt ?_ h…", "omega"],
    "(f : Nat → Rat) (h : ∀ n, f n < 1) (a) : f a ≤ 2": ["refine Std.le_trans …(h _)…", "grind"],
    "(a b : Nat) (h : a ∣ b) : a ∣ b * 2": ["refine Nat.dvd_trans h …", "apply Nat.dvd_mul_right"],
    "(r : α → α → Prop) (f : α → α) (h : ∀ x, r x (f x)) (a) : ∃ b, r a b ∧ b = b": [
        "refine ⟨_, (h _), …",
        "rfl",
    ],
}


async def posed_goals(open_text, statements):
    examples = "".join(f"example {statement} := sorry\n" for statement in statements)
    return await goals_of(await open_text(DEFINITIONS + examples))


@pytest.mark.parametrize(
    "proofs", [WITNESSES, FORWARD, LATE_CHOICE], ids=["pool", "forward", "late"]
)
async def test_the_offered_steps_add_up_to_a_proof(open_text, proofs):
    await follow_all(await posed_goals(open_text, proofs), proofs.values())


async def test_a_goal_without_quantifiers_gets_no_offer(open_text):
    statements = ["(a b : Nat) (h : a < b) : a + 1 ≤ b", "(l : List α) : l ++ [] = l"]
    for posed in await posed_goals(open_text, statements):
        assert await posed.reasoned() == []


async def test_unused_facts_and_idle_names_are_dropped_at_once(open_text, monkeypatch):
    monkeypatch.setattr(tidy, "_TRIAL_SECONDS", 60)
    monkeypatch.setattr(tidy, "_PROOF_SECONDS", 60)
    [posed] = await posed_goals(
        open_text, ["(f : Nat → Nat) (h : ∀ n, f n < n) : f 2 < 2 ∧ f 3 < 4"]
    )
    found = """constructor
· have a := h 1
  have b : f 2 < 2 := (by apply h)
  exact b
· have a := h 3
  have b := h 4
  have c := h 5
  have d := Nat.le_of_lt c
  omega"""
    tidier = tidy.Tidier(posed.worker, posed.state, found, frozenset())
    tidier._script = await posed.worker.script_of(posed.state, found)
    await tidier._drop_unused_facts()
    assert tidier.text == (
        "constructor\n· have := h 1\n  have b : f 2 < 2 := by apply h\n  exact b\n"
        "· have := h 3\n  have := h 4\n  omega"
    )
    await tidier.run(60)
    assert (
        tidier.text
        == "constructor\n· have b : f 2 < 2 := by apply h\n  exact b\n· have := h 3\n  omega"
    )


async def test_a_polynomial_is_divided_by_the_remainders_of_its_variable(open_text):
    statements = {"(n : Int) : 6 ∣ n ^ 3 - n": 6, "(n : Nat) (h : n % 5 = 3) : n * n % 5 = 4": 1}
    goals = await posed_goals(open_text, statements)
    for posed, cases in zip(goals, statements.values(), strict=True):
        [split] = [text for text in await posed.offered() if "∃ k, n = " in text]
        assert split.count("rfl") == cases
        assert (await posed.run(split)).closes


async def test_a_search_gets_only_the_facts_that_closed_the_goal(open_text):
    statement = "(f : Nat → Nat) (h : ∀ n, f n < n) : f 2 < 3 ∧ f 3 < 4"
    [whole] = await posed_goals(open_text, [statement])
    posed = await whole.after("constructor")
    facts = "have a := h 1; have b := h 2; have c := h 3"
    expected = {f"{facts}; omega": "have b := h 2; omega", facts: facts}
    results = run_spelled_out(posed.worker, posed.state, list(expected), Limits(60))
    assert {text: result.candidate async for text, result in results} == expected


async def test_the_sign_of_a_product_is_known_without_mathlib(open_text):
    text = "example (a b : Int) : a * b < 0 ↔ a < 0 ∧ 0 < b ∨ 0 < a ∧ b < 0 := sorry"
    [posed] = await goals_of(await open_text(text))
    [step] = [text for text in await posed.offered() if "Int.mul_pos" in text]
    assert (await posed.run(step)).closes
