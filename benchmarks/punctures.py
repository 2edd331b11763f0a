"""Puts sorries at random places in real proofs, and sends the authors' text back through the gate.

Usage: python -m benchmarks.punctures SOURCES... [--count N] [--per-file N] [--seed N]

Places are picked by layout, mostly in long proofs. One that leaves Lean with an error was no whole
step, and is not counted. Plain `lean` then checks each file with all its fills. No file is changed.
"""

import argparse
import asyncio
import random
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from proofgrove.engine.host import Unattended
from proofgrove.engine.problems.sets import Problem, Unit, draw, theorems_of
from proofgrove.engine.proof.gate import WholeFileCheck
from proofgrove.engine.proof.user_tactic import try_tactic
from proofgrove.engine.session.document import Document
from proofgrove.engine.session.workspace import Workspace
from proofgrove.engine.settings import Settings
from proofgrove.engine.source.layout import indent_of
from proofgrove.engine.source.outline import blank_comments
from proofgrove.engine.source.survey import lean_files
from proofgrove.engine.source.text import Edit, Source

OPENINGS = {
    "whole proof": r"\A:=\s+(?:by\s+)?",
    "inner have": r"^[ ·]+have\b[^\n]*?:=\s+(?:by\s+)?",
    "single step": r"^ +(?:· +)*(?=[a-z])",
    "term": r"\bexact +",
}


def places(proof: str) -> Iterator[tuple[str, int, int]]:
    """Each runs on over its arms, and the lines that are indented further than its opening."""
    for kind, pattern in OPENINGS.items():
        for opening in re.finditer(pattern, proof, re.MULTILINE):
            line = proof[proof.rfind("\n", 0, opening.start()) + 1 :].replace("·", " ")
            margin = 0 if kind == "whole proof" else indent_of(line)
            end = re.compile(rf"\n {{0,{margin}}}[^\s|]|\n {{0,{max(margin - 1, 0)}}}\||\Z").search(
                proof, opening.end()
            )
            yield kind, opening.end(), len(proof[: end.start()].rstrip())


async def puncture(
    document: Document, problem: Problem, shift: int, rng: random.Random
) -> tuple[str, str, Edit | None] | None:
    """The kind of place, what came of it, and the edit to the text as it stood."""
    source, offset = document.source, problem.start + shift
    found = list(places(blank_comments(source.text)[offset : problem.stop + shift]))
    weights = Counter(kind for kind, *_ in found)
    found.sort(key=lambda place: rng.expovariate(1 / weights[place[0]]))
    for kind, start, stop in found:
        start, stop = start + offset, stop + offset
        document.source = source.apply(Edit(start, stop, "sorry"))
        place = document.source.place(start)
        end = document.source.place(problem.stop + shift + len("sorry") - (stop - start) - 1)
        if await document.worker.errors(document.source.text, source.place(offset), end):
            continue
        hole = await document.hole_at(start)
        if hole is None or hole.skip_reason:
            print(
                f"{problem.name} ({kind}) is no hole:\n{source.text[start:stop]}", file=sys.stderr
            )
            return kind, hole.skip_reason if hole else "NOT FOUND", None
        text = " " * place.column + source.text[start:stop]
        outcome = await try_tactic(document.worker, hole, text, 120)
        if outcome.depends_on:
            print(f"{problem.name} rests on {outcome.depends_on}", file=sys.stderr)
        if outcome.fill:
            return kind, outcome.status, Edit(start, stop, outcome.fill.edit.text)
        print(f"{problem.name} ({kind}): {outcome.reason[:300]}\n{text[:300]}", file=sys.stderr)
        return kind, f"rejected: {outcome.reason.splitlines()[0][:50]}", None
    return None


async def work_through(unit: Unit, rng: random.Random, tally: Counter[str]) -> None:
    original = source = Source(unit.text)
    edits: list[Edit] = []
    async with await Workspace(Settings(), Unattended()).open(Path(unit.path), source) as document:
        for problem in unit.problems:
            document.source = source
            found = await puncture(document, problem, sum(e.growth for e in edits), rng)
            if found:
                kind, verdict, edit = found
                tally.update([f"place: {kind}", verdict])
                if edit:
                    edits.append(edit)
                    source = source.apply(edit)
    objection = await WholeFileCheck(document.worker.setup, original).objection(edits)
    tally[f"FILE REJECTED: {unit.path}: {objection}" if objection else "files accepted"] += 1


async def main(paths: list[Path], count: int, per_file: int, seed: int) -> Counter[str]:
    tally: Counter[str] = Counter()
    rng = random.Random(seed)

    def favouring_long(unit: Unit) -> Unit:
        def share(problem: Problem) -> float:
            proof = unit.text[problem.start : problem.stop]
            return (0.3 + proof.count("\n")) / 20 + proof.count(" have ") / 2

        return unit.only(problem for problem in unit.problems if rng.random() < share(problem))

    units = map(favouring_long, map(theorems_of, lean_files(paths)))
    for unit in draw(units, count, per_file, seed):
        await work_through(unit, rng, tally)
    return tally


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", type=Path, nargs="+")
    parser.add_argument("--count", type=int, default=350)
    parser.add_argument("--per-file", type=int, default=25)
    parser.add_argument("--seed", type=int, default=0)
    for name, count in sorted(asyncio.run(main(**vars(parser.parse_args()))).items()):
        print(f"{count:5} {name}")
