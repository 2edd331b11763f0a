"""Runs a trainer in one process, or in one for each GPU, which find each other through a file.

The launchers of accelerate and PyTorch are not used, as they listen on every network interface.
"""

import asyncio
import os
import sys
import tempfile
from collections.abc import Mapping, Sequence
from datetime import timedelta
from pathlib import Path

from proofgrove.engine.runtime import programs

_RENDEZVOUS = "TRAINER_RENDEZVOUS"
_LOOPBACK = "lo0" if sys.platform == "darwin" else "lo"
_PATIENCE = timedelta(days=1)
"""One process may spend hours on tokenising or in Lean while the others wait."""


def _membership(rank: int, count: int, file: Path) -> dict[str, str]:
    return {
        _RENDEZVOUS: file.as_uri(),
        **dict.fromkeys(("RANK", "LOCAL_RANK"), str(rank)),
        **dict.fromkeys(("WORLD_SIZE", "LOCAL_WORLD_SIZE"), str(count)),
        **dict.fromkeys(("NCCL_SOCKET_IFNAME", "GLOO_SOCKET_IFNAME"), _LOOPBACK),
        "OMP_NUM_THREADS": "1",
    }


async def run_together(
    command: Sequence[str | Path], count: int, environment: Mapping[str, str]
) -> int:
    """The status of the first process that fails, or 0. The rest would wait for it, so they end."""
    started = []
    with tempfile.TemporaryDirectory() as place:
        try:
            for rank in range(count):
                own = _membership(rank, count, Path(place, "rendezvous")) if count > 1 else {}
                process = await programs.start(
                    command,
                    stdin=asyncio.subprocess.DEVNULL,
                    stdout=sys.stderr,
                    env={**environment, **own},
                )
                started.append(process)
            for ended in asyncio.as_completed([process.wait() for process in started]):
                if status := await ended:
                    return status
            return 0
        finally:
            for process in started:
                programs.kill(process)
            await asyncio.gather(*(process.wait() for process in started))


def count_processes() -> int:
    """Inside a process of `run_together`, how many there are."""
    return int(os.environ["WORLD_SIZE"]) if _RENDEZVOUS in os.environ else 1


def join_others() -> None:
    """To be called before accelerate is first used, which then keeps to this group."""
    import accelerate
    import torch

    if count_processes() > 1:
        if not accelerate.utils.check_cuda_p2p_ib_support():
            os.environ.update(NCCL_P2P_DISABLE="1", NCCL_IB_DISABLE="1")
        torch.distributed.init_process_group(
            "cuda:nccl,cpu:gloo" if torch.cuda.is_available() else "gloo",
            init_method=os.environ[_RENDEZVOUS],
            rank=int(os.environ["RANK"]),
            world_size=count_processes(),
            timeout=_PATIENCE,
        )
