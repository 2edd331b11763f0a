"""A project's dependencies, as they stand on the disk.

Whenever Lake loads a project, it moves each Git dependency to the manifest's revision, and deletes
one whose remote differs. Without a manifest it updates them all and runs their hooks. It does
neither if there is a manifest and every dependency is a plain folder, so that is what it is told.
"""

import asyncio
import contextlib
import fcntl
import os
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from pathlib import Path
from typing import Literal

import msgspec

from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.lean.lakefile import Package, unescaped

MANIFEST = "lake-manifest.json"
OVERRIDES = ".lake/package-overrides.json"
PLACEHOLDER = b'{"version": "1.1.0", "name": "proofgrove_placeholder", "packages": []}\n'


class Dependency(msgspec.Struct, rename="camel"):
    """An entry of a manifest. `dir` is set for Git's too, once it has been read."""

    name: str
    type: Literal["path", "git"]
    inherited: bool = False
    scope: str | None = ""
    config_file: str | None = "lakefile"
    manifest_file: str | None = MANIFEST
    dir: str = ""
    url: str = ""
    rev: str = ""
    sub_dir: str | None = None
    is_absent: bool = False
    """Whether nothing at all is where Lake would clone it."""


class _Manifest(msgspec.Struct, rename="camel"):
    packages: list[Dependency] = []
    packages_dir: str | None = None


def _read(file: Path) -> _Manifest:
    try:
        return msgspec.json.decode(file.read_bytes(), type=_Manifest)
    except FileNotFoundError:
        return _Manifest()
    except (OSError, msgspec.MsgspecError) as error:
        raise ProofgroveError(
            f"{file} is damaged: {error}.", "Mend it, or run `lake update`."
        ) from error


def has_manifest(root: Path) -> bool:
    try:
        return (root / MANIFEST).read_bytes() not in (PLACEHOLDER, b"")
    except FileNotFoundError:
        return False


async def find_dependencies(
    root: Path, package: Package, package_in: Callable[[Path], Awaitable[Package]]
) -> list[Dependency]:
    """The manifest's and the overrides' entries. Without a manifest, the lakefiles name them."""
    manifest = _read(root / MANIFEST)
    packages = manifest.packages_dir or package.packages_dir
    found = {unescaped(d.name): d for d in manifest.packages + _read(root / OVERRIDES).packages}
    for name, dependency in found.items():
        if dependency.type == "git":
            clone = os.path.join(packages, name)
            dependency.dir = os.path.join(clone, dependency.sub_dir or "").rstrip("/")
            dependency.is_absent = not os.path.lexists(root / clone)
    # Lake goes breadth first, from the last `require` to the first, and a name's first use counts.
    requirers, seen = [] if has_manifest(root) else [(root, package)], set()
    for requirer, declared in requirers:
        for required in reversed(declared.require):
            if (name := unescaped(required.name)) in seen:
                continue
            seen.add(name)
            spelled = name if re.fullmatch(r"[A-Za-z_][A-Za-z0-9_.]*", name) else f"«{name}»"
            usual = Dependency(spelled, "path", dir=str(required.folder(requirer, root / packages)))
            folder = root / found.setdefault(name, usual).dir
            if not folder.is_dir():
                raise ProofgroveError(
                    f"{root} has no {MANIFEST}, and its dependency {name} is not in {folder}.",
                    f"Run `lake build` in {root}, which fetches dependencies.",
                )
            requirers.append((folder, await package_in(folder)))
    return list(found.values())


def as_overrides(dependencies: Iterable[Dependency], *, fetch: bool) -> bytes:
    """For Lake's `--packages`. With `fetch`, it can clone those that are absent, and no others."""
    entries = [
        d if fetch and d.is_absent else msgspec.structs.replace(d, type="path")
        for d in dependencies
    ]
    return msgspec.json.encode({"version": "1.1.0", "packages": entries})


@contextlib.asynccontextmanager
async def manifest_in_place(lakefile: Path) -> AsyncIterator[None]:
    """Lends an empty manifest to a project that has none."""
    root = lakefile.parent
    if has_manifest(root):
        yield
        return
    manifest = root / MANIFEST
    # The lock keeps another run from taking the manifest away while Lake starts.
    with lakefile.open("rb") as lock:
        await _lock(lock.fileno())
        try:
            with contextlib.suppress(FileExistsError), manifest.open("xb") as file:
                file.write(PLACEHOLDER)
            yield
        finally:
            with contextlib.suppress(OSError):
                if manifest.read_bytes() == PLACEHOLDER:
                    manifest.unlink()


async def _lock(descriptor: int) -> None:
    # NFS gives no such lock to a reader.
    with contextlib.suppress(OSError):
        while True:
            try:
                return fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                await asyncio.sleep(0.02)
