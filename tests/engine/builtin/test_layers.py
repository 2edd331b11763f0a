"""A theory that the user has built in layers is used through its lemmas, from the top."""

from proofgrove.engine.builtin.rules import definitions, restating
from proofgrove.engine.builtin.vocabulary import Vocabulary
from tests.goals import goals_of

SETS = """
structure Bag where has : Nat → Prop
instance : Membership Nat Bag := ⟨(·.has)⟩
theorem mem_def (a : Bag) (x : Nat) : x ∈ a ↔ a.has x := .rfl
instance : Union Bag := ⟨fun a b => ⟨fun x => x ∈ a ∨ x ∈ b⟩⟩
theorem mem_union (a b : Bag) (x : Nat) : x ∈ a ∪ b ↔ x ∈ a ∨ x ∈ b := .rfl
theorem mem_union' (a b : Bag) (x : Nat) : x ∈ a ∪ b ↔ x ∈ a ∨ x ∈ b := .rfl
axiom union_comm (a b : Bag) : a ∪ b = b ∪ a
instance instSubset : HasSubset Bag := ⟨fun a b => ∀ x ∈ a, x ∈ b⟩
"""
SUBSETS = "theorem subset_def (a b : Bag) : a ⊆ b ↔ ∀ x ∈ a, x ∈ b := .rfl\n"


async def vocabularies(open_text, text):
    goals = await goals_of(await open_text(text))
    return [(p, Vocabulary(await p.worker.theory(p.state), p.goal)) for p in goals]


async def test_the_latest_symbol_is_restated_first(open_text):
    claim = "example (a b : Bag) (h : 0 ∈ a) : a ⊆ b ∪ a := sorry\n"
    (bare, before), (posed, words) = await vocabularies(open_text, SETS + claim + SUBSETS + claim)
    layers = [[lemma.name for lemma in layer] for layer in words.layers()]
    assert layers == [["subset_def"], ["mem_union"], ["mem_def"]]
    texts = [each.text for each in restating.candidates(posed.goal, words)]
    assert texts[0] == "simp only [subset_def] at *"
    assert (await posed.run(texts[texts.index("grind [subset_def, mem_union]")])).closes
    assert restating.bare_instances(posed.goal, words) == []

    assert restating.bare_instances(bare.goal, before) == ["instSubset"]
    restated = await bare.worker.without_notation(bare.state, ["instSubset"])
    [step] = restating.without_notation(restated)
    assert (await bare.after(step.text)).goal.target.head == "∀"


async def test_a_function_gives_way_to_its_lemma_and_conditions_to_theirs(open_text):
    text = """
        inductive Tm | num (n : Nat) | add (a b : Tm)
        def Tm.eval : Tm → Nat | num n => n | add a b => a.eval + b.eval
        theorem eval_num (n) : (Tm.num n).eval = n := rfl
        def plus : Tm → Tm → Tm | .num 0, b => b | a, b => .add a b
        axiom eval_plus (a b) : (plus a b).eval = a.eval + b.eval
        def fold : Tm → Tm | .add a b => plus (fold a) (fold b) | a => a
        example (a : Tm) : (fold a).eval = a.eval := sorry
        opaque Small : Nat → Prop
        opaque half : Nat → Nat
        axiom small_zero : Small 0
        axiom small_succ {n} : Small n → Small (n + 1)
        axiom half_eq {n} : Small n → half n = n / 2
        example (n) (h : Small n) : half (n + 1) = (n + 1) / 2 := sorry"""
    (folding, words), (halving, conditional) = await vocabularies(open_text, text)
    assert words.through_lemmas == ["Tm.eval", "fold", "eval_plus"]
    assert words.lemmas[0].name == "eval_plus"
    assert (await folding.run("induction a <;> simp_all [Tm.eval, fold, eval_plus]")).closes
    offers = restating.candidates(halving.goal, conditional)
    [text] = [each.text for each in offers if each.text.startswith("simp only [*")]
    assert text == "simp only [*, half_eq, small_succ, small_zero]"
    assert (await halving.run(text)).closes


async def test_a_definition_with_lemmas_stays_folded_until_it_stands_in_the_goal(open_text):
    text = """
        def Low (n : Nat) := n < 9
        axiom low_zero (n) : Low (n * 0)
        axiom low_mod (n) : Low (n % 9)
        axiom low_le {m n} : m ≤ n → Low n → Low m
        def Both (m n : Nat) := Low m ∧ Low n
        example (n) : Both (n % 9) (n * 0) := sorry
        example (m n) (h : Low (m + n)) : Low m := sorry"""
    (outer, words), (_, inner) = await vocabularies(open_text, text)
    assert (words.for_grind, inner.for_grind) == (["Both"], ["Low"])
    assert "grind [Both, Low]" in [each.text for each in definitions.candidates(outer.goal, words)]
    assert {"→ low_le", "low_mod"} <= set(inner.nearest_lemmas(3))


async def test_an_assumed_equation_of_sets_is_read_by_members(open_text):
    text = f"""{SETS}
@[ext] axiom Bag.ext {{a b : Bag}} (h : ∀ x, x ∈ a ↔ x ∈ b) : a = b
example (a b : Bag) (h : a ∪ b = b) (g : 0 ∈ a) : 0 ∈ b := sorry"""
    [(posed, words)] = await vocabularies(open_text, text)
    offers = restating.candidates(posed.goal, words)
    text = next(each.text for each in offers if "ext_iff" in each.text)
    assert (await posed.run(text)).closes, text
