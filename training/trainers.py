"""The trainer's process: TRL's trainers, set up as the recipe says."""

import contextlib
import itertools
import math
import os
import shutil
import sys
import time
from pathlib import Path
from typing import Any

import accelerate
import datasets
import msgspec
import peft
import torch
import transformers
import trl

from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.model.backend import ROUND_TRIP_TEXT, ModelError, require_round_trip
from proofgrove.engine.model.local import best_device, has_bfloat16
from proofgrove.training.batches import Share, reinforced_share, supervised_share
from proofgrove.training.fitting import TrainerInput
from proofgrove.training.folder import Plan, read_plan, store_json
from proofgrove.training.machine import this_machine
from proofgrove.training.merging import merged
from proofgrove.training.processes import count_processes, join_others
from proofgrove.training.recipe import Fitting
from proofgrove.training.reward import gate_reward
from proofgrove.training.texts import Row, tokenised

_CHECKPOINT_SECONDS = 300
_MOST_WARM_UP = 0.1
"""The share of a run's steps."""
_FSDP = {"version": 2, "state_dict_type": "FULL_STATE_DICT", "cpu_ram_efficient_loading": True}


class _Checkpoints(transformers.TrainerCallback):
    """Saves by the clock, as steps take from a second to many minutes. It also saves the first."""

    def __init__(self) -> None:
        self._saved = time.monotonic()

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        is_due = [time.monotonic() > self._saved + _CHECKPOINT_SECONDS or state.global_step == 1]
        if accelerate.utils.broadcast_object_list(is_due)[0]:
            control.should_save, self._saved = True, time.monotonic()


class _Bar(transformers.ProgressCallback):
    """Shows the last loss or reward beside the bar, in place of a line for each step."""

    def on_log(self, args: Any, state: Any, control: Any, logs: Any = None, **_: Any) -> None:
        if self.training_bar is not None:
            shown = {name: logs[name] for name in ("loss", "reward") if name in logs}
            self.training_bar.set_postfix(shown, refresh=False)


def _last_checkpoint(scratch: Path) -> str | None:
    """One that a kill cut short is passed over. Its state is the last thing that it writes."""
    whole = [
        file.parent
        for file in scratch.glob("checkpoint-*/trainer_state.json")
        if file.read_bytes().rstrip().endswith(b"}")
    ]
    latest = max(whole, key=lambda path: int(path.name.rpartition("-")[2]), default=None)
    return str(latest) if latest else None


def _common(given: TrainerInput, plan: Plan, share: Share) -> dict[str, Any]:
    on_cpu, machine = best_device() == "cpu", this_machine()
    loading = {
        "dtype": torch.bfloat16 if machine.weight_bytes(plan.recipe) == 2 else torch.float32,
        # TRL's default is "auto", by which each process spreads GRPO's reference over all GPUs.
        "device_map": "cuda" if machine.gpus == 1 else None,
    }
    sharding = {"fsdp": True, "fsdp_config": dict(_FSDP)} if machine.is_sharded(plan.recipe) else {}
    return {
        **sharding,
        "output_dir": str(Path(given.place, "scratch")),
        "model_init_kwargs": loading,
        "per_device_train_batch_size": share.micro_batch,
        "gradient_accumulation_steps": share.passes,
        "bf16": has_bfloat16(),
        "use_cpu": on_cpu,
        "activation_checkpointing": not on_cpu,
        "dataloader_pin_memory": best_device() == "cuda",
        "save_strategy": "no",
        "save_total_limit": 1,
        "logging_steps": 1,
        "report_to": "tensorboard",
        "seed": plan.seed,
    }


def _rows(given: TrainerInput) -> Any:
    cache = str(Path(given.place, "scratch", "data"))
    return datasets.Dataset.from_json(str(Path(given.place, "rows.jsonl")), cache_dir=cache)


def supervised(given: TrainerInput, plan: Plan, fitting: Fitting, **shared: Any) -> Any:
    share = supervised_share(fitting, count_processes())
    config = trl.SFTConfig(
        **_common(given, plan, share),
        max_length=fitting.length,
        packing=True,
        num_train_epochs=fitting.epochs,
        learning_rate=fitting.rate,
        lr_scheduler_type="linear" if fitting.decay else "constant_with_warmup",
    )
    tokenizer = shared["processing_class"]
    with config.main_process_first():
        rows = _rows(given)
        rows = rows.map(
            lambda row: tokenised(Row(**row), tokenizer), remove_columns=rows.column_names
        )
        rows = rows.filter(lambda row: len(row["input_ids"]) <= fitting.length)
    totals = itertools.accumulate(map(len, rows["input_ids"]))
    count = sum(total <= fitting.tokens for total in totals)
    if not count:
        raise ProofgroveError(
            f"No example fits in {min(fitting.length, fitting.tokens)} tokens.",
            "Raise `length` and `tokens` in a preset of your own.",
        )
    trainer: Any = trl.SFTTrainer(args=config, train_dataset=rows.select(range(count)), **shared)
    # The number of steps is known only once the examples are packed.
    steps = fitting.epochs * len(trainer.train_dataset) / (share.sequences * count_processes())
    trainer.args.warmup_steps = min(fitting.warm_up, int(_MOST_WARM_UP * steps))
    return trainer


def reinforced(given: TrainerInput, plan: Plan, reward: Any, **shared: Any) -> Any:
    recipe = plan.recipe.grpo
    share = reinforced_share(recipe, count_processes())
    config = trl.GRPOConfig(
        **_common(given, plan, share),
        steps_per_generation=share.passes_per_draw,
        loss_type="grpo",
        beta=recipe.kl,
        use_bias_correction_kl=False,
        scale_rewards="group",
        epsilon=0.2,
        temperature=1.0,
        num_generations=share.group,
        max_completion_length=plan.recipe.prompting.max_tokens,
        max_steps=recipe.steps,
        learning_rate=recipe.rate,
        lr_scheduler_type="constant",
    )
    # TRL's sampler drops a last batch that is not full, and so all of a small set.
    rows = _rows(given)
    rows = rows.repeat(math.ceil(share.sequences * count_processes() / (share.group * len(rows))))
    return trl.GRPOTrainer(args=config, train_dataset=rows, reward_funcs=reward, **shared)


def make_trainer(given: TrainerInput, plan: Plan, reward: Any) -> Any:
    """Only GRPO uses `reward`."""
    tokenizer: Any = transformers.AutoTokenizer.from_pretrained(given.model)
    require_round_trip(tokenizer.decode(tokenizer.encode(ROUND_TRIP_TEXT)), given.model)
    shared = {"model": given.model, "processing_class": tokenizer}
    if rank := plan.recipe.lora_rank:
        shared["peft_config"] = peft.LoraConfig(
            r=rank, lora_alpha=2 * rank, target_modules="all-linear", task_type="CAUSAL_LM"
        )
    if given.fitting:
        trainer = supervised(given, plan, given.fitting, **shared)
    else:
        trainer = reinforced(given, plan, reward, **shared)
    trainer.remove_callback(transformers.PrinterCallback)
    trainer.remove_callback(transformers.ProgressCallback)
    return trainer


def _save(trainer: Any, draft: Path) -> None:
    """An adapter is merged, so that every server loads the folder as it is."""
    if trainer.is_world_process_zero():
        shutil.rmtree(draft, ignore_errors=True)
    trainer.model.config.use_cache = True
    if not isinstance(trainer.model, peft.PeftModel):
        trainer.save_model(str(draft))
    elif trainer.is_world_process_zero():
        merged(trainer.model, trainer.args.seed).save_pretrained(draft)
        trainer.processing_class.save_pretrained(draft)


def _figures(history: list[dict[str, float]]) -> dict[str, float]:
    steps = [entry for entry in history if "loss" in entry]
    figures = {"steps": len(steps), "tokens": steps[-1]["num_tokens"]}
    measure, part = "reward" if "reward" in steps[0] else "loss", max(len(steps) // 10, 1)
    for name, chosen in (("first", steps[:part]), ("last", steps[-part:])):
        figures[f"{name}_{measure}"] = sum(entry[measure] for entry in chosen) / part
    return figures


def train(given: TrainerInput) -> None:
    place, plan = Path(given.place), read_plan(Path(given.root))
    assert plan
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    datasets.disable_progress_bars()
    if this_machine().is_sharded(plan.recipe):
        # By this, transformers loads the weights in the first process alone.
        os.environ["ACCELERATE_USE_FSDP"] = "true"
    join_others()
    with contextlib.nullcontext() if given.fitting else gate_reward(given, plan) as reward:
        trainer = make_trainer(given, plan, reward)
        trainer.add_callback(_Checkpoints())
        trainer.add_callback(_Bar())
        trainer.train(resume_from_checkpoint=_last_checkpoint(place / "scratch"))
    _save(trainer, place / "draft")
    if trainer.is_world_process_zero():
        (place / "draft" / "training_args.bin").unlink(missing_ok=True)
        store_json(place / "loss.json", _figures(trainer.state.log_history))
    trainer.accelerator.wait_for_everyone()
    trainer.accelerator.end_training()


if __name__ == "__main__":
    try:
        train(msgspec.json.decode(Path(sys.argv[1]).read_bytes(), type=TrainerInput))
    except (ProofgroveError, ModelError) as error:
        sys.exit(str(error))
