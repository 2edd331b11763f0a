"""The language server's answers during a search, and an easy fill beside plain `lean`.

Usage: python -m benchmarks.lsp_speed FILE

The first 1,000 lines of FILE are used, with a sorry after them. FILE is not changed.
"""

import asyncio
import statistics
import sys
import time
from pathlib import Path

from proofgrove.app.terminal import Terminal
from proofgrove.engine.lean.plain import plain_errors
from proofgrove.engine.session.workspace import Workspace
from proofgrove.engine.settings import Settings
from tests.lsp.client import Client
from tests.support import EASY, HARD


async def seconds_of(work) -> float:
    start = time.perf_counter()
    await work
    return time.perf_counter() - start


async def fill(client: Client, uri: str) -> None:
    await client.act(uri)
    for _ in range(100_000):
        if "sorry" not in client.texts[uri]:
            return
        await asyncio.sleep(0.002)
    raise SystemExit("The easy sorry was not filled.")


async def main(path: Path) -> None:
    lines = path.read_text().split("\n")
    cut = next(
        n for n in range(1000, len(lines)) if lines[n].startswith("theorem") and not lines[n - 1]
    )
    above = "\n".join(lines[:cut]) + "\n"
    setup = await Workspace(Settings(), Terminal()).set_up(path)
    plain = await seconds_of(plain_errors(setup, above + EASY))
    async with Client.running(remember=False) as client:
        uri = client.open(path, above + EASY)
        await asyncio.sleep(2 * plain + 2)
        fills = []
        for number in range(2, 7):
            fills.append(await seconds_of(fill(client, uri)))
            client.type(uri, above + EASY.replace("+ 1", f"+ {number}"))
        print(f"plain lean on {cut} lines: {plain:.2f} s")
        print(f"first fill: {fills[0] / plain:.3f} of that; later: {max(fills[1:]) / plain:.3f}")
        client.type(uri, above + HARD)
        await client.act(uri)
        await client.hears("$/progress", "hard")
        for name, ask in (("code actions", client.actions), ("hover", client.hover)):
            times = []
            for _ in range(100):
                await asyncio.sleep(0.05)
                times.append(await seconds_of(ask(uri)) * 1000)
            print(f"{name}: median {statistics.median(times):.1f} ms, worst {max(times):.1f} ms")


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]).resolve()))
