"""Theorems whose proofs are hidden, and how to sample them from Lean sources."""

import hashlib
import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, Self

from proofgrove.engine.source.disk import read_source
from proofgrove.engine.source.outline import outline
from proofgrove.engine.source.survey import lean_files
from proofgrove.engine.source.text import Source

Split = Literal["tune", "test", "all"]

MASK = ":= by\n  "


@dataclass(frozen=True)
class Problem:
    name: str
    start: int
    stop: int
    """The extent of its proof in the unit's text."""
    context: int = 0
    """Where its own context starts. What lies between the unit's header and this is hidden."""
    is_sorry: bool = False
    """Whether it is a sorry of the text itself, which needs no mask."""


@dataclass(frozen=True)
class Unit:
    """Problems that share a file, and so a worker."""

    path: str | None
    """None for a published set, whose text is in no file."""
    text: str
    header: int
    problems: tuple[Problem, ...]
    project: str | None = None
    """Where a published set finds its imports."""

    def only(self, problems: Iterable[Problem]) -> Self:
        """In file order, in which a worker poses them fastest."""
        return replace(self, problems=tuple(sorted(problems, key=lambda problem: problem.start)))

    def above(self, problem: Problem) -> str:
        """The text up to the problem's hole."""
        own = self.text[max(problem.context, self.header) : problem.start]
        return self.text[: self.header] + own + ("" if problem.is_sorry else MASK)

    def posed(self, problem: Problem) -> tuple[Source, int]:
        """All that the prover may see, and the offset of the hole. A mask hides what follows."""
        above = self.above(problem)
        return Source(self.text if problem.is_sorry else f"{above}sorry\n"), len(above)

    def solved(self, fills: Mapping[Problem, str]) -> Source:
        """The text up to the last of these problems, with the given texts as their proofs."""
        pieces, position = [self.text[: self.header]], self.header
        for problem in sorted(fills, key=lambda problem: problem.start):
            pieces += [
                self.text[max(position, problem.context) : problem.start],
                MASK,
                fills[problem],
                "\n",
            ]
            position = problem.stop
        return Source("".join(pieces))


def _split_of(name: str) -> Split:
    return "tune" if hashlib.sha256(name.encode()).digest()[0] % 2 else "test"


def label_of(path: Path) -> str:
    return "/".join(path.resolve().parts[-3:]).removesuffix(".lean")


def theorems_of(path: Path) -> Unit:
    text, label = read_source(path).text, label_of(path)
    problems = [
        Problem(f"{label}:{c.full_name}", c.start + c.value_start, c.start + len(c.text))
        for c in outline(text)
        if c.is_theorem and c.value
    ]
    return Unit(str(path.resolve()), text, 0, tuple(problems))


def draw(units: Iterable[Unit], count: int, per_file: int, seed: int) -> list[Unit]:
    """`count` problems, from files that are drawn in proportion to their problems."""
    rng, chosen = random.Random(seed), []
    stocked = [unit for unit in units if unit.problems]
    for unit in sorted(stocked, key=lambda unit: rng.expovariate(len(unit.problems))):
        if drawn := rng.sample(unit.problems, min(per_file, len(unit.problems), count)):
            chosen.append(unit.only(drawn))
            count -= len(drawn)
    return chosen


def files_in(paths: Sequence[Path], split: Split) -> list[Path]:
    """A file is wholly in one split."""
    return [path for path in lean_files(paths) if split in ("all", _split_of(label_of(path)))]


def sample_sources(
    paths: Sequence[Path], split: Split, count: int, per_file: int, seed: int
) -> list[Unit]:
    return draw(map(theorems_of, files_in(paths, split)), count, per_file, seed)
