"""The check that is made before any training."""

import dataclasses
import json

import msgspec
import pytest

from proofgrove.engine.settings import Settings
from proofgrove.training.fitting import lean_share
from proofgrove.training.memory import GB, Machine, device_bytes, host_bytes
from proofgrove.training.recipe import load_recipe

QWEN3_8B = {
    "model_type": "qwen3",
    "intermediate_size": 12288,
    "num_hidden_layers": 36,
    "num_key_value_heads": 8,
}


@pytest.fixture(scope="module")
def shape(tmp_path_factory):
    from proofgrove.training.machine import shape_of

    folder = tmp_path_factory.mktemp("model")
    (folder / "config.json").write_text(json.dumps(QWEN3_8B))
    return shape_of(str(folder))


@pytest.mark.parametrize("stage", ["pretrain", "sft", "iterate", "grpo"])
def test_24gb_is_let_through_on_a_card_of_that_size(shape, stage):
    need = device_bytes(stage, load_recipe("24gb"), shape, Machine(1, has_bfloat16=True))
    assert (shape.parameters, shape.per_rank * 32) == (8_190_735_360, 87_293_952)
    assert 2 * shape.parameters < need <= 23 * GB


def test_grpo_counts_its_reference_its_cache_and_each_lean(shape):
    paper, machine, replace = load_recipe("paper"), Machine(8, True), msgspec.structs.replace
    need = device_bytes("grpo", paper, shape, machine)
    larger = replace(paper, prompting=replace(paper.prompting, context=5096, max_tokens=2548))
    keys_and_values = 16 * 1000 * 36 * 2 * 1024 * 2
    assert device_bytes("grpo", larger, shape, machine) - need >= keys_and_values

    def per_parameter(stage):
        doubled = dataclasses.replace(shape, parameters=2 * shape.parameters)
        more = device_bytes(stage, paper, doubled, machine) - device_bytes(
            stage, paper, shape, machine
        )
        return more * machine.gpus / shape.parameters

    assert per_parameter("grpo") - per_parameter("sft") == pytest.approx(4)
    grpo, sft = (host_bytes(stage, paper, shape, machine) for stage in ("grpo", "sft"))
    assert grpo - sft == 8 * GB


def test_the_leans_of_all_processes_share_the_limits():
    share = lean_share(Settings(memory=12, threads=8), 4)
    assert (share.memory, share.threads) == (3, 2)
