import json
import random
import shutil

import pytest

from proofgrove.engine.bench.confirmation import rejected
from proofgrove.engine.problems.sorries import sample_sorries
from proofgrove.engine.source.text import Edit
from tests.support import ROOT, proofgrove

STORED = ROOT / "tests" / "stored" / "bench-format-1"
# Nothing is known of `P` but `given`, which is unproved and is no hole.
EXERCISES = """
    opaque P : Nat → Prop
    @[simp] theorem given : P 7 := sorryAx _ false
    -- sorry
    def note := "sorry"
    def data : Nat := sorry
    theorem both (n : Nat) : n ≤ n + 1 ∧ 0 + n = n := ⟨sorry, by sorry⟩
    theorem leans : P 7 := by
      sorry
    theorem wrong (n : Nat) : n < 2 := by
      sorry
    theorem broken : Missing.name := sorry
"""


def names(units):
    return [problem.name for unit in units for problem in unit.problems]


def records(folder):
    return list(map(json.loads, (folder / "results.jsonl").read_text().splitlines()))


def test_proved_conditional_and_refuted_are_counted_apart(lean_file, tmp_path):
    path, out = lean_file(EXERCISES), tmp_path / "out"
    text = path.read_text()
    command = "bench", tmp_path, "--sorries", "--methods", "auto", "--timeout", 60, "--out", out
    proofgrove(*command, "--count", 2)
    begun = records(out)
    [summary] = proofgrove(*command, "--json").records
    counts = [summary[key] for key in ("stated", "unstated", "proved", "conditional", "refuted")]
    assert counts == [4, 2, 2, 1, 1]
    assert (len(begun), records(out)[:2], len(records(out))) == (2, begun, 6)
    by_name = {record["problem"].rpartition(":")[2]: record for record in records(out)}
    assert by_name["leans"]["depends_on"] == ["given"]
    assert "false for n = " in by_name["wrong"]["counterexample"]
    shown = proofgrove(*command).output
    for words in ("2/4", "1 conditional and 1 refuted", "Left out: 2 sorries"):
        assert words in shown
    assert path.read_text() == text


def test_a_stock_tactic_that_leans_on_a_sorry_is_conditional(lean_file, tmp_path):
    path = lean_file("""
        opaque P : Nat → Prop
        @[simp] theorem given : P 7 := sorryAx _ false
        example : 1 = 1 := sorry
        example : P 7 := by sorry
    """)
    proofgrove("bench", path, "--sorries", "--methods", "stock", "--out", tmp_path)
    assert [record.get("failure") for record in records(tmp_path)] == [None, "conditional"]


async def test_plain_lean_tells_the_wrong_proof_from_the_others(open_text):
    document = await open_text("example : 1 = 1 ∧ 2 ≤ 3 ∧ True := ⟨sorry, sorry, sorry⟩\n")
    [unit] = sample_sorries([document.path], "all", None, None, 0)
    for middle, expected in (("by decide", []), ("rfl", [unit.problems[1]])):
        proofs = zip(unit.problems, ("Eq.refl 1", middle, "trivial"), strict=True)
        edits = {p: Edit(p.start, p.stop, proof) for p, proof in proofs}
        assert await rejected(document.worker.setup, unit, edits) == expected


def test_a_sorry_is_named_by_its_place_and_declaration(lean_file):
    path = lean_file(
        "set_option warn.sorry false\nnamespace N\ndef quote := '\"'\n/- sorry -/\n"
        'theorem t : p := by admit\nexample : sorry_free "sorry" := sorry\n'
    )
    found = names(sample_sorries([path], "all", None, None, 0))
    assert [name.partition(":")[2] for name in found] == ["5:21:N.t", "6:33:example"]


@pytest.mark.parametrize("seed", range(5))
def test_samples_repeat_extend_each_other_and_keep_their_limits(tmp_path, seed):
    sizes = random.Random(seed).choices(range(1, 30), k=6)
    for number, size in enumerate(sizes):
        path = tmp_path / str(number) / "same" / "last" / "Parts.lean"
        path.parent.mkdir(parents=True)
        path.write_text("example : True := sorry\n" * size)

    def sample(count=None, per_file=None, split="all"):
        return names(sample_sorries([tmp_path], split, count, per_file, seed))

    assert len(sample()) == len(set(sample())) == sum(sizes)
    assert (sample(5), len(sample(5))) == (sample(5), 5)
    assert set(sample(3)) < set(sample(5))
    assert len(sample(per_file=2)) == sum(min(size, 2) for size in sizes)
    assert sorted(sample(split="tune") + sample(split="test")) == sorted(sample())


def test_input_with_no_sorries_is_refused(lean_file, tmp_path):
    options = "--sorries", "--out", tmp_path / "out"
    assert "No sorry was found" in proofgrove("bench", lean_file("-- sorry"), *options).errors
    assert "published" in proofgrove("bench", lean_file("{}", "set.jsonl"), *options).errors


def test_a_stored_run_opens_and_is_complete(tmp_path):
    out = shutil.copytree(STORED, tmp_path / "out")
    options = "--methods", "stock", "auto", "--timeout", 5, "--out", out, "--json"
    summaries = proofgrove("bench", out / "set.jsonl", *options).records
    counts = [(s["method"], s["proved"], s["refuted"], s["unstated"]) for s in summaries]
    assert counts == [("stock", 1, 0, 1), ("auto", 1, 1, 1)]
    assert records(out) == records(STORED)
