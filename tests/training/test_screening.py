import random
import string

import pytest

from proofgrove.engine.problems.sets import theorems_of
from proofgrove.training.extract import split
from proofgrove.training.screening import nameless_fingerprint

NAMES = ["n", "m", "x'", "h₁", "α", "hab", "succ", "a_1"]


@pytest.mark.parametrize(
    "pattern",
    [
        "($a $b : Nat) ($c : $a < $b) : $a.succ ≤ Nat.succ $b",
        "{$a : Type} [$b : Inhabited $a] ⦃$c : List $a⦄ : $c ++ [] = $c",
        ": ∀ $a\n    $b, ∃ $c > $a, $c ∣ $b",
        ": ∀ ($a : Nat) ($b : Nat), (fun $c => $c + $a) $b = 0",
        ": (fun ⟨$a, $b⟩ ↦ $a) = λ$c => $c.1",
        "($a : Nat) : ∑ $b in range $a, $b ∈ {$c | $c < $a} ∪ {$a}",
        "$a $b : Nat\n$c✝ : $a <\n  $b\n⊢ $a ≠ $b",
    ],
)
def test_renaming_does_not_change_a_fingerprint(pattern):
    rng, template = random.Random(0), string.Template(pattern)
    texts = (
        template.substitute(dict(zip("abc", rng.sample(NAMES, 3), strict=True))) for _ in NAMES
    )
    assert len(set(map(nameless_fingerprint, texts))) == 1


@pytest.mark.parametrize(
    "pattern", ["(a : Nat) (h : ∀ $x, p $x) : q a", "a : Nat\nh : ∃ $x, p $x\n⊢ q a"]
)
def test_a_name_is_hidden_only_as_far_as_its_binder_reaches(pattern):
    hiding, other = (nameless_fingerprint(pattern.replace("$x", name)) for name in "ab")
    assert hiding == other


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("(a b : Nat) : a - b ≤ a", "(a b : Nat) : a - b ≤ b"),
        ("(a : Nat) : a = a", "(a : Int) : a = a"),
        ("(a : List Nat) : a.tail = a", "(a : List Nat) : a.reverse = a"),
        ("a : Nat\n⊢ f a", "a : Nat\n⊢ g a"),
    ],
)
def test_other_statements_stay_apart(one, other):
    assert nameless_fingerprint(one) != nameless_fingerprint(other)


def test_a_renamed_copy_is_not_held_out(lean_file):
    texts = (
        f"theorem copy ({v} : Nat) : {v} = {v} := rfl\ntheorem own : {n} = {n} := rfl\n"
        for n, v in enumerate("ab")
    )
    units = [theorems_of(lean_file(text, f"F{n}.lean")) for n, text in enumerate(texts)]
    _, [held_out] = split(units, 0.5)
    assert [problem.name[-3:] for problem in held_out.problems] == ["own"]
