"""Reads the theorems that stand above a hole, and those in the sources that its file imports."""

import functools
from collections.abc import Iterable
from pathlib import Path

from proofgrove.engine.lean.hole import Hole
from proofgrove.engine.lean.project import FileSetup
from proofgrove.engine.lean.results import Premise
from proofgrove.engine.source.names import WORD
from proofgrove.engine.source.outline import Command, outline


@functools.lru_cache(maxsize=128)
def _theorems_in(path: Path, _version: int) -> dict[str, Command]:
    commands = outline(path.read_text("utf-8", errors="replace"))
    return {command.full_name: command for command in commands if command.is_theorem}


def imported_theorems(setup: FileSetup, premises: Iterable[Premise]) -> list[Command]:
    paths = ((p.full_name, setup.source_of(p.module)) for p in premises if p.module)
    found = (_theorems_in(path, path.stat().st_mtime_ns).get(name) for name, path in paths if path)
    return list(filter(None, found))


class SourceAbove:
    """`own` is the theorem around the hole, or else the goal under its declaration's name."""

    def __init__(self, hole: Hole) -> None:
        commands = outline(hole.source.text[: hole.source.offset(hole.start)])
        name = hole.declaration or "example"
        posed = Command("theorem", name, "", 0, f"theorem {name} {hole.goals[0]}")
        self.own = commands[-1] if commands and commands[-1].is_theorem else posed
        self.theorems = [command for command in commands[:-1] if command.is_theorem]
        self._words = set(WORD.findall(" ".join(theorem.signature for theorem in self.theorems)))

    def mentions(self, name: str) -> bool:
        """Whether the statement of a theorem above has the name's last part."""
        return name.rpartition(".")[2] in self._words
