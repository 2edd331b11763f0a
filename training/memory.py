"""Estimates the memory that a stage takes, when every sequence has its greatest length."""

from dataclasses import dataclass

from proofgrove.training.batches import reinforced_share, supervised_share
from proofgrove.training.recipe import Recipe

GB = 2**30
_TRAINED = 16
"""Bytes for a parameter: its weight, its gradient and Adam's two moments, in 32 bits."""
_BACKWARD = 48
_FORWARD = 16
"""Bytes that one layer works in, for each token and each unit of its inner width."""
_GPU_OVERHEAD = 1.5 * GB
"""CUDA's context, a chunk of logits, and the gaps between tensors."""
_PROCESS = 1 * GB
"""Python with its libraries, or the least that a Lean worker can do with."""


@dataclass(frozen=True)
class Shape:
    parameters: int
    per_rank: int
    """The parameters of a LoRA adapter of rank 1."""
    layers: int
    width: int
    inner_width: int
    key_width: int


@dataclass(frozen=True)
class Machine:
    gpus: int
    has_bfloat16: bool

    @property
    def processes(self) -> int:
        return max(self.gpus, 1)

    def weight_bytes(self, recipe: Recipe) -> int:
        """Only weights that are not trained can do with 16 bits."""
        return 2 if recipe.lora_rank and self.gpus and self.has_bfloat16 else 4

    def is_sharded(self, recipe: Recipe) -> bool:
        return self.gpus > 1 and not recipe.lora_rank


def _weights(stage: str, recipe: Recipe, shape: Shape, machine: Machine) -> float:
    if recipe.lora_rank:
        adapter = _TRAINED * recipe.lora_rank * shape.per_rank
        return machine.weight_bytes(recipe) * shape.parameters + adapter
    # GRPO compares with a frozen copy. Unsharded, mixed precision keeps a copy in 16 bits.
    copies = 4 * (stage == "grpo") + 2 * (machine.has_bfloat16 and not machine.is_sharded(recipe))
    return (_TRAINED + copies) * shape.parameters / machine.processes


def device_bytes(stage: str, recipe: Recipe, shape: Shape, machine: Machine) -> float:
    """On each GPU, or on the CPU if there is none."""
    value = (
        2 if machine.is_sharded(recipe) and machine.has_bfloat16 else machine.weight_bytes(recipe)
    )
    # On a GPU, only each layer's input is kept for the backward pass.
    kept = value * shape.width if machine.gpus else _FORWARD * shape.inner_width
    per_token = shape.layers * kept + _BACKWARD * shape.inner_width
    if stage == "grpo":
        share, length = reinforced_share(recipe.grpo, machine.processes), recipe.prompting.context
        cache = 2 * shape.layers * shape.key_width * value
        prompt = length - min(recipe.prompting.max_tokens, length // 2)
        sampling = share.sampled * (length * cache + prompt * _FORWARD * shape.inner_width)
        working = max(share.micro_batch * length * per_token, sampling)
    else:
        fitting = recipe.pretrain if stage == "pretrain" else recipe.sft
        share = supervised_share(fitting, machine.processes)
        working = share.micro_batch * fitting.length * per_token
    return _weights(stage, recipe, shape, machine) + working + _GPU_OVERHEAD * bool(machine.gpus)


def host_bytes(stage: str, recipe: Recipe, shape: Shape, machine: Machine) -> float:
    """In GRPO, each process has a Lean of its own."""
    programs = _PROCESS * machine.processes * (2 if stage == "grpo" else 1)
    if not machine.gpus:
        return programs + device_bytes(stage, recipe, shape, machine)
    # The first process gathers sharded weights and Adam's moments to save them.
    return programs + 12 * shape.parameters * machine.is_sharded(recipe)
