import contextlib
import random
from unittest.mock import AsyncMock, Mock

import msgspec
import pytest

from proofgrove.engine.errors import ProofgroveError
from proofgrove.training import fitting
from proofgrove.training.corpus import Corpus
from proofgrove.training.evaluate import pass_at
from proofgrove.training.fitting import trained_profile
from proofgrove.training.folder import Folder, Plan, read_plan
from proofgrove.training.recipe import load_recipe
from proofgrove.training.texts import Row, rows_of
from tests.support import ROOT
from tests.training.support import lines_of

STORED = ROOT / "tests" / "stored" / "training-format-1"


def test_a_folder_in_format_1_opens_whole():
    folder, corpus = Folder(STORED, read_plan(STORED)), Corpus(STORED)
    assert (len(corpus.train), len(corpus.held_out)) == (8, 8)
    assert folder.figures("extract")["proofs"] == 8
    for example in corpus.train:
        [row] = rows_of(example, corpus, trained_profile(folder), 0, random.Random(0))
        assert f"theorem {example.name.rpartition(':')[2]} " in row.given
        assert example.tactics[0].before == (example.goal,)


def test_only_what_no_finished_stage_used_may_change():
    plan, replace = read_plan(STORED), msgspec.structs.replace
    later = replace(plan.recipe, sft=load_recipe("paper").sft, base="another")
    Folder(STORED, replace(plan, recipe=later)).require_fit_with(plan)
    with pytest.raises(ProofgroveError, match="finished extract with another `sources`"):
        Folder(STORED, replace(plan, sources=())).require_fit_with(plan)


@pytest.mark.parametrize(
    ("saved", "change", "named"),
    [
        ("sft/scratch/checkpoint-1/state", 'base = "another"', "base"),
        ("sft/scratch/checkpoint-1/state", "lora-rank = 4", "lora-rank"),
        ("sft/scratch/checkpoint-1/state", "sft = { length = 64 }", "sft.length"),
        ("iterate/round-1/journal.jsonl", "prompting = { context = 64 }", "prompting.context"),
        ("grpo/rates.jsonl", "grpo = { group = 4 }", "grpo.group"),
        ("sft/scratch/checkpoint-1/state", "sft = { micro-batch = 1 }", None),
        ("sft/scratch/checkpoint-1/state", "grpo = { group = 4 }", None),
        ("sft/rows.jsonl", "sft = { length = 64 }", None),
    ],
)
def test_what_saved_work_rests_on_cannot_change(lean_file, tmp_path, saved, change, named):
    lean_file("{}", saved)
    recipe = load_recipe(str(lean_file(f'like = "tiny"\n{change}', "preset.toml")))
    refusal = pytest.raises(ProofgroveError, match=f"has begun .* another `{named}`")
    with refusal if named else contextlib.nullcontext():
        Folder(tmp_path, Plan(recipe)).require_fit_with(Plan(load_recipe("tiny")))


async def test_rows_are_built_anew_until_a_trainer_has_saved(lean_file, tmp_path, monkeypatch):
    monkeypatch.setattr(fitting, "fit", AsyncMock())

    async def answers_after(answer):
        await fitting.fit_text(Mock(), tmp_path, "", [Row("", "", answer)], load_recipe("tiny").sft)
        return [row["answer"] for row in lines_of(tmp_path / "rows.jsonl")]

    assert [await answers_after(answer) for answer in "ab"] == [["a"], ["b"]]
    lean_file("{}", "scratch/checkpoint-1/state")
    assert await answers_after("c") == ["b"]


def test_the_paper_preset_has_the_papers_constants():
    sft, grpo = load_recipe("paper").sft, load_recipe("paper").grpo
    assert (sft.batch, sft.length, sft.rate, sft.warm_up, sft.decay) == (
        2048,
        4096,
        1e-4,
        100,
        False,
    )
    assert (grpo.rate, grpo.kl, grpo.group, grpo.batch) == (5e-6, 0.02, 32, 512)
    assert load_recipe("24gb").lora_rank


def test_pass_at_k():
    verdicts = [[True, False, False, False], [False] * 4]
    assert [pass_at(k, verdicts) for k in (1, 2, 4)] == [0.125, 0.25, 0.5]
