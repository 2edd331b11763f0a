"""Whether this machine can train the model, found out before any time is spent."""

import shutil

import psutil
import torch
import transformers

from proofgrove.engine.errors import ProofgroveError
from proofgrove.training.folder import Folder

_GB = 2**30
_FULL = 16
"""Bytes for each parameter: its weight, its gradient and Adam's two moments, in 32 bits."""
_HEADROOM = 1.2


def count_gpus() -> int:
    return torch.cuda.device_count()


def _parameters(model: str) -> int:
    try:
        with torch.device("meta"):
            config = transformers.AutoConfig.from_pretrained(model)
            return int(transformers.AutoModelForCausalLM.from_config(config).num_parameters())
    except (OSError, ValueError) as error:
        raise ProofgroveError(
            f"Cannot load the model {model}: {str(error).splitlines()[0]}", "Check --base."
        ) from error


def require_room(folder: Folder, models_to_make: int) -> None:
    recipe, gpus = folder.recipe, count_gpus()
    parameters = _parameters(folder.latest_model)
    weight = 2 if gpus and recipe.lora_rank else 4
    need = _HEADROOM * parameters * (weight if recipe.lora_rank else _FULL / max(gpus, 1))
    have = torch.cuda.mem_get_info()[0] if gpus else psutil.virtual_memory().available
    if need > have:
        where = "on each GPU" if gpus else "of memory, as there is no GPU"
        raise ProofgroveError(
            f"Training {recipe.base} needs about {need / _GB:.0f} GB {where}, "
            f"and {have / _GB:.0f} GB are free.",
            "Free some memory, or choose a smaller --preset or --base.",
        )
    checkpoints = 0 if recipe.lora_rank else 2 * 12
    need = parameters * (weight * models_to_make + checkpoints)
    if need > (have := shutil.disk_usage(folder.root).free):
        raise ProofgroveError(
            f"The models and checkpoints need about {need / _GB:.0f} GB, "
            f"and {folder.root} has {have / _GB:.0f} GB free.",
            "Free some space, or choose another --out.",
        )
