"""Every stage, through the command line, on a very small model."""

import asyncio
import json
import re

import pytest

from tests.support import processes_in, proofgrove, start_proofgrove, wait_until
from tests.training.support import PRESET, lines_of, write_model, write_project

pytestmark = pytest.mark.timeout(900)


def annotations(prompt):
    count = int(re.search(r"a list of (\d+)", prompt)[1])
    return json.dumps({"solution": "Adding -/ makes it ``` no smaller.", "plans": ["Go."] * count})


@pytest.fixture
def options(tmp_path, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    (tmp_path / "preset.toml").write_text(PRESET)
    base = write_model(tmp_path / "base")
    return "--preset", tmp_path / "preset.toml", "--base", base, "--out", tmp_path / "out"


async def test_all_stages_survive_a_kill_and_end_in_a_model_that_proves(
    tmp_path, options, scripted, lean_file
):
    project, out = write_project(tmp_path / "project"), tmp_path / "out"
    (project / "Open.lean").write_text("example (a : Nat) : a < a + 7 := by\n  sorry\n")
    rows = [
        {"formal_statement": f"theorem {split} (b : Nat) : b < b + {n} := by sorry", "split": split}
        for n, split in enumerate(["valid", "test"], 1)
    ]
    statements = lean_file("\n".join(map(json.dumps, rows)), "set.jsonl")
    server = await scripted(annotations)
    inputs = project, "--statements", statements, "--imports", "Init", "--chat-url", server.url

    def run_twice():
        with start_proofgrove("train", "all", *inputs, *options) as first:
            saved = "sft/scratch/checkpoint-1/trainer_state.json"
            wait_until(lambda: (out / saved).exists() or first.poll() is not None, 600)
            assert first.poll() is None, first.stderr.read()
            first.kill()
        wait_until(lambda: not processes_in(project))
        return proofgrove("train", "all", "--out", out)

    ran = await asyncio.to_thread(run_twice)
    assert ran.status == 0, ran.errors
    assert "annotate: finished earlier" in ran.errors
    report = json.loads((out / "report.json").read_text())
    scores = {stage["stage"]: stage["pass_at_8"] for stage in report["stages"]}
    assert list(scores) == ["base", "sft", "iterate", "grpo"]
    assert scores["base"] == 0 < scores["grpo"]
    assert report["commonest_proofs"]["pass_at_8"] == 1
    assert report["figures"]["grpo"]["steps"] == 2
    assert report["figures"]["annotate"]["accepted"] == 3
    found = {example["name"] for example in lines_of(out / "iterate" / "train.jsonl")}
    assert {"example", "1:valid"} <= found
    assert "b + 2" not in (out / "iterate" / "units.jsonl").read_text()
    assert "3 with model-labelled comments" in (out / "model" / "README.md").read_text()
    logged = {file.relative_to(out).parts[1] for file in out.glob("tensorboard/**/events.*")}
    assert logged == {*report["figures"], "evaluate"}
    path = lean_file("theorem t9 (n : Nat) : n ≤ n + 9 + 9 := by\n  sorry\n")
    filled = proofgrove("fill", path, "--json", "--no-builtin", "--model", out / "model")
    assert filled.statuses == ["proved"]


def test_stages_run_alone_and_an_adapter_is_merged(tmp_path, options):
    import transformers

    out = tmp_path / "out"
    (tmp_path / "preset.toml").write_text("lora-rank = 2\n" + PRESET.replace("= 6", "= 1"))
    early = proofgrove("train", "sft", *options)
    assert (early.status, "holds no data" in early.errors) == (2, True)
    assert proofgrove("train", "extract", write_project(tmp_path / "p", 2), *options).status == 0
    skipped = proofgrove("train", "annotate", "--out", out)
    assert (skipped.status, "skipped. No chat model" in skipped.errors) == (0, True)
    assert proofgrove("train", "sft", "--out", out).status == 0
    load = transformers.AutoModelForCausalLM.from_pretrained
    before, after = (load(f).state_dict() for f in (tmp_path / "base", out / "sft" / "model"))
    changed = {name.split(".")[-2] for name in before if not before[name].equal(after[name])}
    assert "q_proj" in changed
    assert "embed_tokens" not in changed
    late = proofgrove("train", "pretrain", "--out", out)
    assert (late.status, "without pretrain" in late.errors) == (2, True)


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["--preset", "huge"], "Name one of paper, 24gb, tiny"),
        (["--out", "."], "holds other files"),
        (["missing"], "does not exist"),
        (["--base", "giant"], "needs about"),
    ],
)
def test_what_will_not_do_is_refused_before_any_work(tmp_path, lean_file, words, complaint):
    giant = {"model_type": "llama", "hidden_size": 32768, "intermediate_size": 10**6}
    lean_file(json.dumps(giant), "giant/config.json")
    ran = proofgrove("train", "all", *words, cwd=tmp_path)
    assert (ran.status, complaint in ran.errors) == (2, True), ran.errors
    assert not list(tmp_path.rglob("extract"))
