"""The files and their sorries, as the lines of the sidebar."""

import os
from collections.abc import Iterator
from pathlib import Path

from textual.content import Content

from proofgrove.app.tui.components.inspector import text
from proofgrove.app.tui.viewer import badge
from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.runtime.folders import real_path
from proofgrove.engine.session.session import Session, TrackedHole
from proofgrove.engine.source.survey import SurveyedFile, sorry_words, survey

Item = Path | TrackedHole


def _mark(tracked: TrackedHole) -> Content:
    if tracked.is_busy:
        return text("◐", "bold $text-accent") if tracked.is_searching else text("…", "$text-muted")
    if tracked.outcome and tracked.outcome.errors:
        return text("!", "bold $text-error")
    if tracked.outcome or tracked.hole.skip_reason:
        return badge(tracked.outcome.status if tracked.outcome else "skipped", word=False)
    return text("○", "$text-muted")


class Listing:
    """In a folder, only the files that may hold a sorry are listed. Paths are resolved."""

    def __init__(self, root: Path) -> None:
        self.root = real_path(root)
        self.problems: dict[Path, ProofgroveError] = {}
        self.paths: set[Path] = set()
        self.folders: set[Path] = set()
        findings = survey([root])
        self._words = sorry_words(finding.source for finding in findings)
        for finding in findings:
            path = real_path(finding.path)
            if finding.problem and path == self.root:
                raise finding.problem
            if os.path.isdir(path.parent):
                self.folders.add(path.parent)
            self._consider(path, finding)

    def admits(self, path: Path) -> bool:
        """Lists a file that has just been saved, if it belongs here."""
        is_new = path not in self.paths and not path.name.startswith(".")
        if is_new and self.root.is_dir() and os.path.isfile(path):
            self._consider(path, *survey([path]))
        return path in self.paths

    def _consider(self, path: Path, finding: SurveyedFile) -> None:
        """A file that cannot be read may hold a sorry, and is listed with its problem."""
        if finding.problem:
            self.problems[path] = finding.problem
        if finding.problem or path == self.root or self._words.search(finding.source.text):
            self.paths.add(path)

    def lines(self, session: Session) -> Iterator[tuple[Item, Content]]:
        for path in sorted(self.paths):
            file = session.files.get(path)
            name = path.relative_to(self.root) if self.root in path.parents else Path(path.name)
            folder = f" {name.parent}" if name.parent.parts else ""
            is_flawed = path in self.problems or (file and file.unread)
            mark = "!" if is_flawed else "▾" if file and file.source else "▹"
            yield path, text(f"{mark} {name.stem}", "bold") + text(folder, "$text-muted")
            for tracked in file.tracked_holes if file else ():
                hole = tracked.hole
                where = text(f" {hole.start.line:>3} ", "$text-muted")
                yield tracked, text(" ") + _mark(tracked) + where + text(hole.declaration)
