"""How the sequences of one step are shared among the trainer's processes."""

import math
from dataclasses import dataclass

from proofgrove.training.recipe import Fitting, Reinforcement

_MOST_SAMPLED = 16
"""By one process at once, unless whole groups need more. Each sample holds a cache."""


@dataclass(frozen=True)
class Share:
    """What one process does in a step."""

    micro_batch: int
    passes: int
    passes_per_draw: int = 1
    """In GRPO, the passes whose samples are generated together. It divides `passes`."""
    group: int = 1

    @property
    def sequences(self) -> int:
        return self.micro_batch * self.passes

    @property
    def sampled(self) -> int:
        return self.micro_batch * self.passes_per_draw


def supervised_share(fitting: Fitting, processes: int) -> Share:
    micro_batch = min(fitting.micro_batch, max(fitting.batch // processes, 1))
    return Share(micro_batch, max(round(fitting.batch / (micro_batch * processes)), 1))


def reinforced_share(recipe: Reinforcement, processes: int) -> Share:
    """The step nearest to `batch` in which every process has as much, and every group is whole."""
    micro_batch = min(recipe.micro_batch, max(recipe.batch // processes, 1))
    per_pass, group = micro_batch * processes, recipe.group
    if per_pass < group and math.lcm(group, per_pass) > _MOST_SAMPLED * processes:
        # With groups of 32 on 7 GPUs, each would have to hold 32 caches.
        group = round(group / per_pass) * per_pass
    fewest = math.lcm(group, per_pass) // per_pass
    draws = max(round(recipe.batch / (fewest * per_pass)), 1)
    most = max(_MOST_SAMPLED // (fewest * micro_batch), 1)
    together = max(n for n in range(1, most + 1) if draws % n == 0)
    return Share(micro_batch, fewest * draws, fewest * together, group)
