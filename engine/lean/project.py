"""Asks Lake how a file is to be loaded: its imports' files, options and plugins."""

import asyncio
import json
import os
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.host import Host
from proofgrove.engine.lean.arguments import Arguments, parse_arguments
from proofgrove.engine.lean.inputs import Fingerprint, Inputs, imported_files, module_path
from proofgrove.engine.lean.lake import Lake, open_project
from proofgrove.engine.lean.lakefile import LAKEFILES, unescaped
from proofgrove.engine.lean.toolchain import PIN_FILE, Toolchain
from proofgrove.engine.runtime import programs
from proofgrove.engine.runtime.folders import nearest

_NEEDS_BUILD = 3
_NO_MODULE = "_unknown"
"""Lake's name for a file that belongs to no library or executable."""
_ATTEMPTS = 3
_LONE_FILE = {
    "name": "_stdin",
    "isModule": False,
    "importArts": {},
    "dynlibs": [],
    "plugins": [],
    "options": {},
}


@dataclass(frozen=True)
class FileSetup:
    """All that Lean needs to check one file as its project's build does, but for its text."""

    path: Path
    toolchain: Toolchain
    folder: Path
    """Where Lean runs: the project's root, or the folder of a lone file."""
    lake_module: bytes
    """The `ModuleSetup` that the build gives to `lean`, as JSON."""
    lean_arguments: tuple[str, ...]
    """What the build gives to `lean` beside it."""
    sources: tuple[Path, ...]
    """The folders that hold the sources of the project's modules."""
    inputs: Inputs
    fingerprint: Fingerprint
    """What the inputs were when the file was set up."""

    @cached_property
    def arguments(self) -> Arguments:
        return parse_arguments(self.lean_arguments)

    @cached_property
    def module(self) -> bytes:
        """A `ModuleSetup` that also says what the arguments say."""
        return msgspec.json.encode(self.arguments.applied_to(msgspec.json.decode(self.lake_module)))

    def source_of(self, module: str) -> Path | None:
        """The source file of an imported module."""
        folders = (*self.sources, self.toolchain.prefix / "src" / "lean")
        paths = (folder / f"{module_path(module)}.lean" for folder in folders)
        return next(filter(Path.is_file, paths), None)


def project_folder(path: Path) -> Path:
    """The folder whose project governs `path`. A dependency belongs to the project that uses it."""
    folder = path if path.is_dir() else path.parent
    if ".lake" in folder.parts:
        return Path(*folder.parts[: folder.parts.index(".lake")])
    return folder


def find_lakefile(path: Path) -> Path | None:
    return nearest(project_folder(path), *LAKEFILES)


def _configuration_files(path: Path) -> Iterator[Path]:
    """The file's lakefile and pin, and each place where a new one would take over."""
    start = project_folder(path)
    for names in (LAKEFILES, (PIN_FILE,)):
        for folder in (start, *start.parents):
            files = [folder / name for name in names]
            yield from files
            if any(map(Path.is_file, files)):
                break


def _searched(folder: Path, known: Sequence[Path]) -> list[Path]:
    """The folders on LEAN_PATH, but for those within `known`."""
    listed = ((folder / x).resolve() for x in os.getenv("LEAN_PATH", "").split(os.pathsep) if x)
    return [path for path in listed if not any(map(path.is_relative_to, known))]


async def _unsaved_header(path: Path, text: str, toolchain: Toolchain) -> str:
    """The text's imports as Lake takes them, if the file on disk holds another text."""
    if path.is_file() and path.read_bytes() == text.encode():
        return ""
    with tempfile.NamedTemporaryFile(suffix=".lean") as copy:
        Path(copy.name).write_bytes(text.encode())
        parsed = await programs.run([toolchain.program("lean"), "--deps-json", copy.name])
    header = json.loads(parsed.output)["imports"][0].get("result")
    return json.dumps(header) if header else ""


def lone_file(path: Path, toolchain: Toolchain) -> FileSetup:
    inputs = Inputs.of(
        _configuration_files(path), searched=_searched(path.parent, [toolchain.prefix])
    )
    module = msgspec.json.encode(_LONE_FILE)
    return FileSetup(path, toolchain, path.parent, module, (), (), inputs, inputs.fingerprint())


async def set_up(
    path: Path, within: Path, text: str | None, toolchain: Toolchain, host: Host, *, build: bool
) -> FileSetup:
    """Sets `path` up in the project that holds `within`. `build` consents to building imports."""
    lakefile = find_lakefile(within)
    if lakefile is None:
        return lone_file(path, toolchain)
    header = "" if text is None else await _unsaved_header(path, text, toolchain)
    host.status(f"Asking Lake about {path.name}")
    previous = None
    for _ in range(_ATTEMPTS):
        started = time.time_ns()
        async with open_project(lakefile, toolchain) as lake:
            module = await _ask(lake, path, header, host, build=build)
            setup = await _complete(lake, path, within, toolchain, module)
        # An input that was written meanwhile may be newer than Lake's answer.
        if setup.fingerprint.newest < started or setup == previous:
            return setup
        previous = setup
    raise ProofgroveError(
        f"The imports of {path.name} keep changing.", "Try again when the build has ended."
    )


async def _ask(lake: Lake, path: Path, header: str, host: Host, *, build: bool) -> dict[str, Any]:
    async def setup_file(*flags: str) -> programs.Finished:
        return await lake.run("setup-file", *flags, path, *(["-"] if header else []), feed=header)

    answer = await setup_file("--no-build")
    if answer.status not in (0, _NEEDS_BUILD) and await _fetch_absent(lake, answer, host):
        answer = await setup_file("--no-build")
    if answer.status == _NEEDS_BUILD:
        problem = f"The imports of {path.name} are not built, or are out of date."
        # Lake's refusal lists the modules that are out of date.
        if "\n- Mathlib" in answer.errors:
            problem += " Mathlib takes hours to build, and `lake exe cache get` downloads it."
        if not (build or await host.confirm(f"{problem} Build them now?")):
            raise ProofgroveError(problem, f"Run `lake build` in {lake.root}, or pass --build.")
        host.status(f"Building the imports of {path.name}")
        answer = await setup_file()
    output = lake.require(answer, f"set up {path.name}").output
    return _LONE_FILE | msgspec.json.decode(output.strip().split("\n")[-1], type=dict[str, Any])


async def _fetch_absent(lake: Lake, failure: programs.Finished, host: Host) -> bool:
    """Offers to clone what is absent if Lake misses it: a manifest may list what nobody needs."""
    absent = {unescaped(d.name): d.url for d in lake.dependencies if d.is_absent}
    if not any(f"{name}: " in unescaped(failure.errors) for name in absent):
        return False
    listing = ", ".join(f"{name} ({url})" for name, url in absent.items())
    problem = f"These dependencies of {lake.root.name} are not downloaded: {listing}."
    if not await host.confirm(f"{problem} Fetch them with Git now?"):
        command = "lake exe cache get" if "mathlib" in absent else "lake build"
        raise ProofgroveError(problem, f"Run `{command}` in {lake.root}, which fetches them.")
    host.status(f"Fetching {', '.join(absent)}")
    lake.require(await lake.run("env", fetch=True), "fetch the dependencies")
    return True


def _first(artifacts: Any) -> str:
    """A module's `.olean`. Newer versions of Lake nest the list that starts with it."""
    return artifacts if isinstance(artifacts, str) else _first(artifacts[0])


async def _complete(
    lake: Lake, path: Path, within: Path, toolchain: Toolchain, module: dict[str, Any]
) -> FileSetup:
    """Adds what `lake setup-file`, which serves editors, leaves out."""
    holders = [f for f in lake.folders if path.is_relative_to(f) and module["name"] != _NO_MODULE]
    owner = max(holders, key=lambda folder: len(folder.parts), default=lake.root)
    build = (await lake.package_in(owner)).build_of(module["name"], path, owner)
    module["options"] = build.options(module["options"])

    oleans = {name: _first(artifacts) for name, artifacts in module["importArts"].items()}
    libraries, sources = await lake.search_paths() if oleans else ([], [])
    loaded = parse_arguments(build.arguments).applied_to(module)
    shared = [x if isinstance(x, str) else x["path"] for x in loaded["plugins"] + loaded["dynlibs"]]
    inputs = Inputs.of(
        [*_configuration_files(within), *lake.settings],
        [*imported_files(oleans, libraries, sources), *(str(lake.root / x) for x in shared)],
        _searched(lake.root, [toolchain.prefix, *lake.folders]),
    )
    return FileSetup(
        path,
        toolchain,
        lake.root,
        msgspec.json.encode(module),
        build.arguments,
        tuple(sources),
        inputs,
        await asyncio.to_thread(inputs.fingerprint),
    )
