"""Bounds the time that Lean spends on any one command of the user's file."""

import asyncio
import contextlib
import math
import time
from collections.abc import Coroutine
from typing import TypeVar

from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.lean.supervisor import RequestFailed
from proofgrove.engine.lean.worker import Worker

T = TypeVar("T")

_POLL_SECONDS = 0.25


class SlowCommand(ProofgroveError):
    pass


async def watched(
    worker: Worker, work: Coroutine[None, None, T], seconds: float, deadline: float = math.inf
) -> T:
    """A command that takes over `seconds` ends the process. At `deadline` only the wait ends."""
    task, start = asyncio.create_task(work), time.monotonic()
    try:
        while not (await asyncio.wait([task], timeout=_POLL_SECONDS))[0]:
            oldest = None
            with contextlib.suppress(RequestFailed):
                oldest = await worker.oldest_command()
            if oldest is None or task.done():
                continue
            (line, age), name = oldest, worker.setup.path.name
            cause = f"Lean has not finished the command at line {line} of {name}"
            if min(age, time.monotonic() - start) > seconds:
                task.cancel()
                await worker.release()
                cure = "Mend that command, or raise --timeout."
                raise SlowCommand(f"{cause} after {seconds:g} s.", cure)
            if time.monotonic() > deadline:
                raise ProofgroveError(f"{cause} in time.", "Mend it, or raise --total-time.")
        return task.result()
    finally:
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)
