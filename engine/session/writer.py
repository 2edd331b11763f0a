"""Writes accepted fills to the user's file, whatever happened to it since it was read."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.lean.hole import Hole
from proofgrove.engine.lean.results import Fault
from proofgrove.engine.lean.watchdog import watched
from proofgrove.engine.proof import gate
from proofgrove.engine.proof.gate import Fill
from proofgrove.engine.runtime.tasks import task_group
from proofgrove.engine.session.document import Document
from proofgrove.engine.source.disk import read_source, replace_source
from proofgrove.engine.source.text import Edit, Source

ROUNDS = 3
PATIENCE = 60.0
"""The least time that one command may take in the check before a write, proofs and all."""


@dataclass
class Written:
    before: Source
    after: Source
    fills: dict[Fill, Fill] = field(default_factory=dict)
    """For each fill that was asked for and written, the fill as it stands in `after`."""
    refused: dict[Fill, str] = field(default_factory=dict)


def _command_of(hole: Hole) -> str:
    source, report = hole.source, hole.report
    return source.text[source.offset(report.command_start) : source.offset(report.command_stop)]


def find_again(hole: Hole, holes: Sequence[Hole]) -> Hole | None:
    """The hole of another version of the text that poses the same goals in the same declaration."""

    def before_token(some: Hole) -> str:
        return some.source.line(some.start.line)[: some.start.column]

    twins = [h for h in holes if (h.declaration, h.goals) == (hole.declaration, hole.goals)]
    return min(
        twins,
        key=lambda twin: (
            _command_of(twin) != _command_of(hole),
            before_token(twin) != before_token(hole),
            abs(twin.start.line - hole.start.line),
        ),
        default=None,
    )


async def refit(
    document: Document, fill: Fill, seconds: float, hole: Hole | None = None
) -> Fill | Fault:
    """The same proof for the same hole in the document's present text, through the gate again."""
    if (fill.hole.source, fill.hole.imports_version) == (document.source, document.imports_version):
        return fill
    hole = hole or find_again(fill.hole, await document.holes())
    if hole is None:
        return Fault("goals", "the file or an import has changed, and this hole is gone")
    verdict = await gate.judge(
        document.worker, hole, fill.script, seconds, skeleton=fill.is_skeleton
    )
    if isinstance(verdict, Fill) and not set(verdict.depends_on) <= set(fill.depends_on):
        return Fault("sorry", f"the proof now rests on unproved {', '.join(verdict.depends_on)}")
    return verdict


async def _confirmed(
    document: Document, check: gate.WholeFileCheck, earlier: Sequence[Edit], fill: Fill
) -> Fill | Fault:
    """The term `rfl` changes what `dsimp` does further down, where `by rfl` does not."""
    objection = await check.objection([*earlier, fill.edit])
    if objection and fill.edit.text.strip() == "rfl" and fill.hole.report.mode == "term":
        seconds = document.settings.check_seconds
        block = await gate.judge(document.worker, fill.hole, fill.script, seconds, as_term=False)
        if isinstance(block, Fill) and not await check.objection([*earlier, block.edit]):
            return block
    return objection or fill


async def _apply(
    document: Document, original: Source, fills: Sequence[Fill], check: gate.WholeFileCheck | None
) -> Written:
    """With `check`, plain `lean` is asked after each fill."""
    written = Written(original, original)
    for fill in fills:
        document.source = written.after
        fitted = await refit(document, fill, document.settings.check_seconds)
        if check and isinstance(fitted, Fill):
            earlier = [done.edit for done in written.fills.values()]
            fitted = await _confirmed(document, check, earlier, fitted)
        if isinstance(fitted, Fault):
            written.refused[fill] = f"not written: {fitted.message}"
        else:
            written.fills[fill], written.after = fitted, fitted.filled
    document.source = written.after
    return written


async def confirm_fills(document: Document, original: Source, fills: Sequence[Fill]) -> Written:
    """What `original` becomes with those of the fills that plain `lean` accepts in it."""
    written = await _apply(document, original, fills, None)
    check = gate.WholeFileCheck(document.worker.setup, original)
    if written.fills and await check.objection([fill.edit for fill in written.fills.values()]):
        return await _apply(document, original, fills, check)
    return written


def keeps_changing(path: Path) -> ProofgroveError:
    return ProofgroveError(
        f"{path} keeps changing, so nothing was written.", "Try again when it is saved."
    )


async def _name_a_hang(document: Document, source: Source) -> None:
    """Plain `lean` does not say where it is, so when it takes long the worker reads along."""
    seconds = max(document.settings.command_seconds, PATIENCE)
    await asyncio.sleep(seconds / 2)
    await watched(document.worker, document.errors(source), seconds)


async def write_fills(document: Document, fills: Sequence[Fill]) -> Written:
    """Each fill may belong to the text that the fills before it gave, or to any other version."""
    for _ in range(ROUNDS):
        await document.refresh_imports()
        original = read_source(document.path)
        async with task_group() as group:
            watch = group.create_task(_name_a_hang(document, original))
            written = await confirm_fills(document, original, fills)
            watch.cancel()
        if not written.fills:
            return written
        is_current = not await document.worker.is_stale()
        if is_current and replace_source(document.path, written.before, written.after):
            return written
    raise keeps_changing(document.path)
