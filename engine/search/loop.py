"""The loop that every search runs in. Lanes, stepping and events are its job, not the search's."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field

from proofgrove.engine import events
from proofgrove.engine.runtime.tasks import task_group
from proofgrove.engine.search.expander import Expander
from proofgrove.engine.search.move import Attempt
from proofgrove.engine.search.tree import Node


@dataclass
class Selection:
    node: Node
    why: events.Details = field(default_factory=dict)


class Search(ABC):
    """An iteration is select, prepare, expand, update. Several may be under way at once."""

    @abstractmethod
    def select(self) -> Selection | None:
        """None if no node is worth expanding now."""

    async def prepare(self, selection: Selection) -> Selection:
        """For what a search must ask before it can say why it chose the node."""
        return selection

    @abstractmethod
    async def expand(self, node: Node) -> list[Attempt]: ...

    def update(self, node: Node, attempts: list[Attempt]) -> events.Details:
        """Backs the outcome up the tree. Returns the figures to show."""
        return {"new nodes": sum(attempt.new_nodes for attempt in attempts)}


async def run_search(search: Search, expander: Expander, lanes: int) -> None:
    """Keeps up to `lanes` iterations in flight, until none is and no other can start."""
    frontier, stepper, in_flight = expander.frontier, expander.stepper, 0

    async def iterate(selection: Selection) -> None:
        nonlocal in_flight
        node = selection.node
        expander.emit(events.NodeSelected(node.number, (await search.prepare(selection)).why))
        await stepper.enter("propose")
        attempts = await search.expand(node)
        expander.emit(events.NodeUpdated(node.number, search.update(node, attempts)))
        in_flight -= 1
        frontier.changed.notify()

    async with task_group() as group:
        while not expander.collector.is_done:
            if in_flight < lanes:
                await stepper.enter("select")
            if in_flight < lanes and (selection := search.select()):
                in_flight += 1
                group.create_task(iterate(selection))
            elif in_flight:
                await frontier.changed.wait()
            elif frontier.focus:
                frontier.focus_on(None)
            else:
                return
