"""Keeps what is slow to come by in a large project: premise indexes, and Lake's last answers."""

import contextlib
from pathlib import Path

import msgspec

from proofgrove.engine.lean.project import FileSetup, find_lakefile
from proofgrove.engine.lean.toolchain import Toolchain
from proofgrove.engine.runtime.folders import cache_folder, digest, store_cached

_KEPT_INDEXES = 8
_KEPT_SETUPS = 32


def _place(kind: str, *identity: object) -> Path:
    return cache_folder() / kind / digest(*identity)


def index_stem(program: Path, setup: FileSetup) -> str:
    """The start of an index's path. The worker adds a number that stands for the imports."""
    return f"{_place('indexes', program, setup.fingerprint.stamps)}-"


def store_index(stem: str, key: int, content: bytes) -> None:
    store_cached(Path(f"{stem}{key}.json"), content, _KEPT_INDEXES)


def store_setup(setup: FileSetup) -> None:
    if find_lakefile(setup.path):
        content = msgspec.json.encode(setup, enc_hook=str)
        store_cached(_place("setups", setup.path, setup.toolchain), content, _KEPT_SETUPS)


def last_setup(path: Path, toolchain: Toolchain) -> FileSetup | None:
    """Only a guess, until Lake gives the same answer again."""
    with contextlib.suppress(OSError, msgspec.MsgspecError):
        content = _place("setups", path, toolchain).read_bytes()
        setup = msgspec.json.decode(content, type=FileSetup, dec_hook=lambda _, name: Path(name))
        if find_lakefile(path):
            return setup
    return None
