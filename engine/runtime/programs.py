"""Runs other programs so that none outlives the task that started it."""

import asyncio
import contextlib
import functools
import os
import signal
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

_GUARD = """
(trap '' TERM; cd /; read -r _ < "$0"; kill -s KILL 0) < /dev/null > /dev/null 2>&1 &
while [ "$1" != -- ]; do export "$1"; shift; done; shift
exec "$@"
"""


@dataclass(frozen=True)
class Finished:
    status: int
    output: str
    errors: str

    @property
    def tail(self) -> str:
        return "\n".join((self.output + self.errors).strip().splitlines()[-15:])


@functools.cache
def _lifeline() -> int:
    """The reading end of a pipe whose other end closes only when this process is gone."""
    return os.pipe()[0]


async def start(command: Sequence[str | Path], **options: Any) -> asyncio.subprocess.Process:
    """Starts a process group, which ends when `kill` is called, or when we end, even by SIGKILL."""
    # macOS takes these out of the environment of its own programs, the shell among them.
    environment = options.get("env") or os.environ
    exported = [
        f"{name}={value}" for name, value in environment.items() if name.startswith("DYLD_")
    ]
    return await asyncio.create_subprocess_exec(
        *("/bin/sh", "-c", _GUARD, f"/dev/fd/{_lifeline()}", *exported, "--", *command),
        pass_fds=(_lifeline(),),
        start_new_session=True,
        **options,
    )


def kill(process: asyncio.subprocess.Process, number: int = signal.SIGKILL) -> None:
    """Signals a process group of ours. Its guard keeps its number taken until the first SIGKILL."""
    # macOS answers EPERM for a group in which only zombies are left.
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, number)


async def run(
    command: Sequence[str | Path],
    *,
    folder: Path | None = None,
    environment: Mapping[str, str] | None = None,
    feed: str = "",
) -> Finished:
    pipe = asyncio.subprocess.PIPE
    process = await start(
        command, stdin=pipe, stdout=pipe, stderr=pipe, cwd=folder, env=environment
    )
    try:
        output, errors = await process.communicate(feed.encode())
    finally:
        kill(process)
        status = await process.wait()
    return Finished(status, output.decode(errors="replace"), errors.decode(errors="replace"))
