"""Keeps the premise indexes of imports that are slow to index."""

import contextlib
import hashlib
import os
from pathlib import Path

from proofgrove.engine.folders import cache_folder
from proofgrove.engine.lean.project import FileSetup

_KEPT = 8


def index_stem(program: Path, setup: FileSetup) -> str:
    """The start of an index's path. The worker adds a number that stands for the imports."""
    version = hashlib.sha256(f"{program} {setup.last_build()}".encode())
    return str(cache_folder() / "indexes" / f"{version.hexdigest()[:16]}-")


def store_index(stem: str, key: int, content: bytes) -> None:
    """An index that cannot be kept, or is cut short, is only built again."""
    folder = Path(stem).parent
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        for old in sorted(folder.iterdir(), key=os.path.getmtime, reverse=True)[_KEPT - 1 :]:
            old.unlink()
        Path(f"{stem}{key}.json").write_bytes(content)
