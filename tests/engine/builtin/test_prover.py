"""What the built-in prover learns from, and the answers that it gives."""

import pytest

from proofgrove.engine import events
from proofgrove.engine.builtin.rules.analogy import Analogy
from proofgrove.engine.runtime.tasks import race
from proofgrove.engine.source.outline import outline
from tests.endings import end_searches_at, skeleton
from tests.support import EASY, HARD, PARTLY, PATIENCE, eventually, of_kind, run_main

SECRET = "def check (n : Nat) : Bool := n * n % 100003 == 32599\n"


@pytest.mark.parametrize(
    ("old", "new", "script"),
    [
        (
            "theorem le_left (h : a ≤ b) : f a := by\n  exact mono_left h.fst (add_left a)",
            "theorem le_right (hab : a ≤ b) : f a := sorry",
            "exact mono_right hab.snd (add_right a)",
        ),
        (
            "theorem dvd_left (m n : Nat) : gcd m n ∣ m := (both m n).left",
            "theorem dvd_right (m n : Nat) : gcd m n ∣ n := sorry",
            "exact (both m n).right",
        ),
        (
            "theorem add_zero' : a + 0 = a := by rw [add_comm, zero_add]",
            "theorem mul_one' : a * 1 = a := sorry",
            "rw [mul_comm, one_mul]",
        ),
        (
            "theorem UInt8.mod (x : UInt8) : P x := UInt8.lemma (2 ^ 8)",
            "theorem UInt16.mod (x : UInt16) : P x := sorry",
            "exact UInt16.lemma (2 ^ 16)",
        ),
    ],
)
def test_analogy(old, new, script):
    assert Analogy(*outline(f"{old}\n{new}")).script(False, lambda _: False) == script


@pytest.mark.parametrize(
    ("above", "is_forced"), [("", True), ("theorem z : Low 0 0 → Low 0 0 := id", False)]
)
async def test_a_definition_without_lemmas_is_unfolded_first(search, above, is_forced):
    def splits(heard):
        steps = [c for e in of_kind(heard, events.Proposed) if e.node == 0 for c in e.candidates]
        return [step for step in steps if step.startswith(("unfold", "induction"))]

    text = f"opaque f : Nat → Nat\ndef Low (a b : Nat) := a ^ 5 % 1009 = f b\n{above}\n"
    text += "example (a : Nat) : Low a (a ^ 7) := sorry"
    _, heard = await search(text, parallel=1, until=splits)
    assert splits(heard)[0].startswith("unfold" if is_forced else "induction")


async def test_a_proof_above_is_adapted(search):
    outcome, _ = await search(
        f"""{SECRET}
theorem check_left (p : Prop) : (∃ n, check n = true) ∨ p := Or.inl ⟨98765, by decide⟩
theorem check_right (q : Prop) : q ∨ (∃ n, check n = true) := sorry""",
    )
    assert outcome.status == "proved"


async def test_proofs_in_imported_sources_are_studied(open_text):
    document, heard = await open_text(HARD, timeout=PATIENCE), []
    [hole] = await document.holes()

    def sources():
        return {event.source for event in of_kind(heard, events.Checked)}

    await race(
        document.search(hole, heard.append).run(), eventually(lambda: "precedent" in sources())
    )
    assert "precedent" in sources()


@pytest.mark.parametrize("hint", ["exact ⟨98765, by decide⟩", "maybe use obscure here"])
async def test_a_hint_is_tried_first(search, hint):
    lemma = "theorem obscure : check 98765 = true := by decide"
    text = f"{SECRET}{lemma}\nexample : ∃ n, check n = true := sorry"
    outcome, heard = await search(text, hint=(hint,), parallel=1)
    assert outcome.status == "proved"
    assert of_kind(heard, events.Checked)[0].source == "hint"


async def test_needless_steps_and_lemmas_are_dropped(search):
    text = f"{SECRET}example : ∃ n, check n = true := sorry"
    hint = "have : 1 = 1 := rfl\nrefine ⟨98765, ?_⟩\nsimp [Nat.add_comm, check, Nat.mul_comm]"
    assert (await search(text, hint=(hint,), parallel=1))[
        0
    ].proof == "refine ⟨98765, ?_⟩\nsimp [check]"


@pytest.mark.parametrize(
    ("statement", "status", "reason"),
    [
        ("(n : Nat) (h : 2 < n) : n * n < 10", "refuted", "the goal is false for n = 4"),
        ("(p q : Prop) : p ∨ q → p", "refuted", "the goal is false for p = False, q = True"),
        ("{α : Type} (l : List α) : l.reverse = l", "refuted", "the goal is false for l = [1, 0]"),
        ("{α : Type u} (l : List α) : l.tail = l", "refuted", "the goal is false for l = [0]"),
        ("{α : Sort u} (a b : α) : a = b", "refuted", "the goal is false for a = 0, b = 1"),
        (": ∀ z : Int, 0 ≤ z", "refuted", "the goal is false for z = -1"),
        ("(n : Nat) (h : n < 0) : 1 = 2", "proved", ""),
    ],
)
async def test_false_goals_are_refuted_and_vacuous_ones_proved(search, statement, status, reason):
    outcome, _ = await search(f"theorem t {statement} := sorry")
    assert (outcome.status, outcome.reason) == (status, reason)


async def test_a_found_proof_is_checked_again_but_not_searched_again(search):
    first, _ = await search(EASY)
    again, _ = await search(f"-- moved\n{EASY}")
    assert (again.proof, again.checks) == (first.proof, 0)
    text = "def d := {}\nexample : d = 1 := sorry"
    assert [(await search(text.format(n)))[0].status for n in (1, 2)] == ["proved", "refuted"]


def test_a_skeleton_is_written_only_on_request(lean_file, monkeypatch):
    end_searches_at(skeleton, monkeypatch.setattr)
    text = PARTLY
    path = lean_file(text)
    [record] = run_main("fill", path, "--write", "--json").records
    assert (record["status"], path.read_text()) == ("open", text)
    ran = run_main("fill", path, "--write", "--skeleton", "--json")
    assert (ran.status, ran.statuses, ran.records[0]["written"]) == (1, ["open"], True)
    assert path.read_text() != text
    assert run_main("holes", path, "--json").records
