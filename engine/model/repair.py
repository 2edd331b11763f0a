"""Repairs a model's proof at the place where Lean rejected it."""

import re
import tomllib
from collections.abc import Awaitable, Callable
from pathlib import Path

from proofgrove.engine.lean.error_classes import unknown_name
from proofgrove.engine.lean.results import Fault
from proofgrove.engine.source.layout import indent_of
from proofgrove.engine.source.names import rename

_BIG_OPERATOR = re.compile(r"([∑∏] *\(?[^,∈\n]+?) in ")
_SPELLINGS = tomllib.loads(Path(__file__).with_name("spellings.toml").read_text("utf-8"))


def modernised(text: str) -> str:
    """`∑ i in s` is written `∑ i ∈ s` today, and `Complex.abs` is the norm."""
    return rename(_BIG_OPERATOR.sub(r"\1 ∈ ", text), "Complex.abs", "norm")


def _rename(text: str, old: str, new: str) -> str:
    return rename(text, old, new).replace("← ← ", "")


def _without_rest_of_block(text: str, line: int) -> str:
    """A sorry stands for the line and what follows it in its block, so that the outline parses."""
    lines = text.split("\n")
    if line > len(lines) or not (margin := indent_of(lines[line - 1])):
        return text
    end = line
    while end < len(lines) and (indent_of(lines[end]) >= margin or not lines[end].strip()):
        end += 1
    start = line - 1 if lines[line - 1].strip() != "sorry" else line - 2
    if start < 1 or not indent_of(lines[start]):
        return text
    return "\n".join([*lines[:start], " " * indent_of(lines[start]) + "sorry", *lines[end:]])


async def repairs(
    text: str, fault: Fault, resembling: Callable[[str], Awaitable[list[str]]]
) -> list[str]:
    """Other versions of `text`, each of which may get past the fault."""
    line = fault.place.line if fault.place else 1
    if name := unknown_name(fault):
        known = _SPELLINGS["renamed"].get(name) or name.replace("not_mem", "notMem")
        names = [known] if known != name else await resembling(name)
        versions = [_rename(text, name, other) for other in names]
    elif fault.kind == "syntax":
        modern = modernised(text)
        versions = [modern if modern != text else _without_rest_of_block(text, line)]
    else:
        culprit = "".join(text.split("\n")[line - 1 : line])
        changed = _SPELLINGS["changed"].items()
        versions = [_rename(text, old, new) for old, new in changed if old in culprit]
    return [version for version in versions if version != text]
