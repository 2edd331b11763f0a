"""Shows a run of `proofgrove fill`, for people or as JSON."""

import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from proofgrove.app.terminal import Terminal
from proofgrove.engine import events
from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.proof.outcome import CONJECTURES_TITLE
from proofgrove.engine.runtime.display import counted
from proofgrove.engine.session.filling.report import Entry, FileReport, Observer
from proofgrove.engine.session.filling.request import Request

_REDRAW_SECONDS = 0.1


class Progress(Observer):
    def __init__(self, terminal: Terminal, request: Request) -> None:
        self.terminal = terminal
        self.request = request
        self._title = ""
        self._counts: Counter[type] = Counter()
        self._drawn = 0.0
        self._sharers: dict[tuple[str, str], list[Path]] = {}
        """The files that each cause has struck, but for a file's own name in it."""

    def failed(self, path: Path, error: ProofgroveError) -> None:
        cause = error.cause.replace(path.name, "")
        sharers = self._sharers.setdefault((cause, error.cure), [])
        if not sharers:
            where = "" if str(path) in error.cause else f"{path}: "
            self.terminal.notice(f"proofgrove: {where}{error}")
        if path not in sharers:
            sharers.append(path)

    def conclude(self, reports: Sequence[FileReport]) -> None:
        for first, *others in self._sharers.values():
            if others:
                self.terminal.notice(
                    f"The error for {first} also holds for {', '.join(map(str, others))}."
                )
        for report in reports:
            for message in filter(None, [*report.unread, report.unreached]):
                self.terminal.notice(message)

    def summarise(self, reports: Sequence[FileReport]) -> None:
        pass

    def search_began(self, path: Path, entry: Entry) -> None:
        self._title = f"{path.name}:{entry.line} {entry.outcome.hole.declaration}"
        self._counts, self._drawn = Counter(), -math.inf

    def heard(self, event: events.AnyEvent) -> None:
        if isinstance(event, events.Notice):
            self.terminal.notice(event.text)
        self._counts[type(event)] += 1
        if event.time > self._drawn + _REDRAW_SECONDS:
            self._drawn = event.time
            nodes = counted(self._counts[events.NodeAdded], "node")
            checks = counted(self._counts[events.Checked], "check")
            self.terminal.status(f"{self._title} · {event.time:.0f} s · {nodes} · {checks}")


class JsonProgress(Progress):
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
            errors=outcome.errors,
            seconds=round(outcome.seconds, 3),
            reason=outcome.reason or None,
            skeleton=outcome.skeleton.script if outcome.skeleton else None,
            conjectures=outcome.conjectures,
            written=entry.written,
        )


class ReadableProgress(Progress):
    def hole_ended(self, path: Path, entry: Entry) -> None:
        from proofgrove.app.rendering import badge, explanation, indented, plain, remaining_errors

        outcome = entry.outcome
        where = plain(f"  {path}:{entry.line}  {outcome.seconds:.1f} s", "dim")
        self.terminal.show(badge(outcome.status) + plain(f"  {outcome.hole.declaration}") + where)
        if text := explanation(outcome) if outcome.fill else outcome.reason:
            self.terminal.show(indented(text))
        if errors := remaining_errors(outcome):
            self.terminal.show(indented(errors, "red"))
        if outcome.proof and outcome.depends_on and not self.request.conditional:
            self.terminal.show(indented(outcome.proof, "yellow"))
        if outcome.conjectures:
            self.terminal.show(
                indented("\n".join([CONJECTURES_TITLE, *outcome.conjectures]), "dim")
            )
        if skeleton := outcome.skeleton:
            rests = f" rests on unproved {', '.join(skeleton.depends_on)}"
            if not self.request.wants(skeleton):
                title = "The best partial proof, which --skeleton puts in:"
                if skeleton.depends_on:
                    title = f"The best partial proof{rests}. --skeleton --conditional puts it in:"
                self.terminal.show(indented(f"{title}\n{skeleton.script}", "dim"))
            elif skeleton.depends_on:
                self.terminal.show(indented(f"The partial proof{rests}", "yellow"))

    def file_ended(self, report: FileReport) -> None:
        from proofgrove.app.rendering import diff

        for entry in report.entries:
            if entry.outcome.reason.startswith("not written"):
                self.hole_ended(report.path, entry)
        if report.after != report.before:
            self.terminal.show(diff(str(report.path), report.before, report.after))

    def summarise(self, reports: Sequence[FileReport]) -> None:
        from proofgrove.app.rendering import plain

        entries = [entry for report in reports for entry in report.entries]
        counts = Counter(entry.outcome.status for entry in entries)
        tally = ", ".join(f"{count} {status}" for status, count in counts.items())
        lines = [f"{counted(counts.total(), 'sorry')}: {tally}."] if counts else []
        if flawed := sum(bool(entry.outcome.errors) for entry in entries):
            lines.append(f"Errors remain under {counted(flawed, 'fill')}.")
        if unread := sum(len(report.unread) for report in reports):
            lines.append(f"{counted(unread, 'sorry')} could not be searched.")
        if failed := sum(bool(report.errors) for report in reports):
            lines.append(f"{counted(failed, 'file')} could not be handled.")
        if unreached := sum(bool(report.unreached) for report in reports):
            lines.append(f"{counted(unreached, 'file')} could not be read within --total-time.")
        lines = lines or ["No sorry found."]
        if written := sum(entry.written for entry in entries):
            lines.append(f"Wrote {counted(written, 'edit')}.")
        elif counts["proved"]:
            lines.append("Nothing was written." + " Pass --write." * (not self.request.write))
        if counts["conditional"] and not self.request.conditional:
            lines.append("Conditional proofs are written only with --conditional.")
        self.terminal.show(plain(" ".join(lines), "bold"))
