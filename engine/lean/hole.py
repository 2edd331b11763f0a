"""A sorry, as Lean found it in one version of a text."""

from dataclasses import dataclass

from proofgrove.engine.lean.protocol import HoleReport
from proofgrove.engine.lean.results import State, printed
from proofgrove.engine.source.layout import Spot
from proofgrove.engine.source.text import Place, Source


@dataclass(frozen=True, eq=False)
class Hole:
    number: int
    source: Source
    """The version of the text that its places refer to."""
    report: HoleReport
    state: State | None
    """Holds every goal that the token closes; none if Lean never runs the token."""
    imports_version: int
    """That of its document when it was found."""

    @property
    def start(self) -> Place:
        return self.report.start

    @property
    def declaration(self) -> str:
        return self.report.declaration

    @property
    def goals(self) -> tuple[str, ...]:
        return printed(self.report.goals)

    @property
    def spot(self) -> Spot:
        report = self.report
        return Spot(self.source, report.start, report.stop, report.mode, report.owner_line)

    @property
    def skip_reason(self) -> str | None:
        if self.report.mode == "inert":
            return "Lean does not run this sorry where it stands"
        if error := self.report.error:
            effect = "leaves its mark in the goal" if self.state else "keeps Lean from this sorry"
            return f"an error {effect}: {error.headline}"
        if self.state is None:
            return "no goal reaches this sorry"
        return "this sorry stands for data, not for a proof" if self.report.is_data else None
