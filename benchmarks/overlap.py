"""How busy generation and checking are, with a scripted model of fixed latency.

Usage: python -m benchmarks.overlap
"""

import asyncio
import contextlib
import itertools
from pathlib import Path

from proofgrove.app.terminal import Terminal
from proofgrove.engine import events
from proofgrove.engine.model.pool import main_choice
from proofgrove.engine.session.workspace import Workspace
from proofgrove.engine.settings import Settings
from proofgrove.engine.source.disk import read_source
from tests.scripted import ScriptedServer

GOAL = Path(__file__).with_name("Goal.lean")
SLOTS = 8
SECONDS = 10


async def measure(latency: float) -> None:
    numbers = itertools.count()

    def script(_: str) -> str:
        return f"  have : {next(numbers)} ≥ 0 := by omega\n  grind\n"

    server = ScriptedServer(script, name="deepseek-prover-v1.5", latency=latency, slots=SLOTS)
    async with server.running():
        settings = Settings(model_url=server.url, builtin=False, search="rmaxts", timeout=SECONDS)
        document = await Workspace(settings, Terminal()).open(GOAL, read_source(GOAL))
        async with document, contextlib.aclosing(document.workspace) as workspace:
            [hole], heard = await document.holes(), []
            await workspace.models.get(main_choice(settings))
            outcome = await document.search(hole, heard.append).run()
    checking = sum(event.seconds for event in heard if isinstance(event, events.Checked))
    checking /= document.worker.threads * outcome.seconds
    generating = server.busy_seconds / (SLOTS * outcome.seconds)
    print(f"{latency:4.2f} s a reply: generation {generating:4.0%} busy, checking {checking:4.0%}")


if __name__ == "__main__":
    for seconds in (0.02, 0.2, 0.5):
        asyncio.run(measure(seconds))
