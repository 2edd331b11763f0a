"""The inductions and case analyses that are offered, and that Lean accepts them."""

import re

from proofgrove.engine.builtin.candidate import SURE, Candidate
from proofgrove.engine.builtin.rules import definitions, inversion, recurrences, sequences
from proofgrove.engine.builtin.rules.induction import SOURCE, Inductions
from proofgrove.engine.builtin.rules.retries import retries
from proofgrove.engine.builtin.vocabulary import Vocabulary
from proofgrove.engine.search.move import Attempt
from tests.goals import goals_of

FUNCTIONS = """
def sumAcc : Nat → Nat → Nat | 0, acc => acc | n + 1, acc => sumAcc n (acc + n)
def Nat.bits (n : Nat) : List Nat := if n = 0 then [] else n % 2 :: (n / 2).bits
def value : List Nat → Nat | [] => 0 | b :: l => b + 2 * value l
def find (a : Array Nat) : Nat := go 0 where
  go (i : Nat) : Nat := if i < a.size then if a[i]! = 0 then i else go (i + 1) else a.size
def Bounded (a : Array Nat) (r : Nat) : Prop := r ≤ a.size
"""
RELATIONS = """
inductive Tm | num (n : Nat) | add (a b : Tm) deriving DecidableEq
inductive Step : Tm → Tm → Prop
  | add (m n) : Step (.add (.num m) (.num n)) (.num (m + n))
  | left {a a' b} : Step a a' → Step (.add a b) (.add a' b)
inductive Even : Nat → Prop | zero : Even 0 | step {n} : Even n → Even (n + 2)
"""


async def vocabulary(posed):
    return Vocabulary(await posed.worker.theory(posed.state), posed.goal)


async def offered(posed, steps=()):
    """The mechanism's candidates, the likeliest first."""
    worker, words = posed.worker, await vocabulary(posed)
    schemes = await worker.schemes(posed.state)
    choice = Inductions(posed.goal, schemes, words, steps)
    cases = {each: await worker.cases(posed.state, *each) for each in choice.principles()}
    found = [*choice.by_constructors(), *choice.by_principles(cases)]
    found += inversion.candidates(posed.goal, schemes, words)
    return sorted((each for each in found if each.source == SOURCE), key=lambda each: -each.chance)


async def accepted(posed):
    """The first lines of the steps, each of which runs."""
    steps = [each.text for each in await offered(posed) if each.weight != 0]
    for text in steps:
        assert (await posed.run(text)).fault is None, text
    return [text.partition(" with\n")[0] for text in steps]


async def test_the_first_induction_follows_the_recursion(open_text):
    claims = {
        "(k n a r : Nat) (h : sumAcc n a < r) : a < r + k": "induction n generalizing a r",
        "(n : Nat) : 1 * value n.bits = n": "fun_induction Nat.bits n",
        "(a : Array Nat) (i : Nat) : Bounded a (find.go a i)": "fun_induction find.go a i",
        "(k : Nat) (l : List Nat) : k ≤ l.foldl (· + ·) k": "induction l generalizing k",
    }
    text = FUNCTIONS + "".join(f"example {claim} := by sorry\n" for claim in claims)
    for posed, first in zip(await goals_of(await open_text(text)), claims.values(), strict=True):
        assert (await accepted(posed))[0] == first
        closing = next(each.text for each in await offered(posed) if "grind" in each.text)
        assert closing.startswith(first)
        assert (await posed.run(closing)).closes, closing


async def test_derivations_are_followed_and_inverted(open_text):
    text = f"""{RELATIONS}
example (t u v : Tm) (h : Step t u) (g : Step t v) : u = v := sorry
example (n : Nat) (h : Even (2 * n + 1)) : False := sorry
example (n : Nat) (t : Tm) (h : Step (.num n) t) : False := sorry
example (t : Tm) : (∃ n, t = .num n) ∨ ∃ u, Step t u ∨ t = u := sorry
example (a b c d : Tm) (e : a.add b = c.add d) (h : if a = c then False else True) : b = d := sorry
example (a a' b : Tm) (h : Step a a') : False ∨ ∃ t, Step (a.add b) t := sorry"""
    both, odd, stuck, progress, equal, stepping = await goals_of(await open_text(text))
    assert "induction h generalizing v" in await accepted(both)
    generalized = "generalize e : 2 * n + 1 = x at h; induction h generalizing n"
    assert (await offered(odd))[0].text.startswith(f"{generalized} with\n| zero => ?_")
    assert generalized in await accepted(odd)
    assert (await stuck.run((await offered(stuck))[0].text)).closes
    assert (await accepted(progress))[0] == "induction t"
    assert {"cases e", "split at h"} <= set(await accepted(equal))
    rules = definitions.candidates(stepping.goal, await vocabulary(stepping))
    search = next(each.text for each in rules if each.text.startswith("solve_by_elim"))
    assert (await stepping.run(search)).closes


async def test_a_second_derivation_is_inverted_and_a_rules_test_is_split_on(open_text):
    text = """
        inductive Run (go : Nat → Bool) : Nat → Nat → Prop
          | stop {n} : go n = false → Run go n n
          | next {n m} : go n = true → Run go (n + 1) m → Run go n m
        inductive Tick (go : Nat → Bool) : Nat → Nat → Prop
          | up {n} : go n = true → Tick go n (n + 1)
          | down {n} : go n = false → Tick go n (n - 1)
        example (go n a b) (h : Run go n a) (g : Run go n b) : a = b := sorry
        example (go n) : ∃ m, Tick go n m := sorry"""
    unique, total = await goals_of(await open_text(text))
    both = "induction h generalizing b <;> cases g <;> grind"
    assert both in [each.text for each in await offered(unique)]
    assert (await unique.run(both)).closes
    assert "cases h : go n" in await accepted(total)


async def test_hypotheses_are_taken_apart_in_one_order(open_text):
    text = f"""{RELATIONS}
def Steps (t : Tm) := ∃ u, Step t u ∧ u ≠ t
example (t : Tm) (n : Nat) (g : n = 0 ∨ Even n) (h : Steps t) (h' : n < 9 ∧ 1 < n) : False := sorry
example (n : Nat) (h : ∀ n, Even n → ∃ k, n = 2 * k) (g : Even n) : n % 2 = 0 := sorry"""
    many, general = await goals_of(await open_text(text))
    for step in ("obtain ⟨u, h, h₁⟩ := h; obtain ⟨h₂, h₃⟩ := h'", "obtain rfl | h' := g"):
        assert [each.text for each in await offered(many) if each.weight == SURE] == [step]
        many = await many.after(step)
    assert "specialize h n g" in await accepted(general)


async def test_a_function_that_only_branches_is_taken_by_cases(open_text):
    text = """
        def orElse : Ordering → Ordering → Ordering | .eq, b => b | a, _ => a
        def pred : Option Nat → Nat | some (n + 1) => n | _ => 0
        example (a b : Ordering) : orElse a b = a.then b := sorry
        example (x : Option Nat) : pred x ≤ x.getD 0 := sorry"""
    closing = "cases a <;> cases b <;> rfl", "fun_cases pred x <;> grind [pred]"
    for posed, step in zip(await goals_of(await open_text(text)), closing, strict=True):
        assert step in [each.text for each in await offered(posed)]
        assert (await posed.run(step)).closes


async def test_goals_about_sequences_are_restated(open_text):
    text = """
        example (l m : List Nat) : (l ++ m).isPerm (m ++ l.reverse) := sorry
        example (a : Array Nat) (h : 0 < a.size) : (a.eraseIdx! 0).size = a.size - 1 := sorry"""
    for posed in await goals_of(await open_text(text)):
        offers = sequences.candidates(posed.goal, await vocabulary(posed))
        first = max(offers, key=lambda each: each.chance)
        assert (await posed.run(first.text)).closes, first.text


async def test_the_users_principles_and_case_lemmas_are_used(open_text):
    text = """
        axiom same : Setoid (Nat × Nat)
        def Z := Quotient same
        noncomputable def diff (a b : Nat) : Z := Quotient.mk same (a, b)
        axiom eq_diff (z : Z) : ∃ a b, z = diff a b
        axiom snoc {P : List Nat → Prop} (nil : P []) (last : ∀ l x, P l → P (l ++ [x])) (l) : P l
        example (p : Z → Z → Prop) (x y : Z) : p x y := sorry
        example (l : List Nat) : l.reverse.sum = l.sum := sorry"""
    quotient, lists = await goals_of(await open_text(text))
    steps = await accepted(quotient)
    assert steps[0] == "obtain ⟨a, b, rfl⟩ := eq_diff x; obtain ⟨a', b', rfl⟩ := eq_diff y"
    assert "induction x using Quotient.inductionOn" in steps
    assert "induction l using snoc" in await accepted(lists)
    [outer, *_], [inner, *_] = await offered(lists), await offered(lists, ["induction k with"])
    assert inner.chance < outer.chance / 2


async def test_automation_knows_helpers_and_never_unfolds_without_end(open_text):
    text = f"""{FUNCTIONS}
axiom value_bits (n : Nat) : value n.bits = n
axiom find_empty : find #[] = 0
axiom bounded_iff (a : Array Nat) (r : Nat) : Bounded a r ↔ r < a.size + 1
axiom go_le (a : Array Nat) (i : Nat) : find.go a i ≤ a.size
example (a : Array Nat) : Bounded a (find a) := sorry
example (n : Nat) : n.bits = [] := sorry"""
    program, looping = await goals_of(await open_text(text))
    words = await vocabulary(program)
    assert words.for_grind == ["Bounded", "find", "find.go"]
    assert words.for_simp == ["Bounded", "find"]
    assert [lemma.name for lemma in words.lemmas] == ["bounded_iff", "go_le", "find_empty"]
    texts = [each.text for each in definitions.candidates(looping.goal, await vocabulary(looping))]
    assert "rw [Nat.bits]" in texts
    assert not [text for text in texts if re.match(r"simp\w* (only )?\[.*Nat.bits", text)]


async def test_a_lemma_is_not_cited_by_the_name_of_the_theorem_itself(open_text):
    text = """
        def one := 1
        theorem positive : 0 < one := Nat.one_pos
        theorem Inner.positive : 0 < one := sorry"""
    [posed] = await goals_of(await open_text(text))
    assert [lemma.name for lemma in (await vocabulary(posed)).lemmas] == ["_root_.positive"]


async def test_powers_and_sums_are_unrolled_until_the_hypothesis_fits(open_text):
    """With stand-ins for Mathlib's names."""
    text = """
        axiom pow_succ (a n : Nat) : a ^ (n + 1) = a ^ n * a
        namespace Finset
        opaque range : Nat → List Nat
        opaque sum : List Nat → (Nat → Nat) → Nat
        axiom sum_range_succ (f n) : sum (range (n + 1)) f = sum (range n) f + f n
        axiom sum_range_id_mul_two (n) : sum (range n) (fun i => i) * 2 = n * (n - 1)
        end Finset
        open Finset
        example (n : Nat) : n ^ 2 ≤ 2 ^ n + 1 := sorry
        example (n : Nat) : sum (range (n + 1)) (· ^ 3) = sum (range (n + 1)) (·) ^ 2 := sorry"""
    step = "induction n with\n| zero => ?_\n| succ n ih => ?_\nrotate_left"
    power, cubes = [await each.after(step) for each in await goals_of(await open_text(text))]
    closed_form = "; have := Finset.sum_range_id_mul_two (n + 1); grind"
    for posed, lemma, finishes in (
        (power, "pow_succ _ n", ["", "; grind", "; nlinarith"]),
        (cubes, "Finset.sum_range_succ _ (n + 1)", ["", "; grind", "; nlinarith", closed_form]),
    ):
        texts = await posed.spell(*(each.text for each in recurrences.candidates(posed.goal)))
        texts.remove("ring_nf at *; omega")
        assert texts == [f"simp only [{lemma}]{finish}" for finish in finishes]
        unrolled = await posed.after(texts[0])
    *_, closing = await unrolled.spell(
        *(each.text for each in recurrences.candidates(unrolled.goal))
    )
    assert (await unrolled.run(closing)).fault is None


async def test_grind_is_tried_again_with_the_limit_that_it_reached(open_text):
    text = """
        def double : List Nat → Nat | [] => 0 | _ :: l => double l + 2
        example (n : Nat) : double [n, n, n, n, n, n] = 12 := sorry
        example : False := sorry"""
    deep, false = await goals_of(await open_text(text))
    first = Candidate("grind [double]", definitions.SOURCE, 0.5)
    fault = (await deep.run(first.text)).fault
    attempt = Attempt(0, None, first.move, first.text, None, fault, None, 0, False, 0.1)
    [again] = [each.text for each in retries(first, attempt) if "double" in each.text]
    assert "(ematch := 15)" in again
    assert (await deep.run(again)).closes
    assert "placeholder" in (await false.run("simpa using Ne.irrefl ..")).fault.message
