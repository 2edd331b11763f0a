"""Fills a project's files on a cluster. The nodes search and check, and this machine writes."""

import contextlib
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from proofgrove.engine import events
from proofgrove.engine.cluster.crew import Crew
from proofgrove.engine.cluster.site import Site
from proofgrove.engine.edit.disk import read_source, replace_source
from proofgrove.engine.edit.source import Source
from proofgrove.engine.filler import Entry, FileReport, Filler, Observer, Request
from proofgrove.engine.lean.project import FileSetup
from proofgrove.engine.outcome import Outcome
from proofgrove.engine.prover import Prover
from proofgrove.engine.writer import ROUNDS, confirm_fills, keeps_changing


class _Nobody:
    def heard(self, event: events.AnyEvent) -> None:
        pass

    def hole_ended(self, path: Path, entry: Entry) -> None:
        pass

    def file_ended(self, report: FileReport) -> None:
        pass


def _detached(outcome: Outcome) -> Outcome:
    """Without its state, which belongs to a worker on the node."""
    hole = replace(outcome.hole, state=None)
    fill, skeleton = (f and replace(f, hole=hole) for f in (outcome.fill, outcome.skeleton))
    return replace(outcome, hole=hole, fill=fill, skeleton=skeleton)


@dataclass(frozen=True)
class _Filling:
    path: Path
    source: Source
    setup: FileSetup
    request: Request
    deadline: float
    """By the wall clock, which machines share."""

    @property
    def file(self) -> str:
        return str(self.setup.path)

    async def run(self, site: Site) -> FileReport:
        request = replace(self.request, total_seconds=self.deadline - time.time())
        prover = Prover(site.workspace.settings, site.roster)
        setup = replace(self.setup, toolchain=await site.workspace.toolchain(self.setup.path))
        report = await Filler(site.workspace, prover, request, _Nobody()).fill_file(
            self.path,
            self.source,
            setup,
            lambda document, fills: confirm_fills(document, self.source, fills),
        )
        for entry in report.entries:
            entry.outcome = _detached(entry.outcome)
        return report


async def fill_on(
    crew: Crew, setups: Mapping[Path, FileSetup], request: Request, observer: Observer
) -> list[FileReport]:
    """A file that was saved in the meantime goes to its node again."""
    deadline = time.time() + request.total_seconds
    waiting, reports = dict(setups), []
    for _ in range(ROUNDS):
        errands = [_Filling(p, read_source(p), s, request, deadline) for p, s in waiting.items()]
        async with contextlib.aclosing(crew.run(errands, searching=True)) as results:
            async for report in results:
                is_edited = any(entry.written for entry in report.entries)
                if is_edited and not replace_source(report.path, report.before, report.after):
                    continue
                del waiting[report.path]
                reports.append(report)
                for entry in report.entries:
                    observer.hole_ended(report.path, entry)
                observer.file_ended(report)
        if not waiting:
            return reports
    raise keeps_changing(next(iter(waiting)))
