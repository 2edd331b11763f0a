"""The files on which a set-up rests, and whether they are still what they were."""

import contextlib
import functools
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from proofgrove.engine.lean.dependencies import PLACEHOLDER
from proofgrove.engine.lean.lakefile import unescaped
from proofgrove.engine.runtime.folders import digest
from proofgrove.engine.source.disk import content_digest, earlier_versions


@dataclass(frozen=True)
class Fingerprint:
    settings: str
    stamps: str
    sources: dict[str, str]
    newest: int = field(compare=False)
    """When any of the files was last written, in nanoseconds."""

    def differs_from(self, earlier: Self) -> bool:
        """The proofs that this process wrote do not count, as they change no statement."""
        return (
            (self.settings, self.stamps) != (earlier.settings, earlier.stamps)
            or self.sources.keys() != earlier.sources.keys()
            or any(
                earlier.sources[file] not in (version, *earlier_versions(version))
                for file, version in self.sources.items()
            )
        )


@dataclass(frozen=True)
class Inputs:
    settings: tuple[str, ...]
    """Compared by content, as a checkout or an editor may write them again unchanged."""
    sources: tuple[str, ...] = ()
    """The user's own imported modules, which are also compared by content."""
    stamped: tuple[str, ...] = ()
    """Compiled and downloaded files. There may be thousands, so time and size stand for them."""
    searched: tuple[str, ...] = ()
    """Folders in which Lean finds imports by itself, so that any module there may be one."""

    @classmethod
    def of(
        cls, settings: Iterable[Path], imported: Sequence[str] = (), searched: Iterable[Path] = ()
    ) -> Self:
        def is_own_source(file: str) -> bool:
            return file.endswith(".lean") and "/.lake/" not in file

        return cls(
            tuple(map(str, settings)),
            tuple(filter(is_own_source, imported)),
            tuple(file for file in imported if not is_own_source(file)),
            tuple(map(str, searched)),
        )

    def fingerprint(self) -> Fingerprint:
        times = [0]

        def stamps(files: Iterable[str]) -> Iterator[tuple[str, int, int]]:
            for file in files:
                try:
                    status = os.stat(file)
                except OSError:
                    continue
                times.append(status.st_mtime_ns)
                yield file, status.st_mtime_ns, status.st_size

        settings = {}
        for path in map(Path, self.settings):
            with contextlib.suppress(OSError):
                if (content := path.read_bytes()) != PLACEHOLDER:
                    settings[path] = content_digest(content)
                    times.append(path.stat().st_mtime_ns)
        sources = {stamp[0]: _version(*stamp) for stamp in stamps(self.sources)}
        stamped = list(stamps((*self.stamped, *_modules_in(self.searched))))
        return Fingerprint(digest(settings), digest(stamped), sources, max(times))


@functools.lru_cache(maxsize=1 << 15)
def _version(file: str, *_stamp: int) -> str:
    """A file is read again only once its time or size has changed."""
    try:
        return content_digest(Path(file).read_bytes())
    except OSError:
        return ""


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


def imported_files(
    oleans: Mapping[str, str], libraries: Sequence[Path], sources: Sequence[Path]
) -> Iterator[str]:
    """Each import's compiled file, its source, and Lake's trace of its build.

    A file in Lake's artifact cache never changes. The trace does, and stays in one of `libraries`.
    """

    @functools.cache
    def holders(top: str) -> list[tuple[str, str]]:
        places = [(x, ".trace") for x in libraries] + [(x, ".lean") for x in sources]
        return [
            (str(folder), suffix)
            for folder, suffix in dict.fromkeys(places)
            if (folder / top).is_dir() or (folder / f"{top}{suffix}").is_file()
        ]

    for module, olean in oleans.items():
        yield olean
        path = module_path(module)
        for folder, suffix in holders(path.partition("/")[0]):
            yield f"{folder}/{path}{suffix}"
