"""Where Proofgrove keeps its own files, and how it finds others."""

import contextlib
import fcntl
import hashlib
import os
import sys
from pathlib import Path

import platformdirs

LEAN_PROJECT = Path(__file__).parents[2] / "lean_project"


def cache_folder() -> Path:
    """For what can be made again: toolchains and compiled workers."""
    return platformdirs.user_cache_path("proofgrove")


def state_folder() -> Path:
    return platformdirs.user_state_path("proofgrove")


def config_folder() -> Path:
    return platformdirs.user_config_path("proofgrove")


def nearest(start: Path, *names: str) -> Path | None:
    """The first file with one of `names` in the folder `start` or above it."""
    paths = (folder / name for folder in (start, *start.parents) for name in names)
    return next(filter(Path.is_file, paths), None)


def real_path(path: Path) -> Path:
    """Like `resolve`, but spelled as the disk has it: macOS opens `a.lean` for `A.lean`."""
    if sys.platform == "darwin":
        with contextlib.suppress(OSError):
            descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
            try:
                name = fcntl.fcntl(descriptor, fcntl.F_GETPATH, bytes(1024))
            finally:
                os.close(descriptor)
            return Path(os.fsdecode(name.partition(b"\0")[0]))
    return Path(os.path.realpath(path))  # It also takes a link that leads to itself.


def digest(*identity: object) -> str:
    return hashlib.sha256(repr(identity).encode()).hexdigest()[:16]


def store_cached(file: Path, content: bytes, kept: int) -> None:
    """Leaves `kept` files in its folder. What is lost, or cut short, is only made again."""
    with contextlib.suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        for old in sorted(file.parent.iterdir(), key=os.path.getmtime, reverse=True)[kept - 1 :]:
            old.unlink()
        file.write_bytes(content)
