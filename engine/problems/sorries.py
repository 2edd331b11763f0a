"""Takes the sorries that stand in Lean files as problems."""

import random
import re
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from proofgrove.engine.problems.sets import Problem, Split, Unit, draw, files_in, label_of
from proofgrove.engine.source.disk import read_source
from proofgrove.engine.source.outline import blank_comments, outline

# It may find too much. Lean decides what is a hole, when the problem is posed.
_SORRY = re.compile(r'"(?:[^"\\]|\\.)*"|\'\\?"\'|(?<![\w.`])(sorry|admit)(?![\w\'?!])', re.DOTALL)
_GROUP = 10
"""The most sorries whose results an interruption can lose."""


def _sorries_of(path: Path, label: str) -> Unit:
    source, problems = read_source(path), []
    commands = outline(source.text)
    for found in _SORRY.finditer(blank_comments(source.text)):
        if found[1]:
            start, place = found.start(), source.place(found.start())
            owner = next((c for c in reversed(commands) if c.start <= start), None)
            declaration = (owner.full_name if owner.name else owner.keyword) if owner else ""
            name = f"{label}:{place.line}:{place.column + 1}:{declaration}"
            problems.append(Problem(name, start, found.end(), is_sorry=True))
    return Unit(str(path.resolve()), source.text, 0, tuple(problems))


def _drawn_evenly(units: Sequence[Unit], count: int, seed: int) -> list[Unit]:
    """A larger count keeps the problems of a smaller one, so that a run can be extended."""
    problems = [problem for unit in units for problem in unit.problems]
    random.Random(seed).shuffle(problems)
    drawn = set(problems[:count])
    return [unit.only(drawn.intersection(unit.problems)) for unit in units]


def sample_sorries(
    paths: Sequence[Path], split: Split, count: int | None, per_file: int | None, seed: int
) -> list[Unit]:
    """All of them, unless a limit is given. The units of one file follow each other."""
    labels = {path: label_of(path) for path in files_in(paths, split)}
    uses = Counter(labels.values())
    units = [
        _sorries_of(path, label if uses[label] == 1 else str(path.resolve().with_suffix("")))
        for path, label in labels.items()
    ]
    count = count or sys.maxsize
    units = draw(units, count, per_file, seed) if per_file else _drawn_evenly(units, count, seed)
    return [
        unit.only(unit.problems[first : first + _GROUP])
        for unit in units
        for first in range(0, len(unit.problems), _GROUP)
    ]
