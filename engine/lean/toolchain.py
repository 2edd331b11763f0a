"""Finds the Lean that a file is meant to be checked with."""

import os
import re
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.host import Host
from proofgrove.engine.lean import conda, elan
from proofgrove.engine.runtime import programs
from proofgrove.engine.runtime.folders import nearest

TESTED_VERSIONS = ("4.33.0",)
PIN_FILE = "lean-toolchain"


@dataclass(frozen=True)
class Toolchain:
    prefix: Path
    version: str
    origin: str
    variables: tuple[tuple[str, str], ...] = ()
    """What elan would add to the environment of the toolchain's programs."""

    def last_build(self) -> float:
        """Changes when the toolchain is installed again, or a linked one is built again."""
        files = self.program("lean"), self.prefix / "lib" / "lean" / "Init.olean"
        return max((file.stat().st_mtime for file in files if file.exists()), default=0)

    def program(self, name: str) -> Path:
        return self.prefix / "bin" / name

    def environment(self) -> dict[str, str]:
        """Puts the toolchain first, so that Lake finds its C compiler and not elan's proxies."""
        return _prepend({**os.environ, **dict(self.variables)}, "PATH", self.prefix / "bin")

    def worker_environment(self) -> dict[str, str]:
        environment = self.environment()
        for variable in ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"):
            _prepend(environment, variable, self.prefix / "lib" / "lean")
        return environment


def _prepend(environment: dict[str, str], variable: str, folder: Path) -> dict[str, str]:
    environment[variable] = os.pathsep.join(filter(None, [str(folder), environment.get(variable)]))
    return environment


@dataclass(frozen=True)
class Pin:
    """A project's `lean-toolchain`."""

    file: Path
    name: str

    @property
    def version(self) -> str:
        return self.name.rpartition(":")[2].removeprefix("v")


def find_pin(folder: Path) -> Pin | None:
    file = nearest(folder, PIN_FILE)
    name = file.read_text("utf-8-sig", errors="replace").strip() if file else ""
    return Pin(file, name.splitlines()[0].strip()) if file and name else None


def _release(version: str) -> str:
    return version.partition("-rc")[0]


def _at(prefix: Path, origin: str) -> Toolchain | None:
    header = prefix / "include" / "lean" / "version.h"
    if not (header.is_file() and (prefix / "bin" / "lean").is_file()):
        return None
    version = re.search(r'LEAN_VERSION_STRING "([^"]+)"', header.read_text())
    return Toolchain(prefix, version[1], origin) if version else None


def _from_elan(name: str, origin: str) -> Toolchain | None:
    for folder in elan.installed(name):
        if toolchain := _at(folder.resolve(), origin):
            return replace(toolchain, variables=elan.variables(folder))
    return None


async def _describe(lean: Path, origin: str) -> Toolchain | None:
    """Lean takes as long to start as a small file takes to check, so only a wrapper is asked."""
    program = lean.resolve()
    if (direct := _at(program.parent.parent, origin)) and direct.program("lean") == program:
        return direct
    if not elan.is_proxy(lean):
        found = await programs.run(
            [lean, "--print-prefix"], folder=Path("/"), environment=elan.disabled()
        )
        if found.status == 0:
            return _at(Path(found.output.strip()), origin)
    return _from_elan(elan.default_name(), origin)


async def _installed(pin: Pin | None, version: str) -> Toolchain | None:
    """The pinned toolchain if elan has it, else the best other Lean on this machine."""
    if pin and (pinned := _from_elan(pin.name, "elan")):
        return pinned
    lean = shutil.which("lean")
    on_path = await _describe(Path(lean).absolute(), "PATH") if lean else None
    if on_path and (not pin or on_path.version == pin.version):
        return on_path
    cached = conda.installed_lean(version)
    return await _describe(cached, "conda-forge") if cached else on_path


async def find_toolchain(folder: Path, host: Host, *, any_lean: bool, install: bool) -> Toolchain:
    """`install` consents beforehand to a download, should there be no Lean at all."""
    pin = find_pin(folder)
    wanted = _release(pin.version) if pin and not any_lean else TESTED_VERSIONS[-1]
    toolchain = await _installed(pin, wanted)
    if toolchain is None and re.fullmatch(r"[\d.]+", wanted):
        question = f"No Lean was found. Install Lean {wanted} from conda-forge into your cache?"
        if install or await host.confirm(question):
            host.notice(f"Installing Lean {wanted} from conda-forge.")
            toolchain = await _describe(await conda.install_lean(wanted), "conda-forge")
    if toolchain is None:
        raise ProofgroveError(
            f"Lean {wanted} is not installed.",
            "Install it with elan, or run `proofgrove doctor --install-lean` to get conda-forge's.",
        )
    if pin and toolchain.origin != "elan" and toolchain.version != pin.version:
        mismatch = f"{pin.file} pins {pin.name}, which is not installed."
        if not any_lean and _release(toolchain.version) != _release(pin.version):
            raise ProofgroveError(
                mismatch,
                f"Run `elan toolchain install {pin.name}`, "
                f"or pass --any-lean to check with Lean {toolchain.version}.",
            )
        host.notice(f"{mismatch} Checking with Lean {toolchain.version} instead.")
    return toolchain
