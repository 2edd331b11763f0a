"""Whether this machine can train the model, found out before any time is spent."""

import shutil
from collections.abc import Sequence

import psutil
import torch
import transformers

from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.model.local import has_bfloat16
from proofgrove.training.folder import Folder
from proofgrove.training.memory import GB, Machine, Shape, device_bytes, host_bytes


def this_machine() -> Machine:
    return Machine(torch.cuda.device_count(), has_bfloat16())


def shape_of(model: str) -> Shape:
    try:
        with torch.device("meta"):
            whole = transformers.AutoConfig.from_pretrained(model)
            network = transformers.AutoModelForCausalLM.from_config(whole)
    except (OSError, ValueError) as error:
        raise ProofgroveError(
            f"Cannot load the model {model}: {str(error).splitlines()[0]}", "Check --base."
        ) from error
    config = whole.get_text_config()
    width, heads = config.hidden_size, config.num_attention_heads
    head = getattr(config, "head_dim", None) or width // heads
    matrices = (
        p for p in network.parameters() if p.dim() == 2 and config.vocab_size not in p.shape
    )
    return Shape(
        parameters=network.num_parameters(),
        per_rank=sum(sum(matrix.shape) for matrix in matrices),
        layers=config.num_hidden_layers,
        width=width,
        inner_width=getattr(config, "intermediate_size", None) or 4 * width,
        key_width=head * (getattr(config, "num_key_value_heads", None) or heads),
    )


def _require(stage: str, folder: Folder, need: float, have: int, where: str) -> None:
    if need > have:
        raise ProofgroveError(
            f"{stage} of {folder.recipe.base} needs about {need / GB:.1f} GB {where}, "
            f"and {have / GB:.1f} GB are free.",
            "Free some memory, or choose a smaller --preset or --base. In a preset of your own, "
            "lower `micro-batch` and `length`, or for grpo `group` and `context`.",
        )


def require_room(folder: Folder, stages: Sequence[str]) -> None:
    """`stages` are those that will train a model."""
    recipe, machine, shape = folder.recipe, this_machine(), shape_of(folder.latest_model)
    for stage in stages:
        if machine.gpus:
            need = device_bytes(stage, recipe, shape, machine)
            _require(stage, folder, need, torch.cuda.mem_get_info()[0], "on each GPU")
        need = host_bytes(stage, recipe, shape, machine)
        where = "of main memory" if machine.gpus else "of memory, as there is no GPU"
        _require(stage, folder, need, psutil.virtual_memory().available, where)
    checkpoints = 0 if recipe.lora_rank else 2 * 12
    models = sum(recipe.iterate.rounds if stage == "iterate" else 1 for stage in stages)
    need = shape.parameters * (machine.weight_bytes(recipe) * models + checkpoints)
    if need > (have := shutil.disk_usage(folder.root).free):
        raise ProofgroveError(
            f"The models and checkpoints need about {need / GB:.0f} GB, "
            f"and {folder.root} has {have / GB:.0f} GB free.",
            "Free some space, or choose another --out.",
        )
