"""The files on which a set-up rests, and whether they are still what they were."""

import contextlib
import functools
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from proofgrove.engine.folders import digest
from proofgrove.engine.lean.dependencies import PLACEHOLDER
from proofgrove.engine.lean.lakefile import unescaped


@dataclass(frozen=True)
class Fingerprint:
    settings: str
    compiled: str
    newest: int = field(compare=False)
    """When any of the files was last written, in nanoseconds."""


@dataclass(frozen=True)
class Inputs:
    """No source of a module is among them: until it is built again, nothing imported changes."""

    settings: tuple[str, ...]
    """Compared by content, as a checkout or an editor may write them again unchanged."""
    compiled: tuple[str, ...]
    """Compared by time and size, as there may be thousands."""
    searched: tuple[str, ...]
    """Folders in which Lean finds imports by itself, so that any module there may be one."""

    @classmethod
    def of(
        cls, settings: Iterable[Path], compiled: Iterable[str] = (), searched: Iterable[Path] = ()
    ) -> Self:
        return cls(tuple(map(str, settings)), tuple(compiled), tuple(map(str, searched)))

    def fingerprint(self) -> Fingerprint:
        contents, newest = {}, 0
        for path in map(Path, self.settings):
            with contextlib.suppress(OSError):
                if (content := path.read_bytes()) != PLACEHOLDER:
                    contents[path], newest = content, max(newest, path.stat().st_mtime_ns)
        stamps = {}
        for file in (*self.compiled, *_modules_in(self.searched)):
            try:
                status = os.stat(file)
            except OSError:
                continue
            stamps[file], newest = (
                (status.st_mtime_ns, status.st_size),
                max(newest, status.st_mtime_ns),
            )
        return Fingerprint(digest(contents), digest(stamps), newest)


def _modules_in(folders: Iterable[str]) -> Iterator[str]:
    seen = set()
    for top in folders:
        for folder, below, names in os.walk(top, followlinks=True):
            if (real := os.path.realpath(folder)) in seen:
                below.clear()
                continue
            seen.add(real)
            below[:] = sorted(name for name in below if not name.startswith("."))
            yield from (f"{folder}/{name}" for name in sorted(names) if name.endswith(".olean"))


def module_path(module: str) -> str:
    """Without a suffix. A dot between « and » divides nothing."""
    if "«" not in module:
        return module.replace(".", "/")
    return unescaped("/".join(re.findall(r"(?:«.*?»|[^.])+", module)))


def is_in_place(module: str, olean: str) -> bool:
    """Otherwise it is in Lake's artifact cache, under a name made from its content."""
    return olean.endswith(f"/{module_path(module)}.olean")


def build_products(oleans: Mapping[str, str], libraries: Sequence[Path]) -> Iterator[str]:
    """Each import's compiled file, and Lake's trace of its build.

    A file in the artifact cache never changes. The trace does, and stays in one of `libraries`.
    """

    @functools.cache
    def holders(top: str) -> list[Path]:
        return [x for x in libraries if (x / top).is_dir() or (x / f"{top}.trace").is_file()]

    for module, olean in oleans.items():
        yield olean
        if is_in_place(module, olean):
            yield f"{olean.removesuffix('.olean')}.trace"
        else:
            path = module_path(module)
            yield from (f"{library}/{path}.trace" for library in holders(path.partition("/")[0]))
