"""The time to a checked proof of an easy sorry at the end of a file, as a share of plain `lean`'s.

Usage: python -m benchmarks.first_proof FILE... [--repl PROGRAM] [--server]

The peers are handed the proof, so they pay for no search. --server needs leanclient.
"""

import argparse
import asyncio
import contextlib
import statistics
import time
from functools import partial
from pathlib import Path

from benchmarks.peers import Repl, copy_of, lean_server, run_lean, seconds_of
from benchmarks.tui_speed import TuiProcess
from proofgrove.engine.host import Unattended
from proofgrove.engine.session.workspace import Workspace
from proofgrove.engine.settings import Settings
from proofgrove.engine.source.text import Source
from tests.support import proofgrove

SETTINGS = Settings(remember=False, model="none")
FLOOR = "-Ddebug.proofAsSorry=true"
BATCH = ("rfl", "trivial", "simp", "simp_all", "decide", "omega")


def easy(number: int, proof: str = "sorry") -> str:
    """`simp` proves it. Much of the toolchain's own source cannot use `omega`."""
    claim = f"(a : Nat) (p : Nat → Prop) : p (a + {number}) ∧ True ↔ p (a + {number}) ∨ False"
    return f"\ntheorem easy_{number} {claim} := by\n  {proof}\n"


def fill(path: Path) -> None:
    ran = proofgrove("fill", path, "--json", "--no-remember", "--model", "none")
    assert ran.statuses[-1:] == ["proved"], ran


def fill_in_interface(path: Path) -> float:
    start, tui = time.perf_counter(), TuiProcess(path)
    tui.until("Enter searches")
    tui.until("proved", b"\r")
    seconds = time.perf_counter() - start
    tui.process.kill()
    tui.process.wait()
    return seconds


async def fill_after_edits(path: Path, above: str) -> float:
    times = []
    async with await Workspace(SETTINGS, Unattended()).open(path, Source(above)) as document:
        for number in range(6):
            document.source, start = Source(above + easy(number)), time.perf_counter()
            outcome = await document.search((await document.holes())[-1]).run()
            assert outcome.status == "proved"
            times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


def compare(original: Path, repl: Path | None, with_server: bool) -> None:
    above = original.read_text("utf-8")
    with copy_of(original, above + easy(0)) as path:
        setup = asyncio.run(Workspace(SETTINGS, Unattended()).set_up(path))
        proofgrove("doctor")
        first = seconds_of(partial(fill, path))
        plain = seconds_of(partial(run_lean, setup, above + easy(0, "simp")), 3)
        batch = above + "".join(easy(number, proof) for number, proof in enumerate(BATCH))
        times = {
            "proofgrove fill, first time": first,
            "proofgrove fill": seconds_of(partial(fill, path), 3),
            "proofgrove holes": seconds_of(partial(proofgrove, "holes", path, "--json"), 3),
            "proofgrove's interface": fill_in_interface(path),
            "proofgrove, after an edit": asyncio.run(fill_after_edits(path, above)),
            "lean without the proofs": seconds_of(partial(run_lean, setup, above, FLOOR), 3),
            "VERITAS's batch": seconds_of(partial(run_lean, setup, batch)),
        }
        if repl:
            with contextlib.closing(Repl(repl, setup)) as peer:
                times["REPL"] = seconds_of(partial(peer.ask, cmd=above + easy(0, "simp")))
        if with_server:
            path.write_text(above + easy(0, "simp"), "utf-8")
            start = time.perf_counter()
            with lean_server(path) as check:
                check(above + easy(0, "simp"))
                times["Lean's server"] = time.perf_counter() - start
                texts = (above + easy(number, "simp") for number in range(1, 4))
                times["Lean's server, after an edit"] = seconds_of(lambda: check(next(texts)), 3)
    print(f"{original.name}, {len(above.splitlines())} lines: plain lean {plain:.2f} s")
    for name, seconds in times.items():
        print(f"  {name:<30}{seconds / plain:6.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--repl", type=Path)
    parser.add_argument("--server", action="store_true")
    arguments = parser.parse_args()
    print(f"--help: {seconds_of(partial(proofgrove, '--help'), 5):.3f} s")
    for file in arguments.files:
        compare(file.resolve(), arguments.repl, arguments.server)
