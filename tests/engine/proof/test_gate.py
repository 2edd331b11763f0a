import itertools
import random
import re

import pytest

from proofgrove.engine.lean.plain import plain_errors
from proofgrove.engine.lean.results import Fault
from proofgrove.engine.proof import gate
from proofgrove.engine.source.text import Source

PROOFS = {
    "(p q : Prop) (h : p ∧ q) : q ∧ p": "obtain ⟨a, b⟩ := h\nconstructor\n· exact b\n· exact a",
    "(n : Nat) : 0 + n = n": "induction n with\n| zero => rfl\n| succ n ih => omega",
    "(a b : Nat) (h : a < b) : ∃ c, b = a + c": "have k := h\nexact ⟨b - a, by omega⟩",
}
SPLICES = [
    *("sorry", "admit", "skip", "stop", "try", "done", "rfl", "simp", "omega", "all_goals", "·"),
    *("exact t _", "apply t", "native_decide", "exact?", "exact sorryAx _ true", "first |", "<;>"),
    *("\n", "\n  ", ";", "--", "/-", "(", ")", "?_", "_", "\n#exit", "\naxiom bad : False"),
]


def mutate(proof, rng):
    pieces = re.findall(r"\s+|\w+|\S", proof)
    for _ in range(rng.choice([1, 1, 2])):
        at, other = rng.randrange(len(pieces)), rng.randrange(len(pieces))
        match rng.randrange(5):
            case 0:
                del pieces[at]
            case 1:
                pieces[at] = pieces[other]
            case 2:
                pieces[at] = rng.choice(SPLICES)
            case 3:
                pieces.insert(at, f" {rng.choice(SPLICES)} ")
            case _:
                pieces.insert(rng.choice([0, len(pieces)]), f"\n{rng.choice(SPLICES)}\n")
    return "".join(pieces).strip("\n")


async def accepted(document, text, mutants, least):
    """The text with each mutant that the gate accepts for its hole."""
    document.source = Source(text)
    [hole] = await document.holes()
    verdicts = [await gate.judge(document.worker, hole, mutant, 30) for mutant in sorted(mutants)]
    fills = [verdict for verdict in verdicts if isinstance(verdict, gate.Fill)]
    assert least < len(fills) < len(mutants) / 2, text
    return [fill.filled.text for fill in fills]


async def test_plain_lean_agrees_with_every_accepted_mutant(open_text):
    document, texts = await open_text(""), []
    for statement, place in itertools.product(PROOFS, ["by\n  sorry", "id sorry"]):
        rng = random.Random(statement + place)
        mutants = {mutate(PROOFS[statement], rng) for _ in range(250)}
        texts += await accepted(document, f"theorem t {statement} := {place}\n", mutants, 5)
    await assert_plain_lean_agrees(document, texts)


async def assert_plain_lean_agrees(document, texts):
    audit = """
        run_cmd do
          for name in ← Lean.collectAxioms ``t do
            unless [``propext, ``Classical.choice, ``Quot.sound].contains name do throwError name
    """.replace("\n        ", "\n")
    copies = (f"namespace N{n}\n{text}{audit}\nend N{n}\n" for n, text in enumerate(texts))
    text = "import Lean\n" + "".join(copies) + "example : False := reached_the_end"
    errors = await plain_errors(document.worker.setup, text)
    assert [fault.message for fault in errors] == ["Unknown identifier `reached_the_end`"]


AROUND = {
    "sibling": (
        "theorem t (n : Nat) : n ≤ n + 1 ∧ n = n := by\n"
        "  refine ⟨?a, ?b⟩\n  sorry\n  all_goals rfl",
        "",
    ),
    "data": (
        "def t (n : Nat) : PProd (n ≤ n + 1) Nat := by\n"
        "  refine ⟨?a, ?b⟩\n  sorry\n  all_goals exact 5",
        "example : (t 0).2 = 5 := rfl",
    ),
    "witness": (
        "def t (n : Nat) : { k // n ≤ k } := by\n"
        "  refine ⟨?b, ?a⟩\n  rotate_left\n  sorry\n  all_goals exact n + 1",
        "example : (t 7).1 = 8 := rfl",
    ),
    "termination": (
        "def t (a n : Nat) : Nat := if h : n = 0 then a else t (a + 1) (n / 2)\n"
        "decreasing_by sorry",
        "example : t 0 1 = 1 := by simp [t]",
    ),
    "recursion": (
        "theorem t : ∀ n : Nat, n ≤ n + 1\n  | 0 => by omega\n  | n + 1 => by sorry",
        "",
    ),
}
"""A declaration with a hole, and a check that its data is as it was."""
REACHING = [
    *("omega", "omega", "omega", "simp", "exact Nat.le_refl _", "exact Nat.le_succ _", "rfl"),
    *("exact 0", "exact default", "exact n", "exact ?b", "case b => exact 0", "case b => rfl"),
    *("rotate_left", "all_goals try omega", "any_goals exact 0", "repeat constructor", "skip"),
    *("show n ≤ n", "show n ≤ n + 1", "have : ?b = 0 := rfl", "stop skip", "exact sorryAx _ true"),
    *("have := t n", "have := t (n + 1)", "exact t _", "apply t", "decreasing_tactic"),
]


async def test_no_accepted_mutant_reaches_beyond_its_goal(open_text):
    document, texts = await open_text(""), []
    for kind, (text, check) in AROUND.items():
        rng = random.Random(kind)
        mutants = {
            rng.choice(["\n", "; ", " <;> "]).join(rng.choices(REACHING, k=rng.randint(1, 3)))
            for _ in range(150)
        }
        texts += [f"{filled}\n{check}" for filled in await accepted(document, text, mutants, 2)]
    await assert_plain_lean_agrees(document, texts)


async def test_code_and_switches_are_refused(open_text):
    document = await open_text("import Lean\ntheorem t : True := by sorry")
    [hole] = await document.holes()
    for script in (
        "run_tac pure ()",
        "exact by_elab return Lean.mkConst ``trivial",
        "set_option debug.skipKernelTC true in trivial",
        "set_option maxHeartbeats 0 in trivial",
        "decide (config := { native := true })",
        "exact Lean.ofReduceBool true true rfl ▸ trivial",
    ):
        verdict = await gate.judge(document.worker, hole, script, 30)
        assert isinstance(verdict, Fault), script
        assert verdict.kind in ("refused", "axiom"), script


@pytest.mark.parametrize(
    "lemma",
    [
        "theorem shaky : 1 = 2 := by omega",
        "axiom shaky : 1 = 2",
        "theorem base : 1 = 2 := sorry\n@[simp] theorem shaky : 1 = 2 := base",
    ],
)
async def test_a_lemma_without_a_proof_makes_a_fill_conditional(open_text, lemma):
    document = await open_text(f"{lemma}\ntheorem t : 2 = 1 := by sorry")
    fill = await gate.judge(document.worker, (await document.holes())[-1], "exact shaky.symm", 30)
    assert (fill.status, fill.depends_on) == ("conditional", ("shaky",))


HELPED = "intro n\nlet rec go : ∀ k, k ≤ n + k\n  | 0 => {}\n  | k + 1 => {}\nexact go n"


@pytest.mark.parametrize(
    ("base", "step", "verdict"),
    [
        ("Nat.zero_le _", "Nat.succ_le_succ (go k)", "proved"),
        ("shaky.elim", "Nat.succ_le_succ (go k)", "conditional"),
        ("Nat.zero_le _", "go (k + 1)", "lean"),
        ("sorryAx _ true", "Nat.succ_le_succ (go k)", "sorry"),
        ("Nat.zero_le _", "Nat.le_add_left _ n |> fun h => (fun _ => h) (t n).2", "lean"),
    ],
)
async def test_a_let_rec_is_judged_as_lean_declares_it(open_text, base, step, verdict):
    document = await open_text(
        "theorem shaky : False := sorry\n"
        "theorem t : ∀ n : Nat, n ≤ n + n ∧ 1 = 2 := by\n"
        "  refine forall_and.2 ⟨?_, ?_⟩\n  · sorry\n  · sorry"
    )
    _, hole, _ = await document.holes()
    judged = await gate.judge(document.worker, hole, HELPED.format(base, step), 30)
    assert (judged.kind if isinstance(judged, Fault) else judged.status) == verdict


async def test_lemmas_that_an_earlier_proof_made_do_not_count_as_changed(open_text):
    document = await open_text("""
        module
        def count : List Nat → Nat | [] => 0 | _ :: rest => count rest + 1
        theorem a : count [] = 0 := b where b : count [] = 0 := by unfold count; rfl
        theorem t : True := sorry
    """)
    [hole] = await document.holes()
    assert isinstance(await gate.judge(document.worker, hole, "trivial", 30), gate.Fill)


async def test_a_fill_may_not_close_a_neighbours_goal(open_text):
    document = await open_text("theorem t : True ∧ True := by\n  constructor\n  sorry\n  sorry")
    first, _ = await document.holes()
    fill = await gate.judge(document.worker, first, "all_goals trivial", 30)
    assert fill.edit.text == "· all_goals trivial"


@pytest.mark.parametrize(
    ("proof", "script"),
    [
        ("⟨by sorry, trivial⟩", "trivial, trivial⟩ --"),
        ("⟨sorry, trivial⟩", "trivial, trivial⟩ --"),
        ("by constructor; sorry; trivial", "skip; trivial; trivial --"),
    ],
)
async def test_a_fill_may_not_swallow_the_text_after_it(open_text, proof, script):
    document = await open_text(f"theorem t : True ∧ True := {proof}")
    [hole] = await document.holes()
    assert isinstance(await gate.judge(document.worker, hole, script, 30), Fault)


async def test_the_whole_file_check_sees_only_new_errors(open_text):
    document = await open_text("""
        theorem t : True := sorry
        /-- info: 't' depends on axioms: [sorryAx] -/
        #guard_msgs in #print axioms t
        theorem u : True := sorry
        def broken : Nat := nothing
    """)
    first, second = await document.holes()
    check = gate.WholeFileCheck(document.worker.setup, Source(document.source.text))
    harmless = await gate.judge(document.worker, second, "skip\ntrivial", 30)
    assert await check.objection([harmless.edit]) is None
    harmful = await gate.judge(document.worker, first, "trivial", 30)
    assert "#guard_msgs" in (await check.objection([harmful.edit])).message


async def test_a_plain_lean_that_hangs_is_an_error(open_text):
    document = await open_text("")
    [fault] = await plain_errors(document.worker.setup, "#eval IO.sleep 600000", seconds=0.5)
    assert fault.kind == "crash"
