"""What `fill` has to say of each hole and file."""

from dataclasses import dataclass, field
from pathlib import Path

from proofgrove.engine import events
from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.proof.outcome import Outcome
from proofgrove.engine.source.text import Source


@dataclass
class Entry:
    line: int
    """In the file as it was read."""
    outcome: Outcome
    written: bool = False


@dataclass
class FileReport:
    path: Path
    before: Source
    after: Source
    """With the fills that were written, or would be."""
    entries: list[Entry] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    """Messages about the sorries that are no holes."""
    unreached: str = ""
    """A message, if the total time ran out before all of the file's holes were found."""
    errors: list[ProofgroveError] = field(default_factory=list)
    """What kept the file, or one of its holes, from being handled."""
    wants_time: bool = False
    """Whether more of the total time could change the result."""

    @property
    def is_complete(self) -> bool:
        """Whether nothing is left. A conditional proof leaves what it rests on."""
        outcomes = (entry.outcome for entry in self.entries)
        is_proved = all(outcome.is_success and not outcome.depends_on for outcome in outcomes)
        return is_proved and not (self.unread or self.unreached or self.errors)


def unreached(path: Path) -> str:
    return f"{path}: --total-time ran out before it was read."


class Observer:
    """Each hole and each file ends once, and a file's holes in order. This one ignores them."""

    def search_began(self, path: Path, entry: Entry) -> None:
        """Under a total time, a hole may have several turns."""

    def heard(self, event: events.AnyEvent) -> None:
        """An event of the search that began last."""

    def failed(self, path: Path, error: ProofgroveError) -> None:
        """The error is in the file's report too."""

    def hole_ended(self, path: Path, entry: Entry) -> None:
        """A write may yet be refused, which changes the entry."""

    def file_ended(self, report: FileReport) -> None:
        """Nothing in the report changes after this."""
