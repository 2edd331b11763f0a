"""What a package's lakefile declares, in the terms of Lake's TOML format."""

import json
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from proofgrove.engine.errors import ProofgroveError

LAKEFILES = ("lakefile.lean", "lakefile.toml")
"""Where there are both, Lake reads the first."""

_STRING = r'"(?:[^"\\]|\\.)*"'
_KEY = rf"(?:[\w-]+|{_STRING})"
_DOTTED_KEY_OR_STRING = re.compile(rf"({_KEY}(?:\.{_KEY})+)(?= = )|{_STRING}")


class _Option(msgspec.Struct):
    name: str
    value: Any


_Options = dict[str, Any] | list[_Option | tuple[str, Any]]


def unescaped(name: str) -> str:
    return name.replace("«", "").replace("»", "")


def _flattened(options: _Options, prefix: str = "") -> Iterator[tuple[str, object]]:
    if isinstance(options, list):
        options = dict((o.name, o.value) if isinstance(o, _Option) else o for o in options)
    for name, value in options.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield unescaped(prefix + name), value


def _is_within(module: str, root: str) -> bool:
    return f"{module}.".startswith(f"{root}.")


def _matches(module: str, glob: str) -> bool:
    if glob.endswith((".+", ".*")):
        return _is_within(module, glob[:-2]) and (glob[-1] == "*" or module != glob[:-2])
    return module == glob


class _Target(msgspec.Struct, rename="camel"):
    name: str = ""
    src_dir: str = "."
    lean_options: _Options = {}
    more_server_options: _Options = {}
    more_lean_args: list[str] = []
    weak_lean_args: list[str] = []


class _Library(_Target):
    roots: list[str] | None = None
    globs: list[str] | str | None = None

    def builds(self, module: str) -> bool:
        roots = [self.name] if self.roots is None else self.roots
        globs = [self.globs] if isinstance(self.globs, str) else self.globs

        def is_matched(name: str) -> bool:
            return any(_matches(name, unescaped(g)) for g in (roots if globs is None else globs))

        return is_matched(module) or any(
            _is_within(module, root) and is_matched(root) for root in map(unescaped, roots)
        )


class _Executable(_Target):
    root: str | None = None

    def builds(self, module: str) -> bool:
        return module == unescaped(self.root or self.name)


class _Source(msgspec.Struct, rename="camel"):
    dir: str | None = None
    sub_dir: str | None = None


class Requirement(msgspec.Struct, rename="camel"):
    name: str
    path: str | None = None
    sub_dir: str | None = None
    git: str | _Source | None = None
    source: _Source = msgspec.field(default_factory=_Source)

    def folder(self, requirer: Path, packages: Path) -> Path:
        """Where Lake keeps the package."""
        if (path := self.path or self.source.dir) is not None:
            return requirer / path
        source = self.git if isinstance(self.git, _Source) else self.source
        return packages / unescaped(self.name) / (self.sub_dir or source.sub_dir or "")


class Package(_Target):
    packages_dir: str = ".lake/packages"
    manifest_file: str | None = None
    require: list[Requirement] = []
    libraries: list[_Library] = msgspec.field(default=[], name="lean_lib")
    executables: list[_Executable] = msgspec.field(default=[], name="lean_exe")

    def build_of(self, module: str, file: Path, folder: Path) -> "Build":
        """How the package in `folder` builds a file, which Lake knows as `module`."""
        module = unescaped(module)
        targets: list[_Library | _Executable] = [*self.executables, *self.libraries]
        owners = [target for target in reversed(targets) if target.builds(module)]
        # Targets may have modules of the same name, each in a folder of its own.
        sources = file.parents[: module.count(".") + 1][-1]
        owners.sort(
            key=lambda target: (folder / self.src_dir / target.src_dir).resolve() != sources
        )
        return Build([self, *owners[:1]])


class Build(msgspec.Struct):
    levels: list[_Target]
    """The package, and then the library or executable, if the file belongs to one."""

    @property
    def arguments(self) -> tuple[str, ...]:
        weak = (word for level in self.levels for word in level.weak_lean_args)
        return (*weak, *(word for level in self.levels for word in level.more_lean_args))

    def options(self, reported: dict[str, object]) -> dict[str, object]:
        """The build's options, from those that `lake setup-file` reports for an editor."""
        editors = {
            name for level in self.levels for name, _ in _flattened(level.more_server_options)
        }
        built = dict(pair for level in self.levels for pair in _flattened(level.lean_options))
        return {
            name: built[unescaped(name)] if unescaped(name) in editors else value
            for name, value in reported.items()
            if unescaped(name) in built or unescaped(name) not in editors
        }


def quote_dotted_keys(text: str) -> str:
    """Lake writes `pp.proofs` beside `pp.proofs.withType`, which TOML allows only in quotes."""
    return _DOTTED_KEY_OR_STRING.sub(
        lambda m: json.dumps(m[1].replace('"', ""), ensure_ascii=False) if m[1] else m[0], text
    )


def parse_package(text: str, lakefile: Path) -> Package:
    try:
        return msgspec.convert(tomllib.loads(text), Package)
    except (tomllib.TOMLDecodeError, msgspec.MsgspecError) as error:
        raise ProofgroveError(
            f"{lakefile} is not a valid lakefile: {error}.",
            f"Mend it, so that `lake build` works in {lakefile.parent}.",
        ) from error
