"""The nodes of a Ray cluster, with one actor on each."""

import contextlib
import logging
import socket
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar
from urllib.parse import urlsplit

import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from proofgrove.engine.cluster.context import NodeContext, Task
from proofgrove.engine.cluster.dispatcher import Node, NodeLost
from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.host import Unattended
from proofgrove.engine.session.workspace import Workspace
from proofgrove.engine.settings import Settings

T = TypeVar("T")

_GREETING_SECONDS = 5


class _Actor:
    def __init__(self, settings: Settings) -> None:
        self._context = NodeContext(Workspace(settings, Unattended()))

    async def run(self, task: Task[T]) -> T | ProofgroveError:
        try:
            return await task.run(self._context)
        except ProofgroveError as error:
            return ProofgroveError(f"On {socket.gethostname()}: {error.cause}", error.cure)


class _RayNode:
    def __init__(self, identity: str, cores: int, settings: Settings) -> None:
        self.cores = settings.threads or cores
        self.is_lost = False
        pinned = NodeAffinitySchedulingStrategy(identity, soft=False)
        actors: Any = ray.remote(_Actor)
        options = actors.options(scheduling_strategy=pinned, num_cpus=0)
        self._actor = options.remote(settings.but(threads=self.cores))

    async def run(self, task: Task[T]) -> T:
        try:
            result: T | ProofgroveError = await self._actor.run.remote(task)
        except ray.exceptions.RayTaskError:
            raise
        except ray.exceptions.RayError as error:
            self.is_lost = True
            raise NodeLost from error
        if isinstance(result, ProofgroveError):
            raise result
        return result


def _connect(address: str) -> None:
    try:
        if address != "auto":
            # Ray itself tries a dead address for minutes.
            parts = urlsplit(address if "//" in address else f"//{address}")
            socket.create_connection((parts.hostname, parts.port or 0), _GREETING_SECONDS).close()
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (OSError, ValueError, ray.exceptions.RayError) as error:
        raise ProofgroveError(
            f"Cannot join a Ray cluster at {address}: {error}.",
            "Pass the HOST:PORT that `ray start --head` printed, with its token in RAY_AUTH_TOKEN.",
        ) from error


@contextlib.contextmanager
def connected(address: str, settings: Settings) -> Iterator[Callable[[], Sequence[Node]]]:
    """Gives a function that lists the living nodes. Their actors end with the connection."""
    known: dict[str, _RayNode] = {}

    def list_nodes() -> Sequence[Node]:
        living = (node for node in ray.nodes() if node["Alive"])
        cores = {node["NodeID"]: int(node["Resources"].get("CPU", 0)) for node in living}
        for identity, count in cores.items():
            if count and (identity not in known or known[identity].is_lost):
                known[identity] = _RayNode(identity, count, settings)
        return [node for identity, node in known.items() if identity in cores]

    # Ray prints its warnings among the results.
    with contextlib.redirect_stdout(sys.stderr):
        _connect(address)
        try:
            yield list_nodes
        finally:
            ray.shutdown()
