"""Evaluation on small values, and the refutations that come of it."""

import operator
import random

from proofgrove.engine import events
from proofgrove.engine.builtin.refuter import refute
from proofgrove.engine.lean.testing import Effort

EFFORT = Effort(steps=200_000, cases=100, models=4)
DEFINITIONS = """
inductive Tree (α : Type) | leaf | node (l : Tree α) (v : α) (r : Tree α)
def Tree.mirror : Tree α → Tree α | .leaf => .leaf | .node l v r => .node r.mirror v l.mirror
inductive Sorted : List Nat → Prop
  | nil : Sorted []
  | one (a) : Sorted [a]
  | cons {a b l} : a ≤ b → Sorted (b :: l) → Sorted (a :: b :: l)
inductive Even : Nat → Prop | zero : Even 0 | step {n} : Even n → Even (n + 2)
def halvings (n : Nat) : Nat := if n ≤ 1 then 0 else halvings (n / 2) + 1
def total (xs : Array Nat) : Nat := Id.run do
  let mut s := 0
  for i in [0:xs.size] do s := s + xs[i]!
  return s
def ack : Nat → Nat → Nat
  | 0, n => n + 1 | m + 1, 0 => ack m 1 | m + 1, n + 1 => ack m (ack (m + 1) n)
partial def spin (n : Nat) : Nat := spin (n + 1)
opaque hidden : Nat → Nat
@[implemented_by spin] def honest (n : Nat) : Nat := n
"""
VERDICTS = {
    "(t : Tree α) : t.mirror.mirror = t": "passed",
    "(t : Tree α) : t.mirror = t": "false",
    "(a : Nat) (l : List Nat) (h : Sorted (a :: l)) : Sorted l": "passed",
    "(n : Nat) (h : Even n) : Even (3 * n)": "passed",
    "(n : Nat) (h : Even n) : Even (n + 1)": "false",
    "(n : Nat) (h : 0 < n) : 2 ^ halvings n ≤ n": "passed",
    "(xs : Array Nat) : total xs = xs.toList.sum": "passed",
    "(xs : Array Nat) : (∃ i < xs.size, xs[i]! = 0) ↔ xs.contains 0": "passed",
    "(a b : List Nat) (h : a.Perm b) : a.head? = b.head?": "false",
    "(s t : String) : (s ++ t).length = t.length + s.length": "passed",
    "(n : Nat) : honest n = n": "passed",
    "(n : Nat) (h : 100 < n) : n % 7 ≠ 3": "false",
    "(f : Nat → Nat) (h : ∀ a b, f a = f b → a = b) : f 0 = 0": "doubtful",
    "(n : Nat) : ∃ k, k = 10 * n + 90": "untested",
    "(n : Nat) : spin n = 0": "untested",
    "(n : Nat) : hidden n = 0": "untested",
    "(n : Nat) : ack (n + 5) 9 = 0": "untested",
    "(n : Nat) : 2 ^ 2 ^ (n + 40) = 0": "untested",
    "(n : Nat) : (List.replicate (n + 10 ^ 9) 0).length = 0": "untested",
}
REFUTATIONS = {
    "(a b : List Nat) (ha : Sorted a) (hb : Sorted b) : Sorted (a ++ b)": "a = [1], b = [0]",
    "(n : Nat) (h : Even n) : Even (n + 1)": "n = 0",
    "(n : Nat) : halvings n ≤ 1": "n = 4",
    "(f g : α → α) (h : ∀ x, g (f x) = x) (y : α) : f (g y) = y": (
        "f = fun x => x + 1, g = fun x => x - 1, y = 0"
    ),
    "(r : α → α → Prop) (h : ∀ x, ∃ y, r x y) : ∃ y, ∀ x, r x y": "α = Fin 2, r = fun",
}


async def holes_of(open_text, statements):
    examples = "".join(f"example {statement} := sorry\n" for statement in statements)
    document = await open_text(DEFINITIONS + examples)
    return document.worker, await document.holes()


async def test_a_verdict_says_no_more_than_evaluation_shows(open_text):
    worker, holes = await holes_of(open_text, VERDICTS)
    verdicts = [(await worker.test(hole.state, EFFORT)).verdict for hole in holes]
    assert dict(zip(VERDICTS, verdicts, strict=True)) == VERDICTS


async def test_a_counterexample_is_small_and_passes_the_kernel(open_text):
    worker, holes = await holes_of(open_text, REFUTATIONS)
    for hole, expected in zip(holes, REFUTATIONS.values(), strict=True):
        assert str(await refute(worker, hole.state)).startswith(f"the goal is false for {expected}")


def random_integer(chance, depth):
    """Text and value. Lean's division leaves a remainder that is never negative."""
    if not depth:
        value = chance.randint(-9, 9)
        return f"({value} : Int)", value
    (a, x), (b, y) = random_integer(chance, depth - 1), random_integer(chance, depth - 1)
    remainder = x % abs(y) if y else x
    ways = {
        f"{a} {sign} {b}": run(x, y) for sign, run in (("+", operator.add), ("*", operator.mul))
    }
    ways |= {f"{a} % {b}": remainder, f"{a} / {b}": (x - remainder) // y if y else 0}
    ways |= {f"if {a} < {b} then {a} else -{b}": x if x < y else -y, f"#[{a}, {b}][1]!": y}
    ways |= {f"[{a}, {b}].foldl (· - ·) 1": 1 - x - y, f"({a}.toNat : Int)": max(x, 0)}
    text = chance.choice(sorted(ways))
    return f"({text})", ways[text]


async def test_evaluation_agrees_with_arithmetic(open_text):
    chance = random.Random(15)
    terms = [random_integer(chance, 2) for _ in range(20)]
    claims = [f": {text} = {value + wrong}" for text, value in terms for wrong in (0, 1)]
    worker, holes = await holes_of(open_text, claims)
    verdicts = [(await worker.test(hole.state, EFFORT)).verdict for hole in holes]
    assert verdicts == ["passed", "false"] * len(terms)


async def test_a_false_subgoal_is_closed_with_its_counterexample(search):
    def closings(heard):
        return [e.reason for e in heard if isinstance(e, events.NodeClosed) and e.with_subtree]

    text = "example (n : Nat) (h : n < 2 ^ 40) : n = 0 ∨ n * n < 2 ^ 60 := sorry"
    _, heard = await search(text, until=closings, hint=("left",))
    assert closings(heard)[0] == "a goal here is false for n = 1"
