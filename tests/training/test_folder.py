import random

import msgspec
import pytest

from proofgrove.engine.errors import ProofgroveError
from proofgrove.training.corpus import Corpus
from proofgrove.training.evaluate import pass_at
from proofgrove.training.fitting import trained_profile
from proofgrove.training.folder import Folder, read_plan
from proofgrove.training.recipe import load_recipe
from proofgrove.training.texts import rows_of
from tests.support import ROOT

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
