"""The worker's candidates a second, beside a bare loop inside Lean and the community REPL.

Usage: python -m benchmarks.worker_speed [FILE] [--rounds N] [--repl PROGRAM]

The last sorry of FILE is used. It must stand in tactic mode, with Lean's tactic API imported.
"""

import argparse
import asyncio
import contextlib
import json
import os
import statistics
import time
from collections import defaultdict
from pathlib import Path

import psutil

from benchmarks.peers import Repl, private_megabytes, seconds_of
from proofgrove.app.terminal import Terminal
from proofgrove.engine.lean.hole import Hole
from proofgrove.engine.lean.plain import plain_errors
from proofgrove.engine.lean.results import Limits
from proofgrove.engine.session.document import Document
from proofgrove.engine.session.workspace import Workspace
from proofgrove.engine.settings import Settings
from proofgrove.engine.source.disk import read_source
from proofgrove.engine.source.layout import hang, layouts

TACTICS = [
    *("rfl", "trivial", "assumption", "omega", "decide", "simp", "simp_all", "simp [*]"),
    *("constructor", "intro x", "contradiction", "ext", "congr", "exfalso", "simp +arith", "grind"),
]
_OPENING = "have first : ∀ a b : Nat, a + b - b = a := by omega\n"
_MIDDLES = ("have : 2 ^ 4 = 16 := by simp\n", "have : ∀ n : Nat, n < n + 2 := by omega\n")
PROOFS = [_OPENING + middle + ending for middle in _MIDDLES for ending in TACTICS]
"""32 samples, which share their first line and have one of two second lines."""
BARE_LOOP = """\
run_tac do
  let tactics ← TACTICS.mapM fun text => do
    Lean.ofExcept (Lean.Parser.runParserCategory (← Lean.getEnv) `tactic text)
  let saved ← Lean.Elab.Tactic.saveState
  let round : Lean.Elab.Tactic.TacticM Unit := tactics.forM fun tactic => do
    try Lean.Core.withCurrHeartbeats (Lean.Elab.Tactic.withoutRecover (Lean.Elab.Tactic.evalTactic tactic))
    catch _ => pure ()
    saved.restore
  let start ← Lean.Elab.withEnableInfoTree false do
    round
    let start ← IO.monoNanosNow
    for _ in [0:ROUNDS] do round
    pure start
  Lean.logError s!"nanoseconds {(← IO.monoNanosNow) - start}"
"""  # noqa: E501


async def bare_rate(document: Document, hole: Hole, rounds: int) -> float:
    loop = BARE_LOOP.replace("TACTICS", json.dumps(TACTICS)).replace("ROUNDS", str(rounds))
    [edit, *_] = layouts(hole.spot, loop.strip())
    errors = await plain_errors(document.worker.setup, hole.source.apply(edit).text)
    for error in errors:
        if error.message.startswith("nanoseconds"):
            return len(TACTICS) * rounds * 1e9 / int(error.message.split()[1])
    raise SystemExit(f"The bare loop does not run there: {errors[0].message}")


async def worker_rate(document: Document, hole: Hole, rounds: int) -> float:
    async def lane(count: int) -> None:
        for _ in range(count):
            async for _ in document.worker.run(hole.state, TACTICS, Limits(seconds=60)):
                pass

    await lane(1)
    start = time.perf_counter()
    await asyncio.gather(*(lane((rounds + start) // 4) for start in range(4)))
    return len(TACTICS) * rounds / (time.perf_counter() - start)


async def our_proof_rate(document: Document, hole: Hole, rounds: int) -> float:
    start = time.perf_counter()
    for _ in range(rounds):
        async for _ in document.worker.run(hole.state, PROOFS, Limits(seconds=60, nested=True)):
            pass
    return len(PROOFS) * rounds / (time.perf_counter() - start)


def repl_rates(program: Path, document: Document, hole: Hole, rounds: int) -> dict[str, float]:
    source = hole.source
    cut, token = source.offset(hole.report.command_start), source.offset(hole.start)
    statement = source.text[cut:token]
    with contextlib.closing(Repl(program, document.worker.setup)) as repl:
        above = repl.ask(cmd=source.text[:cut])["env"]
        state = repl.ask(cmd=f"{statement}sorry", env=above)["sorries"][-1]["proofState"]
        steps = seconds_of(lambda: [repl.ask(tactic=t, proofState=state) for t in TACTICS * rounds])
        memory = private_megabytes(repl.process)
        commands = [statement + hang(proof, hole.start.column) for proof in PROOFS]
        proofs = seconds_of(lambda: [repl.ask(cmd=text, env=above) for text in commands], 3)
    return {
        "tactics/s, REPL": len(TACTICS) * rounds / steps,
        "MB, REPL": memory,
        "proofs/s, REPL": len(PROOFS) / proofs,
    }


async def main(path: Path, rounds: int, repl: Path | None) -> None:
    cores = sorted(os.sched_getaffinity(0))
    figures: dict[str, list[float]] = defaultdict(list)
    for count in (1, 2) * 3:
        os.sched_setaffinity(0, cores[:count])
        workspace = Workspace(Settings(threads=count), Terminal())
        async with await workspace.open(path, read_source(path)) as document:
            *_, hole = await document.holes()
            found = {f"tactics/s, worker on {count}": await worker_rate(document, hole, rounds)}
            if count == 1:
                found["tactics/s, bare loop"] = await bare_rate(document, hole, rounds)
            else:
                found["MB, worker"] = sum(map(private_megabytes, psutil.Process().children()))
                found["MB, worker and Python"] = private_megabytes(psutil.Process())
                found["proofs/s, worker"] = await our_proof_rate(document, hole, 3)
                found |= repl_rates(repl, document, hole, rounds) if repl else {}
        for name, value in found.items():
            figures[name].append(value)
    for name, values in sorted(figures.items()):
        print(f"{name:<26}{statistics.median(values):8.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, nargs="?", default=Path(__file__).with_name("Goal.lean"))
    parser.add_argument("--rounds", type=int, default=30)
    parser.add_argument("--repl", type=Path, help="the community REPL's executable")
    arguments = parser.parse_args()
    asyncio.run(main(arguments.file, arguments.rounds, arguments.repl))
