"""How the work on one hole ended."""

from dataclasses import dataclass

from proofgrove.engine.events import Status
from proofgrove.engine.lean.hole import Hole
from proofgrove.engine.proof.gate import Fill

CONJECTURES_TITLE = "These passed testing on small values, but were not proved:"


@dataclass(frozen=True)
class Outcome:
    hole: Hole
    status: Status
    fill: Fill | None = None
    """Set exactly if the status is proved or conditional."""
    skeleton: Fill | None = None
    """The best partial progress on an open hole."""
    reason: str = ""
    """Why there is no fill: the counterexample, Lean's error, or the limit that was reached."""
    goals: tuple[str, ...] = ()
    """What a user's tactic left to prove."""
    seconds: float = 0.0
    checks: int = 0
    conjectures: tuple[str, ...] = ()
    """For an open hole, statements that passed testing and were not proved."""

    @property
    def proof(self) -> str | None:
        return self.fill.script if self.fill else None

    @property
    def depends_on(self) -> tuple[str, ...]:
        """The unproved things that the fill, or else the skeleton, rests on."""
        offered = self.fill or self.skeleton
        return offered.depends_on if offered else ()

    @property
    def errors(self) -> tuple[str, ...]:
        """The errors that stand in the filled declaration, or in the lemmas that the fill cites."""
        return self.fill.errors if self.fill else ()

    @property
    def is_success(self) -> bool:
        """Whether nothing is left to do here. A sorry in a cited lemma is a hole of its own."""
        return self.fill is not None and not self.errors
