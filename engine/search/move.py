"""What a proposer offers, and what came of it."""

from dataclasses import dataclass
from typing import Protocol

from proofgrove.engine.lean.results import Fault
from proofgrove.engine.search.tree import Code, Node


@dataclass(frozen=True, slots=True)
class Move:
    text: str
    source: str
    """The rule or the model that proposes it."""
    weight: float = 0.5
    """How likely the goals that it leaves are to lead to a proof."""
    seconds: float = 10.0
    """Its time limit."""
    continues: Code | None = None
    """If set, `text` goes on from this code, and may leave the block in which the code ends."""
    is_draft: bool = False
    """Whether it is meant as a whole proof, so that the steps in its nested blocks are kept too."""
    retry_of: int | None = None


@dataclass(frozen=True, slots=True)
class Attempt:
    number: int
    node: Node
    move: Move
    text: str
    """What Lean ran, which the fault's place refers to."""
    follows: Code | None
    """The code that `text` goes on from, if the move continues any."""
    fault: Fault | None
    reached: Node | None
    """Where its last valid step led, if it had one."""
    new_nodes: int
    closed_goal: bool
    seconds: float


class Proposer(Protocol):
    def promise(self, node: Node) -> float:
        """The expected yield, per second, of asking for moves at the node. Zero if it has none."""

    async def propose(self, node: Node) -> list[Move]:
        """The moves for one expansion."""

    async def react(self, attempt: Attempt) -> list[Move]:
        """Hears how one of its moves fared. Returns mended moves to try at once, if any."""
