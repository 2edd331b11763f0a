"""The files and sorries that are listed, and which of them is selected."""

from pathlib import Path

from proofgrove.app.tui.project.file_list import FileList
from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.proof.outcome import Outcome
from proofgrove.engine.session.job import Job
from proofgrove.engine.session.session import OpenFile, Session, TrackedHole

Sorry = TrackedHole
Entry = Path | Sorry


class Selection:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.files = FileList()
        self.entries: list[Entry] = []
        """Each file, followed by its sorries."""
        self.path: Path | None = None
        self.sorry: Sorry | None = None
        """None while the file itself is selected."""

    @property
    def index(self) -> int | None:
        entry = self.sorry or self.path
        return self.entries.index(entry) if entry in self.entries else None

    @property
    def sorries(self) -> list[Sorry]:
        return [entry for entry in self.entries if not isinstance(entry, Path)]

    @property
    def file(self) -> OpenFile | None:
        return self.session.files.get(self.path) if self.path else None

    @property
    def problem(self) -> ProofgroveError | None:
        return self.files.problems.get(self.path) if self.path else None

    @property
    def outcome(self) -> Outcome | None:
        return self.sorry.outcome if self.sorry else None

    @property
    def running_job(self) -> Job | None:
        """It may be paused."""
        return self.sorry.job if self.sorry and self.sorry.is_searching else None

    def sorries_in(self, path: Path) -> list[Sorry]:
        file = self.session.files.get(path)
        return file.tracked_holes if file else []

    def select(self, entry: Entry) -> None:
        self.sorry, self.path = (
            (None, entry) if isinstance(entry, Path) else (entry, entry.file.path)
        )

    def update(self) -> None:
        entries: list[Entry] = []
        for path in sorted(self.files.paths):
            entries += [path, *self.sorries_in(path)]
        if entries != self.entries:
            self.entries = entries
            if entries and self.sorry not in entries:
                self.select(self._nearest_entry())

    def _nearest_entry(self) -> Entry:
        """For a sorry that is gone: the file's next one, else its last, else the file."""
        if self.path not in self.files.paths:
            return self.entries[0]
        sorries = self.sorries_in(self.path)
        number = self.sorry.hole.number if self.sorry else 1
        return sorries[min(number, len(sorries)) - 1] if sorries else self.path
