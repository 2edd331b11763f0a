"""What ten times the work costs, Python's share of a search, and memory over a long run.

Usage: python -m benchmarks.scaling
"""

import asyncio
import contextlib
import subprocess
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks.peers import private_megabytes
from proofgrove.engine.host import Unattended
from proofgrove.engine.lean.results import Limits
from proofgrove.engine.search.move import Move
from proofgrove.engine.session.document import Document
from proofgrove.engine.session.workspace import Workspace
from proofgrove.engine.settings import Settings
from proofgrove.engine.source.text import Source
from tests.support import COMMAND, HARD

SETTINGS = Settings(remember=False, model="none", timeout=20)


def theorems(count: int, proof: str, name: str) -> str:
    claim = "theorem {name}{n} (a : Nat) : a < a + {n} + 1 := by\n  {proof}\n\n"
    return "".join(claim.format(name=name, n=n, proof=proof) for n in range(count))


def cost_of_fill(path: Path, text: str) -> tuple[float, float]:
    """Seconds, and the peak of megabytes."""
    path.write_text(text)
    start, peak = time.perf_counter(), 0.0
    command = [*COMMAND, "fill", path, "--json", "--no-remember", "--model", "none"]
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak = max(peak, private_megabytes(process))
            time.sleep(0.05)
    assert process.returncode == 0
    return time.perf_counter() - start, peak


async def opened(path: Path) -> Document:
    return await Workspace(SETTINGS, Unattended()).open(path, Source(HARD))


async def cost_of_nodes(path: Path, count: int) -> tuple[float, float]:
    async with await opened(path) as document:
        [hole] = await document.holes()
        expander = document.search(hole).expander
        start = time.perf_counter()
        for first in range(0, count, 50):
            moves = [Move(f"have : {n} = {n} := rfl", "") for n in range(first, first + 50)]
            await expander.attempt(expander.forest.nodes[first // 50 % 10], moves)
        assert len(expander.forest.nodes) > count
        return time.perf_counter() - start, private_megabytes(psutil.Process())


async def python_share(path: Path) -> float:
    def lean_seconds() -> float:
        return sum(sum(p.cpu_times()[:2]) for p in psutil.Process().children(recursive=True))

    async with await opened(path) as document:
        [hole] = await document.holes()
        ours, leans = time.process_time(), lean_seconds()
        await document.search(hole).run()
        ours, leans = time.process_time() - ours, lean_seconds() - leans
    return ours / (ours + leans)


async def growth(path: Path) -> tuple[float, float]:
    """Megabytes after 1,000 distinct candidates, and after 100,000."""
    shapes = (
        "have : {} ≤ a + {} := by omega",
        "simp [show {} = {} from rfl]",
        "exact h{}{}",
        "intro x{}{}",
    )
    levels = []
    async with await opened(path) as document:
        [hole] = await document.holes()
        for first in range(0, 25_000, 25):
            batch = [shape.format(n, n) for n in range(first, first + 25) for shape in shapes]
            async for _ in document.worker.run(hole.state, batch, Limits(10)):
                pass
            if first in (225, 24_975):
                levels.append(private_megabytes(psutil.Process()))
        assert document.worker.starts == 1
    return levels[0], levels[1]


def show(name: str, small: tuple[float, float], large: tuple[float, float]) -> None:
    print(f"{name}: {large[0] / small[0]:.1f} × the time, {large[1] / small[1]:.1f} × the memory")


def main(path: Path) -> None:
    first, last = asyncio.run(growth(path))
    print(f"100,000 candidates: {last:.0f} MB, {last / first:.2f} × the level after 1,000")
    print(f"Python's share of a search's CPU: {asyncio.run(python_share(path)):.1%}")
    holes = (theorems(count, "sorry", "t") for count in (50, 500))
    show("50 to 500 holes", *(cost_of_fill(path, text) for text in holes))
    lines = (theorems(count, "omega", "t") + theorems(1, "sorry", "u") for count in (1000, 10_000))
    show("3,000 to 30,000 lines", *(cost_of_fill(path, text) for text in lines))
    show("2,000 to 20,000 nodes", *(asyncio.run(cost_of_nodes(path, n)) for n in (2000, 20_000)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch, "Scaling.lean"))
