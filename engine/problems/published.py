"""Reads published statements: JSON Lines, or a folder with one statement a file."""

import itertools
import random
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import msgspec

from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.model.repair import modernised
from proofgrove.engine.problems.sets import Problem, Split, Unit
from proofgrove.engine.source.disk import read_source
from proofgrove.engine.source.outline import outline
from proofgrove.engine.source.survey import lean_files

_GROUP = 16
_OPENS = re.compile(r"^open ((?:(?!scoped |in\b)[\w.]+ ?)+)$", re.MULTILINE)


class _Row(msgspec.Struct):
    formal_statement: str
    name: str = ""
    header: str = "import Mathlib\n"
    split: str = ""
    informal_prefix: str = ""


@dataclass(frozen=True)
class Statement:
    label: str
    """Unique in its set."""
    name: str
    imports: tuple[str, ...]
    text: str
    """All but its imports, up to the proof."""
    stands_alone: bool
    """It brings definitions of its own, which could clash with another statement's."""


def _rows(path: Path) -> list[_Row]:
    if path.is_dir():
        return [_Row(read_source(file).text, file.stem, "") for file in lean_files([path])]
    try:
        return msgspec.json.Decoder(_Row).decode_lines(path.read_bytes())
    except (OSError, ValueError) as error:
        raise ProofgroveError(
            f"Cannot read {path}: {error}.", "Name JSON Lines with a `formal_statement` on each."
        ) from error


def _statement(number: int, row: _Row) -> Statement:
    text = f"{row.header}\n{row.informal_prefix}{row.formal_statement}"
    imports = tuple(re.findall(r"^import (\S+)", text, re.MULTILINE))
    text = re.sub(r"^(import |set_option maxHeartbeats ).*\n", "", text, flags=re.MULTILINE)
    # One by one, so that a namespace which the imports lack does not take the others with it.
    text = _OPENS.sub(lambda line: "\n".join(f"open {name}" for name in line[1].split()), text)
    text = modernised(text)
    last = next((c for c in reversed(outline(text)) if c.is_theorem or c.value), None)
    if last:
        text = text[: last.start + last.value_start].rstrip() + " "
    name = row.name or (last.name if last else "")
    stands_alone = not row.formal_statement.startswith("theorem")
    return Statement(f"{number}:{name}", name, imports, text, stands_alone)


def read_statements(
    path: Path, split: Split | Literal["train"], names: Sequence[str] = ()
) -> list[Statement]:
    """A row that names no split is in both `test` and `train`."""

    def is_wanted(named: str) -> bool:
        return {
            "tune": named == "valid",
            "test": named in ("test", ""),
            "train": named != "test",
            "all": True,
        }[split]

    rows = ((number, row) for number, row in enumerate(_rows(path), 1) if is_wanted(row.split))
    return [_statement(number, row) for number, row in rows if not names or row.name in names]


def draw_statements(statements: Sequence[Statement], count: int, seed: int) -> list[Statement]:
    drawn = random.Random(seed).sample(range(len(statements)), min(count, len(statements)))
    return [statements[index] for index in sorted(drawn)]


def _unit(group: Sequence[Statement], project: Path | None, imports: Sequence[str]) -> Unit:
    wanted = imports or dict.fromkeys(module for stated in group for module in stated.imports)
    text = "".join(f"import {module}\n" for module in wanted) + "set_option autoImplicit false\n"
    header, problems = len(text), []
    for statement in group:
        context, text = len(text), text + statement.text
        problems.append(Problem(statement.label, len(text), len(text), context))
    return Unit(None, text, header, tuple(problems), str(project.resolve()) if project else None)


def published_units(
    statements: Sequence[Statement], project: Path | None, imports: Sequence[str]
) -> list[Unit]:
    """`imports`, if there are any, take the place of the statements' own."""
    is_clashing = len({statement.name for statement in statements}) < len(statements)
    size = 1 if is_clashing or any(s.stands_alone for s in statements) else _GROUP
    remaining = iter(statements)
    groups = iter(lambda: [*itertools.islice(remaining, size)], [])
    return [_unit(group, project, imports) for group in groups]
