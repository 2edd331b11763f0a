"""What the user asks `fill` to do."""

from dataclasses import dataclass

from proofgrove.engine.lean.hole import Hole
from proofgrove.engine.proof.gate import Fill
from proofgrove.engine.source.names import unquoted


@dataclass(frozen=True)
class Request:
    hole: int | None = None
    line: int | None = None
    declaration: str | None = None
    write: bool = False
    conditional: bool = False
    """Whether fills and skeletons that rest on unproved lemmas are written too."""
    skeleton: bool = False
    """Whether an open hole gets its best partial proof."""

    def selects(self, hole: Hole, line: int) -> bool:
        name = self.declaration
        return (
            self.hole in (None, hole.number)
            and self.line in (None, line)
            and (name is None or unquoted(f".{hole.declaration}").endswith(unquoted(f".{name}")))
        )

    @property
    def is_selective(self) -> bool:
        return (self.hole, self.line, self.declaration) != (None, None, None)

    def wants(self, fill: Fill) -> bool:
        """Whether it goes into the file."""
        return (self.skeleton or not fill.is_skeleton) and (self.conditional or not fill.depends_on)
