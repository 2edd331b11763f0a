"""Keeps one file loaded in a worker's process, whatever becomes of that process."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from pathlib import Path
from typing import TypeVar

import msgspec

from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.lean.caches import index_stem
from proofgrove.engine.lean.process import Process, WorkerDied
from proofgrove.engine.lean.project import FileSetup
from proofgrove.engine.lean.protocol import Envelope
from proofgrove.engine.lean.results import Goals, State, StateRef

T = TypeVar("T")

_MOST_DEATHS = 2
_ROOM_SECONDS = 0.1


class RequestFailed(ProofgroveError):
    """The worker has no answer to a question about a state, or the state cannot be made again."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause, "Try again. If it goes on, run `proofgrove doctor`.")


class ImportsChanged(Exception):
    """The text has other imports than those the worker loaded."""


class Supervisor:
    def __init__(
        self, program: Path, setup: FileSetup, text: str, *, threads: int, memory_limit: int
    ) -> None:
        self.setup = setup
        self.threads = threads
        self.starts = 0
        self._launch = partial(Process.start, program, setup, threads, memory_limit)
        self._text = text
        self._lean_built = setup.toolchain.last_build()
        self._index_stem = index_stem(program, setup)
        self._load_seconds = 0.0
        self._process: Process | None = None
        self._loaded = False
        self._is_closed = False
        self._dropped: list[int] = []
        self._starting = asyncio.Lock()

    async def is_stale(self) -> bool:
        """Whether an import, built or not, or the project's settings changed since the set-up."""
        now = await asyncio.to_thread(self.setup.inputs.fingerprint)
        is_lean_new = self.setup.toolchain.last_build() != self._lean_built
        return is_lean_new or now.differs_from(self.setup.fingerprint)

    async def preload(self) -> None:
        """Whatever goes wrong here comes up again at the first request."""
        with contextlib.suppress(ProofgroveError):
            await self._ready()

    async def close(self) -> None:
        self._is_closed = True
        await self.release()

    async def release(self) -> None:
        """Ends the process. The next request starts another."""
        if self._process:
            await self._process.close()

    def _state(
        self,
        process: Process,
        number: int,
        goals: Goals,
        remake: Callable[[], Awaitable[State | None]],
    ) -> State:
        dropped = self._dropped if process is self._process else []
        return State(goals, StateRef(process, number, dropped), remake)

    async def _locate(self, state: State) -> StateRef:
        """The state's ref in the running process, replaying its path after a restart."""
        if state.ref.process is not await self._ready():
            replayed = await state.remake()
            if replayed is None:
                raise RequestFailed("the state could not be reached again after a restart")
            state.ref = replayed.ref
        return state.ref

    async def _call(
        self, op: str, shape: type[T], state: State | None = None, **fields: object
    ) -> tuple[Process, T]:
        deaths = 0
        while True:
            try:
                if state is None:
                    process = await self._ready()
                else:
                    ref = await self._locate(state)
                    process, fields["state"] = ref.process, ref.number
                return process, await _ask(process, op, shape, fields)
            except WorkerDied as death:
                deaths += death.stuck is None
                if death.stuck or deaths == _MOST_DEATHS:
                    if op in ("holes", "errors", "unseen"):
                        raise self._broken(death) from death
                    raise RequestFailed(f"the worker died: {death}") from death

    async def _ready(self) -> Process:
        """The running process, started and loaded if need be."""
        async with self._starting:
            # A worker that has to make room for others while it loads starts over.
            while not (self._process and self._loaded and self._process.death is None):
                await self.release()
                if self._is_closed:
                    raise RequestFailed("the file is closed")
                if self._process and self._process.lacks_room:
                    await asyncio.sleep(_ROOM_SECONDS)
                    continue
                self._loaded, self._dropped = False, []
                start = time.monotonic()
                self._process = await self._launch()
                self.starts += 1
                if self._is_closed:
                    await self.release()
                await self._load(self._process)
                self._loaded, self._load_seconds = True, time.monotonic() - start
            if dropped := self._dropped[:]:
                del self._dropped[: len(dropped)]
                self._process.tell("free", states=dropped)
            return self._process

    async def _load(self, process: Process) -> None:
        fields = {
            "path": str(self.setup.path),
            "text": self._text,
            "indexStem": self._index_stem,
            "sysroot": str(self.setup.toolchain.prefix),
            "setup": msgspec.Raw(self.setup.module),
            "errorKinds": self.setup.arguments.error_kinds,
        }
        try:
            await _ask(process, "load", bool, fields)
        except WorkerDied as death:
            if not process.evicted_bytes:
                raise self._broken(death) from death
        except RequestFailed as failure:
            raise ProofgroveError(
                f"Lean cannot load the imports of {self.setup.path.name}: {failure.cause}",
                "Mend the import, or put the file in a Lake project that has it built.",
            ) from failure

    def _broken(self, death: WorkerDied) -> ProofgroveError:
        return ProofgroveError(
            f"The Lean worker died while reading {self.setup.path.name}: {death}.",
            "See whether plain `lean` gets through the file, and run `proofgrove doctor`.",
        )


async def _ask(process: Process, op: str, shape: type[T], fields: Mapping[str, object]) -> T:
    """Sends a request that has one reply."""
    replies: asyncio.Queue[Envelope | WorkerDied] = asyncio.Queue()
    request = process.request(op, replies.put_nowait, **fields)
    try:
        reply = await replies.get()
    except asyncio.CancelledError:
        process.tell("cancel", request)
        raise
    finally:
        process.forget(request)
    if isinstance(reply, WorkerDied):
        raise reply
    if reply.error is not None:
        raise (ImportsChanged if reply.error == "the imports changed" else RequestFailed)(
            reply.error
        )
    return msgspec.json.decode(reply.value, type=shape)
