"""Runs Lake so that it downloads nothing, and leaves the project's dependencies as they stand."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable
from pathlib import Path

import msgspec

from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.lean.dependencies import (
    MANIFEST,
    OVERRIDES,
    Dependency,
    as_overrides,
    find_dependencies,
    manifest_in_place,
)
from proofgrove.engine.lean.inputs import Inputs
from proofgrove.engine.lean.lakefile import LAKEFILES, Package, parse_package, quote_dotted_keys
from proofgrove.engine.lean.toolchain import Toolchain
from proofgrove.engine.runtime import programs
from proofgrove.engine.runtime.folders import cache_folder, digest, store_cached

_KEPT_ANSWERS = 128


class Lake:
    def __init__(self, root: Path, toolchain: Toolchain, scratch: Path) -> None:
        self.root = root
        self.dependencies: list[Dependency] = []
        self._toolchain = toolchain
        self._scratch = scratch
        self._packages: dict[Path, Package] = {}
        # Even under --no-cache, Lake has curl fetch artifacts that its cache knows to be remote.
        (scratch / "bin").mkdir()
        (scratch / "bin" / "curl").symlink_to(shutil.which("false") or "/usr/bin/false")

    @property
    def folders(self) -> list[Path]:
        """Each package's folder, the root's first."""
        return [self.root, *((self.root / d.dir).resolve() for d in self.dependencies)]

    @property
    def settings(self) -> list[Path]:
        """The files by which Lake configures the project, be they there or not."""
        lakefiles = [folder / name for folder in self.folders for name in LAKEFILES]
        return [
            *lakefiles,
            self.root / MANIFEST,
            self.root / OVERRIDES,
            *_compiled_lakefiles(self.root),
        ]

    async def run(
        self, command: str, *words: str | Path, feed: str = "", fetch: bool = False
    ) -> programs.Finished:
        """`fetch` lets Lake clone the dependencies that are absent."""
        overrides = self._scratch / "packages.json"
        overrides.write_bytes(as_overrides(self.dependencies, fetch=fetch))
        # `lake env` takes all that follows it for a command, so the flags come first.
        flags = ["--keep-toolchain", "--no-cache", f"--packages={overrides}"]
        return await self._run(self.root, *flags, command, *words, feed=feed, fetch=fetch)

    async def search_paths(self) -> tuple[list[Path], list[Path]]:
        """The folders of the packages' compiled modules, and those of their sources."""

        async def ask() -> str:
            lines = self.require(await self.run("env"), "list its folders").output.splitlines()
            return "\n".join(x for x in lines if x.startswith(("LEAN_PATH=", "LEAN_SRC_PATH=")))

        def identity() -> object:
            return self.folders, Inputs.of(self.settings).fingerprint().settings

        values = dict(x.split("=", 1) for x in (await self._cached(identity, ask)).splitlines())
        libraries, sources = (
            [(self.root / x).resolve() for x in values.get(name, "").split(os.pathsep) if x]
            for name in ("LEAN_PATH", "LEAN_SRC_PATH")
        )
        return libraries, sources

    async def package_in(self, folder: Path) -> Package:
        if folder not in self._packages:
            self._packages[folder] = await self._read_package(folder)
        return self._packages[folder]

    async def _read_package(self, folder: Path) -> Package:
        lean, toml = (folder / name for name in LAKEFILES)
        if not lean.is_file():
            return parse_package(toml.read_text("utf-8", errors="replace"), toml)

        def identity() -> object:
            return lean, Inputs.of([lean, *_compiled_lakefiles(folder)]).fingerprint().settings

        translation = await self._cached(identity, lambda: self._translate(folder))
        return parse_package(quote_dotted_keys(translation), lean)

    def require(self, answer: programs.Finished, task: str) -> programs.Finished:
        if answer.status != 0:
            raise ProofgroveError(
                f"Lake cannot {task}:\n{answer.tail}",
                f"Mend the import or the project, so that `lake build` works in {self.root}.",
            )
        return answer

    async def _translate(self, folder: Path) -> str:
        """This loads no dependency."""
        with tempfile.TemporaryDirectory(dir=self._scratch) as scratch:
            translation, place = Path(scratch, "translation.toml"), folder
            if folder != self.root:
                # Read as a project of its own, a dependency would be configured afresh.
                place = Path(scratch, "package")
                place.mkdir()
                for entry in folder.iterdir():
                    if entry.name != ".lake":
                        (place / entry.name).symlink_to(entry)
            answer = await self._run(place, "translate-config", "toml", translation)
            self.require(answer, f"read {folder / LAKEFILES[0]}")
            return translation.read_text("utf-8")

    async def _cached(
        self, identity: Callable[[], object], ask: Callable[[], Awaitable[str]]
    ) -> str:
        """Lake's answer, which is kept for as long as `identity` gives the same."""
        before = identity()
        file = cache_folder() / "lake" / digest(self._toolchain.prefix, before)
        with contextlib.suppress(OSError, msgspec.MsgspecError):
            return msgspec.json.decode(file.read_bytes(), type=str)
        answer = await ask()
        if identity() == before:
            store_cached(file, msgspec.json.encode(answer), _KEPT_ANSWERS)
        return answer

    async def _run(
        self, folder: Path, *words: str | Path, feed: str = "", fetch: bool = False
    ) -> programs.Finished:
        environment = self._toolchain.environment()
        environment["PATH"] = f"{self._scratch / 'bin'}{os.pathsep}{environment['PATH']}"
        if not fetch:
            environment["GIT_ALLOW_PROTOCOL"] = "none"
        command = [self._toolchain.program("lake"), *words]
        return await programs.run(command, folder=folder, environment=environment, feed=feed)


def _compiled_lakefiles(root: Path) -> list[Path]:
    """Lake's compiled lakefiles, which hold what `-K` or the environment said at the time."""
    return [root / ".lake/lakefile.olean", *sorted(root.glob(".lake/config/*/lakefile.olean"))]


@contextlib.asynccontextmanager
async def open_project(lakefile: Path, toolchain: Toolchain) -> AsyncIterator[Lake]:
    with tempfile.TemporaryDirectory() as scratch:
        lake = Lake(lakefile.parent, toolchain, Path(scratch))
        try:
            package = await lake.package_in(lake.root)
            if package.manifest_file not in (None, MANIFEST):
                raise ProofgroveError(
                    f"{lakefile} sets `manifestFile`, which only some versions of Lake follow.",
                    f"Remove the setting, and name the manifest {MANIFEST}.",
                )
            async with manifest_in_place(lakefile):
                lake.dependencies = await find_dependencies(lake.root, package, lake.package_in)
                yield lake
        except OSError as error:
            raise ProofgroveError(
                f"Cannot set up the project in {lake.root}: {error}.",
                "Check the permissions and the free space, and that `lake build` works there.",
            ) from error
