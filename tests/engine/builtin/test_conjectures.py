"""Lemmas and invariants that are guessed, tested and proved."""

import pytest

from proofgrove.engine import events
from proofgrove.engine.lean.results import Limits
from proofgrove.engine.proof.tidy import wrap
from tests.endings import UNPROVABLE_LEMMA, end_searches_at, helpful_lemma
from tests.support import run_main

SUMS = """
def sumTo : Nat → Nat | 0 => 0 | n + 1 => sumTo n + (n + 1)
def sumAcc : Nat → Nat → Nat | 0, acc => acc | n + 1, acc => sumAcc n (acc + (n + 1))
"""
PROGRAMS = """
def rev : List α → List α | [] => [] | a :: l => rev l ++ [a]
def ins (a : Nat) : List Nat → List Nat
  | [] => [a]
  | b :: l => if a ≤ b then a :: b :: l else b :: ins a l
def isort : List Nat → List Nat | [] => [] | a :: l => ins a (isort l)
inductive Term | num (n : Nat) | add (a b : Term)
def Term.eval : Term → Nat | num n => n | add a b => a.eval + b.eval
def run : List (Option Nat) → List Nat → Option (List Nat)
  | [], s => some s
  | some n :: p, s => run p (n :: s)
  | none :: p, y :: x :: s => run p ((x + y) :: s)
  | _, _ => none
def compile : Term → List (Option Nat)
  | .num n => [some n]
  | .add a b => compile a ++ compile b ++ [none]
def least (a : Array Int) (i : Nat) (m : Int) : Int :=
  if i < a.size then least a (i + 1) (min m a[i]!) else m
"""
GUESSES = [
    ("(n : Nat) : sumAcc n 0 = sumTo n", "equations", "sumAcc m acc = acc + sumTo m"),
    (
        "(e : Term) : run (compile e) [] = some [e.eval]",
        "equations",
        "run (compile t ++ rest) xs = run rest (t.eval :: xs)",
    ),
    (
        "(a : α) (l : List α) (ih : rev (rev l) = l) : rev (rev l ++ [a]) = a :: l",
        "generalizations",
        "rev (xs ++ [x]) = x :: rev xs",
    ),
    (
        "(a : Nat) (l : List Nat) : (ins a (isort l)).Pairwise (· ≤ ·)",
        "equations",
        "x ∈ ins a' xs ↔ x = a' ∨ x ∈ xs",
    ),
    (
        "(a : Array Int) : ∀ j < a.size, least a 0 0 ≤ a[j]!",
        "invariants",
        "(∀ j, j < i → m ≤ a[j]!) → ∀ j, j < a.size → least a i m ≤ a[j]!",
    ),
    (
        "(l : List Nat) : ∀ x ∈ l, x ≤ l.foldl max 0",
        "invariants",
        "seen ++ rest = l → (∀ x, x ∈ seen → x ≤ acc) → ∀ x, x ∈ l → x ≤ List.foldl max acc rest",
    ),
]


async def test_what_is_guessed_is_what_a_person_would_state(open_text):
    examples = "".join(f"example {statement} := sorry\n" for statement, *_ in GUESSES)
    document = await open_text(SUMS + PROGRAMS + examples)
    for hole, (_, wanted, claim) in zip(await document.holes(), GUESSES, strict=True):
        found = (await document.worker.conjectures(hole.state, wanted, [])).found
        assert claim in [conjecture.claim for conjecture in found]
        for conjecture in found:
            have = f"have lemma₁ {conjecture.signature} := ?_"
            assert not (await document.worker.run_one(hole.state, have, Limits(60))).fault


@pytest.mark.parametrize("strategy", ["auto", "rmaxts", "veritas"])
async def test_each_search_states_and_proves_a_lemma(search, strategy):
    outcome, heard = await search(
        f"{SUMS}example (n) : sumAcc n 0 = sumTo n := sorry", search=strategy
    )
    assert outcome.status == "proved"
    assert outcome.proof.count("have ") >= 1
    assert "?_" not in outcome.proof.partition("\n")[0]
    assert {"conjecture", "invariant"} & {
        e.source for e in heard if isinstance(e, events.NodeAdded)
    }


async def test_a_for_loop_gets_an_invariant(search):
    outcome, _ = await search("""
        def largest (xs : Array Nat) : Nat := Id.run do
          let mut m := 0
          for x in xs do
            if m < x then m := x
          return m
        example (xs : Array Nat) : ∀ x ∈ xs, x ≤ largest xs := sorry
    """)
    assert outcome.status == "proved"
    assert "have invariant (rest seen : List Nat)" in outcome.proof


def test_a_lemma_that_is_not_proved_is_reported_and_stays_in_the_skeleton(lean_file, monkeypatch):
    end_searches_at(helpful_lemma, monkeypatch.setattr)
    path = lean_file(UNPROVABLE_LEMMA)
    [record] = run_main("fill", path, "--json").records
    assert "odd_eq (m acc : Nat) : odd m acc = acc + sumTo m" in record["conjectures"]
    assert record["status"] == "open"
    assert record["skeleton"].startswith("have ")


def test_a_long_have_is_broken_between_its_parts():
    have = "have h (a b : Nat) : f (a + b) (a * b) = 0 → g (a + b) (a * b) = 0 := by grind [f, g]"
    assert wrap(have, 50).split("\n") == [
        "have h (a b : Nat) : f (a + b) (a * b) = 0 →",
        "    g (a + b) (a * b) = 0 := by",
        "  grind [f, g]",
    ]
