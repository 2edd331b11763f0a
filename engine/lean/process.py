"""One run of the worker program: its pipes, its requests under way, and its end."""

import asyncio
import contextlib
import itertools
import os
import signal
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import msgspec
import psutil

from proofgrove.engine.lean import memory
from proofgrove.engine.lean.project import FileSetup
from proofgrove.engine.lean.protocol import Envelope
from proofgrove.engine.lean.sandbox import sandbox_command
from proofgrove.engine.runtime import programs

REPLY_LIMIT = 64 << 20
_DEFAULT_STACK_KILOBYTES = 1 << 20
_envelopes = msgspec.json.Decoder(Envelope)


@dataclass(eq=False)
class WorkerDied(Exception):
    reason: str
    stuck: tuple[int, ...] | None = None
    """Set if known candidates would not stop: those among them that belong to this request."""

    def __str__(self) -> str:
        return self.reason


Listener = Callable[[Envelope | WorkerDied], None]
"""Is given each reply to a request."""


class Process:
    """Once `death` is set it never changes, and every listener has been told."""

    def __init__(
        self,
        child: asyncio.subprocess.Process,
        requests: asyncio.WriteTransport,
        replies: asyncio.StreamReader,
        memory_limit: int,
    ) -> None:
        self.death: WorkerDied | None = None
        self.child = child
        self.memory_limit = memory_limit
        self.last_used = time.monotonic()
        self.busy = asyncio.Event()
        self.evicted_bytes = 0
        """What it held, if it was ended in the middle of a request to make room for others."""
        self._requests = requests
        self._ids = itertools.count()
        self._listeners: dict[int, Listener] = {}
        self._output = b""
        self._processes: list[psutil.Process] = []
        self._reader = asyncio.create_task(self._read(replies))
        self._output_reader = asyncio.create_task(self._keep_output())
        self._memory_watch = asyncio.create_task(memory.watch(self))

    @classmethod
    async def start(cls, program: Path, setup: FileSetup, threads: int, memory_limit: int) -> Self:
        environment = setup.toolchain.worker_environment()
        # The worker's own frames lie beneath a tactic's, so a build's smaller stack would not do.
        if setup.arguments.stack_kilobytes > _DEFAULT_STACK_KILOBYTES:
            environment["LEAN_STACK_SIZE_KB"] = str(setup.arguments.stack_kilobytes)
        their_requests, our_requests = os.pipe()
        our_replies, their_replies = os.pipe()
        loop = asyncio.get_running_loop()
        replies = asyncio.StreamReader(limit=REPLY_LIMIT)
        try:
            await loop.connect_read_pipe(
                lambda: asyncio.StreamReaderProtocol(replies), os.fdopen(our_replies, "rb")
            )
            requests, _ = await loop.connect_write_pipe(
                asyncio.Protocol, os.fdopen(our_requests, "wb")
            )
            child = await asyncio.create_subprocess_exec(
                *sandbox_command(),
                program,
                f"/dev/fd/{their_requests}",
                f"/dev/fd/{their_replies}",
                str(threads),
                stdin=asyncio.subprocess.DEVNULL,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.STDOUT,
                pass_fds=(their_requests, their_replies),
                cwd=setup.folder,
                env=environment,
                start_new_session=True,
            )
        finally:
            os.close(their_requests)
            os.close(their_replies)
        return cls(child, requests, replies, memory_limit)

    def request(self, op: str, listener: Listener, **fields: object) -> int:
        """Sends a request, whose replies go to `listener` until `forget` is called."""
        if self.death:
            raise self.death
        number = next(self._ids)
        self._listeners[number] = listener
        self.busy.set()
        self.tell(op, number, **fields)
        return number

    def tell(self, op: str, number: int = 0, /, **fields: object) -> None:
        """Sends a message that has no reply."""
        if not self._requests.is_closing():
            self._requests.write(msgspec.json.encode({"id": number, "op": op, **fields}) + b"\n")

    def forget(self, request: int) -> None:
        self._listeners.pop(request, None)
        self.last_used = time.monotonic()
        if not self._listeners:
            self.busy.clear()

    def evict(self, used: int) -> None:
        """Ends the process through no fault of any request, so that each is made again."""
        self.evicted_bytes = used if self.busy.is_set() else 0
        self.end("other files needed its memory", Envelope(-1, stuck=()))

    @property
    def lacks_room(self) -> bool:
        """Whether a successor would only be evicted in its turn."""
        return bool(self.evicted_bytes) and not memory.has_room(
            self.evicted_bytes, self.memory_limit
        )

    def memory(self) -> int:
        """Bytes in use, leaving out the mapped files of the imports."""
        used = 0
        with contextlib.suppress(psutil.Error):
            # Under the sandbox, the worker is a child of the process that we started.
            if len(self._processes) < 1 + bool(sandbox_command()):
                parent = psutil.Process(self.child.pid)
                self._processes = [parent, *parent.children()]
            used = sum(map(memory.private_bytes, self._processes))
        return used

    async def close(self) -> None:
        self.end("it was closed")
        # Unlike `gather`, this leaves them running if the caller is cancelled.
        await asyncio.wait([self._reader, self._output_reader])

    def end(self, reason: str, stuck: Envelope | None = None) -> None:
        if self.death:
            return
        self.death = WorkerDied(reason, () if stuck else None)
        self._memory_watch.cancel()
        if not self._requests.is_closing():
            self._requests.abort()
        if self.child.returncode is None:
            programs.kill(self.child)
        listeners, self._listeners = self._listeners, {}
        for number, listener in listeners.items():
            listener(
                WorkerDied(reason, stuck.stuck) if stuck and stuck.id == number else self.death
            )

    async def _read(self, replies: asyncio.StreamReader) -> None:
        try:
            while (line := await replies.readline()).endswith(b"\n"):
                envelope = _envelopes.decode(line)
                if envelope.stuck is not None:
                    self.end("a tactic would not stop", envelope)
                elif listener := self._listeners.get(envelope.id):
                    listener(envelope)
        except ValueError:
            self.end(f"it sent a reply that is malformed or over {REPLY_LIMIT >> 20} MB")
        status = await self.child.wait()
        await self._output_reader
        # The sandbox passes a signal on as a shell would.
        number = -status if status < 0 else status - 128
        cause = signal.strsignal(number) if 0 < number < signal.NSIG else f"exit status {status}"
        self.end(f"{cause}. {self._output.decode(errors='replace')}".strip(". \n"))

    async def _keep_output(self) -> None:
        assert self.child.stdout
        while chunk := await self.child.stdout.read(1 << 16):
            self._output = (self._output + chunk)[-600:]
