"""Hands errands to machines. Each gives one result, whichever machines are lost on the way."""

import asyncio
import contextlib
from collections import Counter, deque
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from proofgrove.engine.cluster.context import NodeContext
from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.runtime.extras import import_extra
from proofgrove.engine.session.workspace import Workspace

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)


class Errand(Protocol[T_co]):
    """It may be run twice, so it only computes. Whoever asked for it stores the result."""

    @property
    def file(self) -> str | None:
        """Errands with the same file go to the machine that has it loaded."""

    async def run(self, site: NodeContext) -> T_co: ...


class MachineLost(Exception):
    pass


class Machine(Protocol):
    @property
    def cores(self) -> int: ...

    async def run(self, errand: Errand[T]) -> T:
        """Raises `MachineLost` if the result will never come."""


@dataclass(eq=False)
class _ThisMachine:
    site: NodeContext
    cores: int

    async def run(self, errand: Errand[T]) -> T:
        return await errand.run(self.site)


class Dispatcher:
    def __init__(self, site: NodeContext, muster: Callable[[], Sequence[Machine]]) -> None:
        self.site = site
        """This machine's own."""
        self._muster = muster
        self._homes: dict[str | None, Machine] = {}

    @property
    def size(self) -> int:
        return len(self._muster())

    async def run(self, errands: Iterable[Errand[T]], *, searching: bool) -> AsyncGenerator[T]:
        """Results come as they are ready. A `searching` errand has all of a machine's cores."""
        waiting, machines = deque(errands), list(self._muster())
        running: dict[asyncio.Task[T], tuple[Machine, Errand[T]]] = {}
        try:
            while waiting or running:
                if not machines:
                    raise ProofgroveError(
                        "No node of the cluster is left to work.",
                        "Start a node that has CPUs, and run the command again to go on.",
                    )
                free = Counter({m: 1 if searching else m.cores for m in machines})
                free.subtract(machine for machine, _ in running.values())
                for machine, errand in self._assign(waiting, free):
                    running[asyncio.create_task(machine.run(errand))] = machine, errand
                done, _ = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
                for task in done:
                    machine, errand = running.pop(task)
                    if not isinstance(task.exception(), MachineLost):
                        yield task.result()
                        continue
                    waiting.appendleft(errand)
                    if machine in machines:
                        machines.remove(machine)
                        self.site.workspace.host.notice("A node was lost. Its work goes to others.")
        finally:
            for task in running:
                task.cancel()
            await asyncio.gather(*running, return_exceptions=True)

    def _assign(
        self, waiting: deque[Errand[Any]], free: Counter[Machine]
    ) -> Iterable[tuple[Machine, Errand[Any]]]:
        passed_over = []
        while waiting and max(free.values()) > 0:
            errand = waiting.popleft()
            machine = self._homes.get(errand.file)
            if machine is None or errand.file is None or machine not in free:
                machine = self._homes[errand.file] = max(free, key=free.__getitem__)
            if free[machine] > 0:
                free[machine] -= 1
                yield machine, errand
            else:
                passed_over.append(errand)
        waiting.extendleft(reversed(passed_over))


@contextlib.asynccontextmanager
async def hire(workspace: Workspace, address: str | None) -> AsyncIterator[Dispatcher]:
    """The nodes of the Ray cluster at `address`, or else this machine."""
    site = NodeContext(workspace)
    try:
        if not address:
            machines = [_ThisMachine(site, workspace.threads)]
            yield Dispatcher(site, lambda: machines)
            return
        nodes = import_extra("proofgrove.engine.cluster.nodes", "cluster", "--ray")
        with nodes.connected(address, workspace.settings) as muster:
            yield Dispatcher(site, muster)
    finally:
        await site.close()
