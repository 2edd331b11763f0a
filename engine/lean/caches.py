"""Keeps what is slow to come by in a large project: premise indexes, and Lake's last answers."""

import contextlib
import hashlib
import os
from pathlib import Path

from proofgrove.engine.folders import cache_folder
from proofgrove.engine.lean.project import FileSetup, find_lakefile
from proofgrove.engine.lean.toolchain import Toolchain

_KEPT_INDEXES = 8
_KEPT_SETUPS = 32


def _place(kind: str, *identity: object) -> Path:
    return cache_folder() / kind / hashlib.sha256(repr(identity).encode()).hexdigest()[:16]


def _store(file: Path, content: bytes, kept: int) -> None:
    """What cannot be kept, or is cut short, is only made again."""
    with contextlib.suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        for old in sorted(file.parent.iterdir(), key=os.path.getmtime, reverse=True)[kept - 1 :]:
            old.unlink()
        file.write_bytes(content)


def index_stem(program: Path, built: int) -> str:
    """The start of an index's path. The worker adds a number that stands for the imports."""
    return f"{_place('indexes', program, built)}-"


def store_index(stem: str, key: int, content: bytes) -> None:
    _store(Path(f"{stem}{key}.json"), content, _KEPT_INDEXES)


def store_setup(setup: FileSetup) -> None:
    if find_lakefile(setup.path):
        _store(_place("setups", setup.path, setup.toolchain.prefix), setup.module, _KEPT_SETUPS)


def last_setup(path: Path, toolchain: Toolchain) -> FileSetup | None:
    """Only a guess, until Lake gives the same answer again."""
    with contextlib.suppress(OSError):
        module = _place("setups", path, toolchain.prefix).read_bytes()
        if (lakefile := find_lakefile(path)) and module.endswith(b"}"):
            return FileSetup(path, toolchain, lakefile.parent, module)
    return None
