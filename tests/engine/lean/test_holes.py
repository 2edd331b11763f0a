"""Every place where a sorry can stand is found, and can be filled."""

import pytest

from proofgrove.engine.lean.results import Limits
from proofgrove.engine.proof.user_tactic import try_tactic
from proofgrove.engine.source.text import Source
from tests.support import complaints

PLACES = {
    "admit": ("theorem t : 1 ≤ 2 := by admit", ["t"]),
    "example": ("example (n : Nat) : n ≤ n + 1 := sorry", ["example"]),
    "field": (
        "structure P where\n  n : Nat\n  h : 0 < n\ndef p : P where\n  n := 1\n  h := sorry",
        ["p"],
    ),
    "field default": ("structure P where\n  h : 0 < 1 := sorry", ["P"]),
    "argument default": ("def f (_h : 0 < 1 := sorry) : Nat := 1", ["f"]),
    "instance": ("class C : Prop where\n  h : 1 ≤ 2\ninstance named : C := ⟨sorry⟩", ["named"]),
    "where": ("theorem t : 1 ≤ 2 := aux\nwhere aux : 1 ≤ 2 := sorry", ["t.aux"]),
    "mutual": (
        "mutual\ntheorem a : 1 ≤ 2 := sorry\ntheorem b : 2 ≤ 3 := by sorry\nend",
        ["a", "b"],
    ),
    "several goals": (
        "theorem t (n : Nat) : n ≤ n + 1 ∧ 1 ≤ 2 := by\n  constructor <;> sorry",
        ["t"],
    ),
    "all_goals": ("theorem t : 1 ≤ 2 ∧ 2 ≤ 3 := by\n  constructor\n  all_goals sorry", ["t"]),
    "first of two goals": (
        "theorem t : 1 ≤ 2 ∧ True := by\n  constructor\n  sorry\n  trivial",
        ["t"],
    ),
    "variables": (
        "section\nvariable (n : Nat) (h : 0 < n)\ninclude h\ntheorem t : n ≠ 0 := sorry\nend",
        ["t"],
    ),
    "open in": (
        "namespace N\nopen Nat in\nprivate theorem t : succ 0 ≤ 2 := sorry\nend N",
        ["N.t"],
    ),
    "notation": (
        'local infix:50 " ≼ " => Nat.le\ntheorem t : 1 ≼ 2 → 1 ≤ 2 := fun _ => sorry',
        ["t"],
    ),
    "prelude": ("prelude\nimport Init.Omega\ntheorem t (n : Nat) : n ≤ n + 1 := sorry", ["t"]),
    "warning off": ("set_option warn.sorry false\ntheorem t : 1 ≤ 2 := sorry", ["t"]),
    "index": ("def f (a : Array Nat) (h : 2 < a.size) : Nat := a[1]'sorry", ["f"]),
    "statement": ("theorem t : (⟨0, sorry⟩ : Fin 2).val = 0 := rfl", ["t"]),
    "implicit lambda": ("theorem t : ∀ {n : Nat}, n ≤ n + 1 := sorry", ["t"]),
    "before semicolon": ("theorem t : 1 ≤ 2 ∧ True := by refine ⟨?_, ?_⟩; sorry; trivial", ["t"]),
    "do block": ("def f : Id (Fin 3) := do\n  let x : Fin 3 := ⟨1, sorry⟩\n  return x", ["f"]),
    "universes": ("universe u\ntheorem t {α : Type u} (_ : α) : 1 ≤ 2 := sorry", ["t"]),
}


@pytest.mark.parametrize("script", ["omega", "intros\nhave : True := trivial\nomega"])
async def test_a_fill_fits_its_place(open_text, script):
    document, filled = await open_text(""), {}
    for place, (text, declarations) in PLACES.items():
        document.source = Source(text)
        assert [hole.declaration for hole in await document.holes()] == declarations, place
        fitting = "intro n; omega" if (place, script) == ("implicit lambda", "omega") else script
        async for hole in document.walk():
            outcome = await try_tactic(document.worker, hole, fitting, 30)
            assert outcome.status == "proved", (place, outcome.reason)
            document.source = outcome.fill.filled
        filled[place] = document.source
    assert await complaints(document, filled.pop("prelude")) == []
    apart = (f"namespace N{n}\n{each.text}\nend N{n}\n" for n, each in enumerate(filled.values()))
    assert await complaints(document, Source("".join(apart))) == []


async def test_one_token_can_need_a_different_proof_for_each_goal(open_text):
    document = await open_text("""
        opaque P : Prop
        theorem t (n : Nat) (h : True → P) : P ∧ n < n + 2 := by
          constructor <;> sorry
    """)
    [hole] = await document.holes()
    assert len(hole.goals) == 2
    assert (await try_tactic(document.worker, hole, "omega", 30)).status == "open"
    outcome = await document.search(hole).run()
    assert await complaints(document, outcome.fill.filled) == []


async def test_errors_elsewhere_do_not_block_a_fill(open_text):
    document = await open_text("""
        def broken : Nat := "text" +
        theorem t : 1 ≤ 2 ∧ False := by
          constructor
          · sorry
          · exact nothing
    """)
    [hole] = await document.holes()
    assert (await try_tactic(document.worker, hole, "omega", 30)).status == "proved"


async def test_stored_and_quoted_sorries_are_left_alone(open_text):
    document = await open_text("""
        macro "later" : tactic => `(tactic| sorry)
        def f (_h : 0 < 1 := by sorry) : Nat := 1
        theorem t : False := by later
    """)
    [hole] = await document.holes()
    assert (hole.declaration, hole.skip_reason) == (
        "f",
        "Lean does not run this sorry where it stands",
    )


async def test_a_document_follows_a_change_of_imports(open_text):
    document = await open_text("theorem t : 1 ≤ 2 := sorry")
    await document.holes()
    document.source = Source(
        "import Std.Data.HashMap\nexample : (∅ : Std.HashMap Nat Nat).size = 0 := sorry"
    )
    [hole] = await document.holes()
    assert hole.goals == ("⊢ ∅.size = 0",)


async def test_a_sorry_that_is_a_term_has_the_goal_that_a_tactic_block_would(open_text):
    claim = "example (l : List Nat) (acc : Nat) : l.foldl (· + ·) acc = acc + l.sum := sorry"
    document = await open_text(claim)
    [hole] = await document.holes()
    proof = "induction l generalizing acc <;> grind"
    assert (await document.worker.run_one(hole.state, proof, Limits(60))).closes
