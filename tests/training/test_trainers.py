"""How the trainers are set up, and what is made of their adapters."""

import json
import os
import sys

import msgspec
import pytest

from proofgrove.engine.settings import Settings
from proofgrove.training.batches import reinforced_share
from proofgrove.training.fitting import TrainerInput
from proofgrove.training.folder import Plan, store_lines
from proofgrove.training.processes import run_together
from proofgrove.training.recipe import load_recipe
from proofgrove.training.texts import Row
from tests.training.support import write_model

MEMBER = """
import json, pathlib, sys, psutil, torch
from proofgrove.training.processes import join_others
join_others()
torch.distributed.all_reduce(total := torch.ones(1))
hosts = [c.laddr.ip for c in psutil.Process().net_connections() if c.status == "LISTEN"]
pathlib.Path(sys.argv[1], str(torch.distributed.get_rank())).write_text(json.dumps([total.item(), hosts]))
torch.distributed.destroy_process_group()
"""  # noqa: E501


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return str(write_model(tmp_path_factory.mktemp("base")))


@pytest.fixture
def trainer_for(tmp_path, base):
    def make(rows, fitting=None):
        from proofgrove.training.trainers import make_trainer

        store_lines(tmp_path / "rows.jsonl", rows)
        given = TrainerInput(str(tmp_path), str(tmp_path), base, fitting, Settings(), None)
        return make_trainer(given, Plan(load_recipe("tiny")), lambda **_: [])

    return make


@pytest.mark.parametrize(("asked", "taken"), [(100, 4), (3, 3)])
def test_warm_up_takes_at_most_a_tenth_of_the_steps(trainer_for, asked, taken):
    fitting = msgspec.structs.replace(load_recipe("tiny").sft, length=4, warm_up=asked)
    trainer = trainer_for([Row("a", "", " n k")] * 80, fitting)
    steps = len(trainer.get_train_dataloader())
    assert (steps, trainer.args.get_warmup_steps(steps)) == (40, taken)


def test_neither_policy_nor_reference_is_left_to_trls_device_map(trainer_for, monkeypatch):
    from trl.trainer import grpo_trainer

    load, maps = grpo_trainer.create_model_from_path, []

    def spy(name, **options):
        maps.append(options.get("device_map", "auto"))
        return load(name, **options)

    monkeypatch.setattr(grpo_trainer, "create_model_from_path", spy)
    trainer_for([{"prompt": "a"}])
    assert len(maps) == 2
    assert "auto" not in maps


@pytest.mark.parametrize("preset", ["tiny", "24gb", "paper"])
def test_trl_accepts_grpo_on_any_number_of_gpus(preset, tmp_path, monkeypatch):
    import trl

    recipe = load_recipe(preset).grpo
    for gpus in range(1, 9):
        monkeypatch.setattr(trl.GRPOConfig, "world_size", gpus)
        share = reinforced_share(recipe, gpus)
        config = trl.GRPOConfig(
            str(tmp_path),
            use_cpu=True,
            per_device_train_batch_size=share.micro_batch,
            steps_per_generation=share.passes_per_draw,
            num_generations=share.group,
        )
        assert config.generation_batch_size == share.sampled * gpus
        assert share.passes % share.passes_per_draw == 0
        assert share.sampled <= max(16, recipe.group // gpus)
        assert abs(share.group - recipe.group) <= recipe.group / 8
        if gpus in (1, 2, 4, 8):
            assert (share.group, share.sequences * gpus) == (recipe.group, recipe.batch)


@pytest.mark.parametrize("dtype", ["bfloat16", "float32"])
def test_an_update_below_the_weights_precision_survives_merging(base, dtype):
    import peft
    import torch
    import transformers

    from proofgrove.training.merging import merged

    transformers.set_seed(0)
    network = transformers.AutoModelForCausalLM.from_pretrained(base, dtype=dtype)
    network.config.tie_word_embeddings = False
    model = peft.get_peft_model(network, peft.LoraConfig(target_modules=["lm_head"]))
    torch.nn.init.normal_(network.lm_head.lora_B["default"].weight, std=2e-5)
    before, update = network.lm_head.weight.double(), network.lm_head.get_delta_weight("default")

    def kept(weight):
        return ((weight - before) * update).sum().item() / update.square().sum().item()

    assert dtype == "float32" or kept((before + update).bfloat16()) < 0.5
    assert kept(merged(model, 0).lm_head.weight) == pytest.approx(1, abs=0.1)
    assert network.dtype == getattr(torch, dtype)


async def test_processes_meet_without_listening_beyond_this_machine(tmp_path):
    environment = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    assert await run_together([sys.executable, "-c", MEMBER, tmp_path], 2, environment) == 0
    for rank in "01":
        total, hosts = json.loads((tmp_path / rank).read_text())
        assert total == 2
        assert set(hosts) <= {"127.0.0.1", "::1"}


async def test_a_failing_process_ends_those_that_wait_for_it():
    script = '[ "$RANK" = 1 ] && exit 7; sleep 1000'
    assert await run_together(["sh", "-c", script], 3, os.environ) == 7
