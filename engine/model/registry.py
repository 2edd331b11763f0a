"""Tells other runs of Proofgrove about a running `proofgrove serve`."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

import msgspec
import psutil

from proofgrove.engine.runtime.folders import state_folder

_CLOCK_SLACK_SECONDS = 5
"""psutil shifts a process's start time when the system's clock is adjusted."""


class RunningServer(msgspec.Struct, frozen=True):
    url: str
    model: str
    key: str
    profile: str
    process: int
    started: float
    """With the process's number, this tells a live server from whatever took its port later."""


def _file() -> Path:
    return state_folder() / "serve.json"


def running_server() -> RunningServer | None:
    with contextlib.suppress(OSError, msgspec.MsgspecError, psutil.Error):
        server = msgspec.json.decode(_file().read_bytes(), type=RunningServer)
        process = psutil.Process(server.process)
        is_same = abs(process.create_time() - server.started) <= _CLOCK_SLACK_SECONDS
        if is_same and process.status() != psutil.STATUS_ZOMBIE:
            return server
    return None


@contextlib.contextmanager
def announced(url: str, model: str, key: str, profile: str, process: int) -> Iterator[None]:
    server = RunningServer(url, model, key, profile, process, psutil.Process(process).create_time())
    _file().parent.mkdir(parents=True, exist_ok=True)
    with open(_file(), "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
        file.write(msgspec.json.encode(server))
    try:
        yield
    finally:
        _file().unlink(missing_ok=True)
