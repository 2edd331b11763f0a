"""Keeps all the workers of this process, together, within the memory limit."""

import asyncio
import ctypes
import functools
import sys
from typing import Protocol

import psutil

from proofgrove.engine.runtime.tasks import move_on_after

_FASTEST_GROWTH = 16 << 30
"""Bytes a second. The nearer the limit is, the more often a busy worker's memory is read."""
_LONGEST_PAUSE = 0.5


class Consumer(Protocol):
    memory_limit: int
    last_used: float
    busy: asyncio.Event

    def memory(self) -> int: ...

    def end(self, reason: str) -> None: ...

    def evict(self, used: int) -> None: ...


_used: dict[Consumer, int] = {}
"""The running workers, oldest first, each with its last reading."""


async def watch(worker: Consumer) -> None:
    """Counts the worker in until it is cancelled."""
    try:
        while True:
            _used[worker] = worker.memory()
            room = min(worker.memory_limit - _used[worker], _common_limit() - sum(_used.values()))
            if room < 0:
                _make_room()
            await asyncio.sleep(min(max(room / _FASTEST_GROWTH, 0.005), _LONGEST_PAUSE))
            async with move_on_after(_LONGEST_PAUSE):
                await worker.busy.wait()
    finally:
        _used.pop(worker, None)


def has_room(wanted: int, own_limit: int) -> bool:
    """Whether `wanted` bytes fit beside the busy workers. Idle ones would give way."""
    taken = sum(used for worker, used in _used.items() if worker.busy.is_set())
    return taken + wanted <= max(own_limit, _common_limit())


def _common_limit() -> int:
    """Files may have limits of their own. Each bounds its worker, and the highest bounds all."""
    return max((worker.memory_limit for worker in _used), default=0)


def _make_room() -> None:
    _used.update({worker: worker.memory() for worker in _used})
    for worker in [worker for worker, used in _used.items() if used > worker.memory_limit]:
        del _used[worker]
        limit = worker.memory_limit / 2**30
        worker.end(f"it passed the limit of {limit:.3g} GB, which --memory raises")
    idle = sorted((w for w in _used if not w.busy.is_set()), key=lambda worker: worker.last_used)
    # The oldest busy worker is never evicted, so some work always goes on.
    for worker in idle + [w for w in reversed(_used) if w.busy.is_set()]:
        if _used[worker] and sum(_used.values()) > _common_limit():
            worker.evict(_used.pop(worker))


class _ResourceUsage(ctypes.Structure):
    """Darwin's `rusage_info_v0`."""

    _fields_ = (
        ("before", ctypes.c_uint64 * 9),
        ("physical_footprint", ctypes.c_uint64),
        ("after", ctypes.c_uint64 * 2),
    )


@functools.cache
def _system_library() -> ctypes.CDLL:
    return ctypes.CDLL(None)


def private_bytes(process: psutil.Process) -> int:
    """Leaves out mapped files, such as imports, which workers share and the system can drop."""
    if sys.platform == "darwin":
        # There `rss` counts mapped files, and psutil's `uss` is refused to all but root.
        usage = _ResourceUsage()
        _system_library().proc_pid_rusage(process.pid, 0, ctypes.byref(usage))
        return int(usage.physical_footprint)
    info = process.memory_info()
    return int(info.rss - getattr(info, "shared", 0))
