"""Plain sampling: whole proofs from the root, each on its own."""

from dataclasses import dataclass, replace

from proofgrove.engine.search.expander import Expander
from proofgrove.engine.search.loop import Search, Selection
from proofgrove.engine.search.move import Attempt, Proposer
from proofgrove.engine.search.tree import Node


@dataclass
class Sampling(Search):
    expander: Expander
    proposer: Proposer
    generations: float
    drawn: int = 0

    def select(self) -> Selection | None:
        root = self.expander.root
        if self.drawn >= self.generations or not self.proposer.promise(root):
            return None
        self.drawn += 1
        return Selection(root, {"sample": self.drawn})

    async def expand(self, node: Node) -> list[Attempt]:
        moves = [replace(move, is_draft=False) for move in await self.proposer.propose(node)]
        return await self.expander.attempt_all(node, moves, self.proposer, mends=False)
