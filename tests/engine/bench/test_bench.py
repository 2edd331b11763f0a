import json
import subprocess
from xml.etree import ElementTree

import pytest

from proofgrove.engine import events
from proofgrove.engine.bench.report import wilson_interval
from proofgrove.engine.problems.sets import sample_sources
from tests.endings import end_searches_at
from tests.support import PATIENCE, PUZZLE, SECRET, proofgrove, run_main

LIBRARY = f"""
    theorem plain (n : Nat) : n ≤ n + 1 := by omega
    theorem secret : {PUZZLE} := ⟨{SECRET}, by decide⟩
    theorem broken : Missing := sorry
    theorem later : {PUZZLE} := ⟨{SECRET}, by decide⟩
"""


def results(folder):
    records = map(json.loads, (folder / "results.jsonl").read_text().splitlines())
    return {(r["problem"].rpartition(":")[2], r["method"]): r.get("failure", "") for r in records}


def test_the_prover_sees_no_masked_proof_later_text_or_compiled_copy(
    lean_file, tmp_path, toolchain, monkeypatch
):
    def has_tried_enough(job, event):
        is_check = isinstance(event, events.Checked)
        return is_check and job.hole.declaration == "secret" and job.expander.checks > 100

    end_searches_at(has_tried_enough, monkeypatch.setattr)
    path = lean_file(LIBRARY.replace("    theorem broken : Missing := sorry\n", ""), "Lib.lean")
    lean_file('name = "p"\n[[lean_lib]]\nname = "Lib"', "lakefile.toml")
    lake = [toolchain.program("lake"), "build", "Lib"]
    subprocess.run(lake, cwd=tmp_path, env=toolchain.environment(), check=True, capture_output=True)
    options = ["--split", "all", "--per-file", 9, "--timeout", PATIENCE, "--out", tmp_path / "out"]
    run_main("bench", path, "--methods", "auto", *options)
    outcomes = {name: failure for (name, _), failure in results(tmp_path / "out").items()}
    assert (outcomes["plain"], outcomes["later"]) == ("", "")
    assert outcomes["secret"] in ("out of time", "gave up")


def test_a_file_lies_in_one_split_only(lean_file, tmp_path):
    for number in range(20):
        lean_file(LIBRARY, f"F{number}.lean")
    tune, test = (
        {u.path for u in sample_sources([tmp_path], s, 999, 2, 0)} for s in ("tune", "test")
    )
    assert (len(tune | test), tune & test) == (20, set())
    assert tune and test  # noqa: PT018


def test_a_published_set_is_counted_plotted_and_resumed(lean_file, tmp_path):
    statements = {"a": "1 ≤ 2 := by\n", "b": "Missing :=", "c": "(n : Nat) : n < 2 :="}
    rows = [
        {
            "name": n,
            "header": "open Nat Absent\n",
            "formal_statement": f"theorem {n} {':' * (n != 'c')} {s}",
        }
        for n, s in statements.items()
    ]
    path, out = lean_file("\n".join(map(json.dumps, rows)), "set.jsonl"), tmp_path / "out"
    proofgrove("bench", path, "--methods", "stock", "--out", out)
    kept = (out / "results.jsonl").read_text()
    (out / "results.jsonl").write_text(kept + '{"problem": "cut sh')
    summaries = proofgrove("bench", path, "--out", out, "--json").records
    assert (out / "results.jsonl").read_text().startswith(kept)
    assert [(s["method"], s["proved"], s["stated"], s["unstated"]) for s in summaries] == [
        (method, 1, 2, 1) for method in ("stock", "sample", "veritas", "rmaxts", "auto")
    ]
    assert summaries[-1]["failures"] == {"refuted": 1}
    assert "veritas" in "".join(ElementTree.parse(out / "plot.svg").getroot().itertext())
    assert "other settings" in proofgrove("bench", path, "--out", out, "--timeout", 1).errors


def test_the_interval_is_wilsons():
    assert wilson_interval(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
