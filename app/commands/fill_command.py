"""`proofgrove fill`."""

import math
from argparse import Namespace
from collections import Counter
from pathlib import Path

from proofgrove.app.terminal import Terminal, run_until_signal
from proofgrove.engine import events
from proofgrove.engine.edit.disk import lean_files
from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.filler import (
    Entry,
    FileReport,
    Filler,
    Observer,
    Request,
    files_to_fill,
    set_up_all,
)
from proofgrove.engine.prover import Prover
from proofgrove.engine.settings import Settings
from proofgrove.engine.text import counted
from proofgrove.engine.workspace import Workspace

_REDRAW_SECONDS = 0.1


class _Progress:
    def __init__(self, terminal: Terminal, request: Request) -> None:
        self.terminal = terminal
        self.request = request
        self._title = ""
        self._counts: Counter[type] = Counter()
        self._drawn = 0.0

    def heard(self, event: events.AnyEvent) -> None:
        if isinstance(event, events.SearchStarted):
            self._title = f"{Path(event.file).name}:{event.line} {event.declaration}"
            self._counts, self._drawn = Counter(), -math.inf
        elif isinstance(event, events.Notice):
            self.terminal.notice(event.text)
        self._counts[type(event)] += 1
        if event.time > self._drawn + _REDRAW_SECONDS:
            self._drawn = event.time
            nodes = counted(self._counts[events.NodeAdded], "node")
            checks = counted(self._counts[events.Checked], "check")
            self.terminal.status(f"{self._title} · {event.time:.0f} s · {nodes} · {checks}")


class _JsonProgress(_Progress):
    """A write can be refused, so with --write a file's records wait until it is written."""

    def hole_ended(self, path: Path, entry: Entry) -> None:
        if self.request.write:
            self.terminal.notice(f"{path}:{entry.line}: {entry.outcome.status}")
        else:
            self._record(path, entry)

    def file_ended(self, report: FileReport) -> None:
        for entry in report.entries if self.request.write else ():
            self._record(report.path, entry)

    def _record(self, path: Path, entry: Entry) -> None:
        outcome = entry.outcome
        self.terminal.record(
            file=str(path),
            hole=outcome.hole.number,
            line=entry.line,
            declaration=outcome.hole.declaration,
            status=outcome.status,
            proof=outcome.proof,
            depends_on=outcome.depends_on,
            seconds=round(outcome.seconds, 3),
            reason=outcome.reason or None,
            skeleton=outcome.skeleton.script if outcome.skeleton else None,
            written=entry.written,
        )


class _ReadableProgress(_Progress):
    def __init__(self, terminal: Terminal, request: Request) -> None:
        super().__init__(terminal, request)
        self._entries: list[Entry] = []

    def hole_ended(self, path: Path, entry: Entry) -> None:
        from proofgrove.app.rendering import badge, explanation, indented, plain

        outcome = entry.outcome
        where = plain(f"  {path}:{entry.line}  {outcome.seconds:.1f} s", "dim")
        self.terminal.show(badge(outcome.status) + plain(f"  {outcome.hole.declaration}") + where)
        if text := explanation(outcome):
            self.terminal.show(indented(text))
        if outcome.proof and outcome.depends_on and not self.request.conditional:
            self.terminal.show(indented(outcome.proof, "yellow"))
        if outcome.skeleton and not self.request.skeleton:
            self.terminal.show(indented("The best partial proof, which --skeleton puts in:", "dim"))
            self.terminal.show(indented(outcome.skeleton.script, "dim"))

    def file_ended(self, report: FileReport) -> None:
        from proofgrove.app.rendering import diff

        self._entries += report.entries
        for entry in report.entries:
            if entry.outcome.reason.startswith("not written"):
                self.hole_ended(report.path, entry)
        if report.after != report.before:
            self.terminal.show(diff(str(report.path), report.before, report.after))

    def summarise(self) -> None:
        from proofgrove.app.rendering import plain

        counts = Counter(entry.outcome.status for entry in self._entries)
        tally = ", ".join(f"{count} {status}" for status, count in counts.items())
        lines = [f"{counted(counts.total(), 'sorry')}: {tally}." if counts else "No sorry found."]
        if written := sum(entry.written for entry in self._entries):
            lines.append(f"Wrote {counted(written, 'edit')}.")
        elif counts["proved"]:
            lines.append("Nothing was written." + " Pass --write." * (not self.request.write))
        if counts["conditional"] and not self.request.conditional:
            lines.append("Conditional proofs are written only with --conditional.")
        self.terminal.show(plain(" ".join(lines), "bold"))


async def _fill(
    workspace: Workspace, paths: list[Path], request: Request, observer: Observer, ray: str | None
) -> list[FileReport]:
    async with Prover(workspace.settings) as prover:
        paths = files_to_fill(paths, request)
        if not ray:
            return await Filler(workspace, prover, request, observer).fill_files(paths)
    from proofgrove.engine.cluster.crew import hire
    from proofgrove.engine.cluster.filling import fill_on

    async with hire(workspace, ray) as crew:
        return await fill_on(crew, await set_up_all(workspace, paths), request, observer)


def run(arguments: Namespace, settings: Settings) -> int:
    request = Request(
        hole=arguments.hole,
        line=arguments.line,
        declaration=arguments.decl,
        write=arguments.write,
        conditional=arguments.conditional,
        skeleton=arguments.skeleton,
        total_seconds=arguments.total_time or math.inf,
    )
    with Terminal() as terminal:
        progress: _JsonProgress | _ReadableProgress
        progress = (_JsonProgress if arguments.json else _ReadableProgress)(terminal, request)
        workspace = Workspace(settings, terminal, arguments.configuration.settings_for)
        paths = lean_files(arguments.paths)
        reports = run_until_signal(_fill(workspace, paths, request, progress, arguments.ray))
        for message in (unread := [message for report in reports for message in report.unread]):
            terminal.notice(message)
        if request.is_selective and not any(report.entries for report in reports):
            raise ProofgroveError(
                "No sorry matches --hole, --line and --decl as given.",
                "`proofgrove holes FILE` lists the sorries of a file.",
            )
        if isinstance(progress, _ReadableProgress):
            progress.summarise()
    statuses = {entry.outcome.status for report in reports for entry in report.entries}
    return 0 if statuses <= {"proved", "skipped"} and not unread else 1
