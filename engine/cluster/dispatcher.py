"""Hands tasks to nodes. Each gives one result, whichever nodes are lost on the way."""

import asyncio
import contextlib
from collections import Counter, deque
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterable, Sequence
from typing import Any, Protocol, TypeVar

from proofgrove.engine.cluster.context import NodeContext, Task
from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.runtime.extras import import_extra
from proofgrove.engine.session.workspace import Workspace

T = TypeVar("T")


class NodeLost(Exception):
    pass


class Node(Protocol):
    @property
    def cores(self) -> int: ...

    async def run(self, task: Task[T]) -> T:
        """Raises `NodeLost` if the result will never come."""


class Dispatcher:
    def __init__(self, local: NodeContext, list_nodes: Callable[[], Sequence[Node]]) -> None:
        self.local = local
        """This machine's own."""
        self._list_nodes = list_nodes
        self._homes: dict[str | None, Node] = {}

    @property
    def size(self) -> int:
        return len(self._list_nodes())

    async def run(self, tasks: Iterable[Task[T]], *, searching: bool) -> AsyncGenerator[T]:
        """Results come as they are ready. A `searching` task has all of a node's cores."""
        waiting, nodes = deque(tasks), list(self._list_nodes())
        running: dict[asyncio.Task[T], tuple[Node, Task[T]]] = {}
        try:
            while waiting or running:
                if not nodes:
                    raise ProofgroveError(
                        "No node of the cluster is left to work.",
                        "Start a node that has CPUs, and run the command again to go on.",
                    )
                free = Counter({m: 1 if searching else m.cores for m in nodes})
                free.subtract(node for node, _ in running.values())
                for node, task in self._assign(waiting, free):
                    running[asyncio.create_task(node.run(task))] = node, task
                done, _ = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
                for future in done:
                    node, task = running.pop(future)
                    if not isinstance(future.exception(), NodeLost):
                        yield future.result()
                        continue
                    waiting.appendleft(task)
                    if node in nodes:
                        nodes.remove(node)
                        self.local.workspace.host.notice(
                            "A node was lost. Its work goes to others."
                        )
        finally:
            for future in running:
                future.cancel()
            await asyncio.gather(*running, return_exceptions=True)

    def _assign(
        self, waiting: deque[Task[Any]], free: Counter[Node]
    ) -> Iterable[tuple[Node, Task[Any]]]:
        passed_over = []
        while waiting and max(free.values()) > 0:
            task = waiting.popleft()
            node = self._homes.get(task.file)
            if node is None or task.file is None or node not in free:
                node = self._homes[task.file] = max(free, key=free.__getitem__)
            if free[node] > 0:
                free[node] -= 1
                yield node, task
            else:
                passed_over.append(task)
        waiting.extendleft(reversed(passed_over))


@contextlib.asynccontextmanager
async def open_dispatcher(workspace: Workspace, address: str | None) -> AsyncIterator[Dispatcher]:
    """The nodes of the Ray cluster at `address`, or else this machine."""
    async with contextlib.aclosing(NodeContext(workspace)) as local:
        if not address:
            yield Dispatcher(local, lambda: [local])
            return
        nodes = import_extra("proofgrove.engine.cluster.nodes", "cluster", "--ray")
        with nodes.connected(address, workspace.settings) as list_nodes:
            yield Dispatcher(local, list_nodes)
