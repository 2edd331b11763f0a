"""Adds a LoRA adapter into the weights, without rounding its update away."""

from typing import Any

import peft
import torch

_DROPPED = 1 << 16
"""A bfloat16 is a float32 without its last 16 bits."""


def _rounded(exact: torch.Tensor, generator: torch.Generator) -> torch.Tensor:
    """Stochastic rounding: the expected bfloat16 is the exact value."""
    bits = exact.view(torch.int32)
    bits = bits + torch.empty_like(bits).random_(_DROPPED, generator=generator)
    return (bits & -_DROPPED).view(torch.float32).bfloat16()


@torch.no_grad()
def merged(model: Any, seed: int) -> Any:
    """GRPO moves a weight by less than the gap between two bfloat16 values.

    Rounding to the nearest, as peft does, would give most weights back unchanged. Saving in 32 bits
    would not help, since a server rounds them as it loads.
    """
    generator = torch.Generator(model.device).manual_seed(seed)
    for layer in model.modules():
        if isinstance(layer, peft.tuners.lora.Linear):
            weight = layer.weight
            exact = weight.float() + layer.get_delta_weight(model.active_adapter)
            weight.copy_(_rounded(exact, generator) if weight.dtype == torch.bfloat16 else exact)
    return model.unload()
