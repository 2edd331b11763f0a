"""Reads elan's folder. Elan itself is never run, as it installs whatever toolchain it misses."""

import contextlib
import os
import re
import tomllib
from pathlib import Path

_NAME = re.compile(r"(?:([\w-]+/[\w-]+):)?(\w[\w.-]*)")
_RELEASES = {
    "stable": r"v\d+\.\d+\.\d+",
    "beta": r"v\d+\.\d+\.\d+-rc\d+",
    "nightly": r"nightly-.+",
}


def _home() -> Path:
    return Path(os.getenv("ELAN_HOME") or Path.home() / ".elan").absolute()


def installed(name: str) -> list[Path]:
    """The folders that may hold the toolchain, best first. A channel means its newest release."""
    # A pin is the project's text, and a path in it would choose a program to run.
    if not (parts := _NAME.fullmatch(name)):
        return []
    toolchains, origin, release = _home() / "toolchains", parts[1] or "leanprover/lean4", parts[2]
    linked = toolchains / release
    if release.startswith("nightly"):
        origin = f"{origin.removesuffix('-nightly')}-nightly"
    stem = f"{origin.replace('/', '--')}---"
    pattern = _RELEASES.get(release, "v" * release[0].isdigit() + re.escape(release))
    releases = sorted(
        (x for x in toolchains.glob(f"{stem}*") if re.fullmatch(pattern, x.name[len(stem) :])),
        key=lambda folder: [int(number) for number in re.findall(r"\d+", folder.name)],
        reverse=True,
    )
    # Older versions of elan name the folder as the toolchain was spelled, be it a channel.
    as_spelled = toolchains / name.replace("/", "--").replace(":", "---")
    return [*[linked] * linked.is_symlink(), *releases, as_spelled]


def default_name() -> str:
    """The toolchain that elan's `lean` stands for outside any project."""
    if name := os.getenv("ELAN_TOOLCHAIN"):
        return name
    with contextlib.suppress(OSError, ValueError):
        settings = tomllib.loads((_home() / "settings.toml").read_text("utf-8"))
        return str(settings.get("default_toolchain", ""))
    return ""


def is_proxy(program: Path) -> bool:
    return program.resolve().name.startswith("elan") or program.with_name("elan").exists()


def disabled() -> dict[str, str]:
    """An environment in which elan stops at once, as it cannot make its folder."""
    return {**os.environ, "ELAN_HOME": os.devnull}


def variables(toolchain: Path) -> tuple[tuple[str, str], ...]:
    """By these, Lake finds the artifact cache that the user's own builds have filled."""
    name = toolchain.name.replace("---", ":").replace("--", "/")
    return ("ELAN_HOME", str(_home())), ("ELAN_TOOLCHAIN", name)
