"""The `extract` stage: theorems, proofs and states, split by file into training and held-out."""

import math
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.problems.sets import Unit, draw, label_of, theorems_of
from proofgrove.engine.runtime.journal import Journal
from proofgrove.engine.source.survey import lean_files
from proofgrove.training.context import TrainingContext
from proofgrove.training.examples import Example, key_of
from proofgrove.training.folder import Figures, Plan, store_lines
from proofgrove.training.leandojo import leandojo_proofs
from proofgrove.training.screening import Screen, fingerprint, nameless_fingerprint, statements_in
from proofgrove.training.tasks import ExtractTask, UnitResult
from proofgrove.training.traces import traced_proofs

_FAILURES_BORNE = 3
"""If this many files fail before any is read, the fault is not theirs."""


def split(units: Sequence[Unit], share: float) -> tuple[list[Unit], list[Unit]]:
    """Training and held-out files. The latter lose the theorems that a training file states too."""
    stocked = (unit for unit in units if unit.problems)
    ranked = sorted(stocked, key=lambda unit: fingerprint(label_of(Path(key_of(unit)))))
    count = min(math.ceil(share * len(ranked)), len(ranked) - 1)
    train = [*ranked[count:], *(unit for unit in units if not unit.problems)]
    known = {s for unit in train for s in statements_in(unit.text, nameless_fingerprint).values()}
    held_out = []
    for unit in ranked[:count]:
        statements = statements_in(unit.text, nameless_fingerprint)
        held_out.append(unit.only(p for p in unit.problems if statements[p.start] not in known))
    return train, held_out


def _chosen(train: list[Unit], held_out: list[Unit], plan: Plan) -> tuple[list[Unit], list[Unit]]:
    """The recipe's sample of each. A file of the user's that has a sorry is always read."""
    recipe = plan.recipe.extract
    per_file = recipe.per_file or sys.maxsize
    tested = math.ceil(recipe.held_out * recipe.theorems)
    drawn = draw(train, recipe.theorems - tested or sys.maxsize, per_file, plan.seed)
    others = {key_of(unit) for unit in train if plan.sources and "sorry" in unit.text}
    others -= set(map(key_of, drawn))
    return (
        [*drawn, *(unit.only(()) for unit in train if key_of(unit) in others)],
        draw(held_out, tested or sys.maxsize, -(-per_file // 3), plan.seed),
    )


async def _read(run: TrainingContext, units: Sequence[Unit]) -> list[Example]:
    journal = Journal(run.folder.root / "extract" / "journal.jsonl", UnitResult)
    done, seconds = {r.unit for r in journal.records}, run.folder.recipe.extract.check_seconds
    tasks = [ExtractTask(unit, seconds) for unit in units if key_of(unit) not in done]
    failures = 0
    async for found in run.each("Reading files", tasks):
        if not found.trouble:
            journal.add([found])
            continue
        failures += 1
        cause, _, cure = found.trouble.rpartition("\n")
        if not journal.records and failures == min(_FAILURES_BORNE, len(tasks)):
            raise ProofgroveError(cause, cure)
        run.host.notice(f"Left out {found.unit}: {cause}")
    wanted = {key_of(unit) for unit in units}
    records = sorted((r for r in journal.records if r.unit in wanted), key=lambda r: r.unit)
    return [example for record in records for example in record.examples]


def _foreign(plan: Plan) -> Iterator[tuple[str, Example]]:
    yield from traced_proofs() if plan.traces else ()
    for path in plan.leandojo:
        yield from leandojo_proofs(Path(path))


async def extract(run: TrainingContext) -> Figures:
    plan, place = run.folder.plan, run.folder.root / "extract"
    roots = [Path(source) for source in plan.sources]
    roots = roots or [
        (await run.dispatcher.local.workspace.toolchain(Path())).prefix / "src" / "lean"
    ]
    screen = Screen(map(Path, plan.exclude))
    run.host.status("Listing theorems")
    foreign = [(file, e) for file, e in _foreign(plan) if not screen.stops(e.above)]
    units = [
        unit
        for unit in map(theorems_of, lean_files(roots))
        if unit.problems or "sorry" in unit.text
    ]
    clean = [unit for unit in units if not screen.stops(unit.text)]
    if len(clean) < len(units):
        run.host.notice(
            f"Files left out as they hold a benchmark's test statement: {len(units) - len(clean)}."
        )
    train_units, apart = split(clean, plan.recipe.extract.held_out)
    train_units, test_units = _chosen(train_units, apart, plan)
    examples = await _read(run, [*train_units, *test_units])
    held = {key_of(unit) for unit in apart}
    trainable = [example for example in examples if example.unit not in held]
    trainable += [e for file, e in foreign if not any(key.endswith(file) for key in held)]
    goals = {nameless_fingerprint(example.goal) for example in trainable}
    train = {(e.goal, e.proof): e for e in trainable if e.proof}.values()
    test = {
        e.goal: e
        for e in examples
        if e.unit in held and e.proof and nameless_fingerprint(e.goal) not in goals
    }.values()
    if not (train and test):
        raise ProofgroveError(
            f"The sources give {len(train)} proofs to train on and {len(test)} to hold out.",
            "Name at least two files with different theorems that Lean accepts.",
        )
    unproved = [example for example in trainable if not example.proof]
    store_lines(place / "units.jsonl", (unit.only(()) for unit in (*train_units, *test_units)))
    for name, chosen in (("train", train), ("test", test), ("open", unproved)):
        store_lines(place / f"{name}.jsonl", chosen)
    return {
        "files": len(train_units) + len(test_units),
        "proofs": len(train),
        "tactics": sum(len(example.tactics) for example in train),
        "held_out": len(test),
        "sorries": len(unproved),
    }
