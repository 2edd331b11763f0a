"""Asks Lake how a file is to be loaded: its imports' files, options and plugins."""

import json
import os
import re
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import msgspec

from proofgrove.engine import programs
from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.folders import nearest
from proofgrove.engine.host import Host
from proofgrove.engine.lean.toolchain import Toolchain

_NEEDS_BUILD = 3
_COMPILED = (b".olean", b".so", b".dylib")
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
    """All that Lean needs to check one file, but for its text."""

    path: Path
    toolchain: Toolchain
    folder: Path
    """Where Lean runs: the project's root, or the folder of a lone file."""
    module: bytes
    """Lean's `ModuleSetup`, as JSON."""

    @cached_property
    def _artifacts(self) -> dict[str, object]:
        return dict(json.loads(self.module)["importArts"])

    def last_build(self) -> int:
        """When an import or a plugin was last built."""
        try:
            return max((os.stat(path).st_mtime_ns for path in self._compiled), default=0)
        except FileNotFoundError:
            return -1

    @cached_property
    def _compiled(self) -> list[bytes]:
        return [part for part in self.module.split(b'"') if part.endswith(_COMPILED)]

    def source_of(self, module: str) -> Path | None:
        """The source file of an imported module."""
        built = re.search(
            r'"([^"]*?)/\.lake/build/', json.dumps(self._artifacts.get(module), ensure_ascii=False)
        )
        root = Path(built[1]) if built else self.toolchain.prefix / "src" / "lean"
        path = root / (module.replace("«", "").replace("»", "").replace(".", "/") + ".lean")
        return path if path.is_file() else None


class _Package(msgspec.Struct):
    name: str
    type: str


class _Manifest(msgspec.Struct, rename="camel"):
    packages: list[_Package] = []
    packages_dir: str = ".lake/packages"


def project_folder(path: Path) -> Path:
    """The folder whose project governs `path`. A dependency belongs to the project that uses it."""
    folder = path if path.is_dir() else path.parent
    if ".lake" in folder.parts:
        return Path(*folder.parts[: folder.parts.index(".lake")])
    return folder


def find_lakefile(path: Path) -> Path | None:
    return nearest(project_folder(path), "lakefile.lean", "lakefile.toml")


def _needs_download(lakefile: Path) -> bool:
    """Lake clones missing dependencies even when told to build nothing."""
    file = lakefile.with_name("lake-manifest.json")
    if not file.exists():
        text = lakefile.read_text(errors="replace")
        return re.search(r"^\s*(\[\[)?require\b", text, re.MULTILINE) is not None
    try:
        manifest = msgspec.json.decode(file.read_bytes(), type=_Manifest)
    except msgspec.MsgspecError as error:
        raise ProofgroveError(f"{file} is damaged: {error}.", "Run `lake update`.") from error
    packages = lakefile.parent / manifest.packages_dir
    return any(
        package.type == "git" and not (packages / package.name.strip("«»")).is_dir()
        for package in manifest.packages
    )


def _needs_mathlib(lakefile: Path, refusal: programs.Finished | None) -> bool:
    """Lake's refusal lists the modules that are out of date."""
    if refusal:
        return "\n- Mathlib" in refusal.errors
    return b"mathlib" in lakefile.read_bytes().lower()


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
    return FileSetup(path, toolchain, path.parent, json.dumps(_LONE_FILE).encode())


async def set_up(
    path: Path, within: Path, text: str | None, toolchain: Toolchain, host: Host, *, build: bool
) -> FileSetup:
    """Sets `path` up in the project that holds `within`. `build` consents to building imports."""
    lakefile = find_lakefile(within)
    if lakefile is None:
        return lone_file(path, toolchain)
    root = lakefile.parent
    header = "" if text is None else await _unsaved_header(path, text, toolchain)

    async def lake(*flags: str) -> programs.Finished:
        command = [toolchain.program("lake"), "setup-file", "--keep-toolchain", *flags, path]
        return await programs.run(
            [*map(str, command), *(["-"] if header else [])],
            folder=root,
            environment=toolchain.environment(),
            feed=header,
        )

    host.status(f"Asking Lake about {path.name}")
    answer = None if _needs_download(lakefile) else await lake("--no-build", "--no-cache")
    if answer is None or answer.status == _NEEDS_BUILD:
        problem = f"The imports of {path.name} are not built, or are out of date."
        if _needs_mathlib(lakefile, answer):
            problem += " Mathlib takes hours to build, and `lake exe cache get` downloads it."
        if not (build or await host.confirm(f"{problem} Build them now?")):
            raise ProofgroveError(problem, f"Run `lake build` in {root}, or pass --build.")
        host.status(f"Building the imports of {path.name}")
        answer = await lake()
    if answer.status != 0:
        raise ProofgroveError(
            f"Lake cannot set up {path.name}:\n{answer.tail}",
            f"Mend the import or the project, so that `lake build` works in {root}.",
        )
    return FileSetup(path, toolchain, root, answer.output.strip().splitlines()[-1].encode())
