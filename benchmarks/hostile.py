"""How far a misbehaving tactic, given as a hint, pushes a search past its time and memory limits.

Usage: python -m benchmarks.hostile
"""

import asyncio
import contextlib
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks.peers import private_megabytes
from proofgrove.engine.host import Unattended
from proofgrove.engine.session.workspace import Workspace
from proofgrove.engine.settings import Settings
from proofgrove.engine.source.text import Source
from tests.hostile import HOSTILE, MACROS
from tests.support import HARD

SETTINGS = Settings(remember=False, model="none", memory=2)
TIMEOUTS = (1, 3, 10)


async def measure(path: Path, settings: Settings) -> str:
    peak = 0.0

    async def watch() -> None:
        nonlocal peak
        while True:
            with contextlib.suppress(psutil.Error):
                peak = max(peak, sum(map(private_megabytes, psutil.Process().children())))
            await asyncio.sleep(0.01)

    workspace = Workspace(settings, Unattended())
    async with await workspace.open(path, Source(MACROS + HARD)) as document:
        [hole] = await document.holes()
        watching, start = asyncio.create_task(watch()), time.perf_counter()
        outcome = await document.search(hole).run()
        late = time.perf_counter() - start - settings.timeout
        watching.cancel()
    return (
        f"{late:+.2f} s, {peak / 1024 / settings.memory:.2f} of the memory limit, "
        f"{outcome.checks} checks, {document.worker.starts - 1} restarts"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for kind, tactic in HOSTILE.items():
            for timeout in TIMEOUTS:
                settings = SETTINGS.but(hint=(tactic,), timeout=timeout)
                figures = asyncio.run(measure(Path(scratch, "Hostile.lean"), settings))
                print(f"{kind}, {timeout} s: {figures}")
