"""Plain sampling: whole proofs from the root, each on its own."""

from dataclasses import replace

from proofgrove.engine import events
from proofgrove.engine.search.expander import Expander
from proofgrove.engine.search.lanes import Expansion, keep_expanding
from proofgrove.engine.search.move import Proposer


async def sample(expander: Expander, proposer: Proposer, *, generations: float, lanes: int) -> None:
    root, drawn = expander.root, 0

    async def draw(number: int) -> None:
        expander.emit(events.NodeSelected(root.number, {"sample": number}))
        moves = [replace(move, is_draft=False) for move in await proposer.propose(root)]
        attempts = await expander.attempt_all(root, moves, proposer, mends=False)
        new_nodes = sum(attempt.new_nodes for attempt in attempts)
        expander.emit(events.NodeUpdated(root.number, {"new nodes": new_nodes}))

    def next_draw() -> Expansion | None:
        nonlocal drawn
        if drawn >= generations or not proposer.promise(root):
            return None
        drawn += 1
        return draw(drawn)

    await keep_expanding(expander, lanes, next_draw)
