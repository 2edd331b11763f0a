"""Finds the Lean files under the paths that the user names, and those worth opening."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.runtime.failures import explained
from proofgrove.engine.runtime.folders import real_path
from proofgrove.engine.source.disk import read_source
from proofgrove.engine.source.outline import blank_comments
from proofgrove.engine.source.text import Source

_SORRY_WORDS = (
    r"[sS]orry|admit"
    r"|(?<![\w.])(?:apply\?|rw\?|(?:stop|hint|plausible|slim_check|impossible .*\bby)\b)"
)
_SYNTAX = r"\b(?:syntax|macro|elab|notation3?|prefix|postfix|infix[lr]?)[\s:]"
_RULES = r"\b(?:macro|elab)_rules\b"
_ELABORATOR = r": *(?:\w+\.)*(?:Tactic|Macro|TermElab|CommandElab)\b"
_KEYWORD = re.compile(r'(?:\A[^"]*|<\|>\s*&?)" *([^" ]+)')


@dataclass(frozen=True)
class SurveyedFile:
    path: Path
    source: Source
    problem: ProofgroveError | None = None
    """Why the file cannot be read, or the folder listed. The source is then empty."""


def survey(paths: Iterable[Path]) -> list[SurveyedFile]:
    return [_read(path, problem) for path, problem in _found(paths)]


def lean_files(paths: Iterable[Path]) -> list[Path]:
    """For work that cannot leave a folder out."""
    found = _found(paths)
    if problem := next((problem for _, problem in found if problem), None):
        raise problem
    return [path for path, _ in found]


def sorry_words(sources: Iterable[Source]) -> re.Pattern[str]:
    """What may leave a sorry: Lean's own words, and the keywords that `sources` define by them.

    It may find too much, as Lean decides what is a sorry.
    """
    texts = (source.text for source in sources)
    definitions = _definitions([text for text in texts if re.search(f"{_SYNTAX}|{_RULES}", text)])
    words = _SORRY_WORDS
    while found := [word for word, text in definitions.items() if re.search(words, text)]:
        words = "|".join([words, *map(re.escape, found)])
        definitions = {word: text for word, text in definitions.items() if word not in found}
    return re.compile(words)


def _definitions(texts: Iterable[str]) -> dict[str, str]:
    """For each new keyword, the commands that may give it its meaning."""
    codes = list(map(blank_comments, texts))
    rules = [rule for code in codes for rule in _commands(code, _RULES)]
    definitions: dict[str, str] = {}
    for code in codes:
        elaborators = _commands(code, _ELABORATOR)
        for command in _commands(code, _SYNTAX):
            for word in _KEYWORD.findall(command):
                parts = [command, *(rule for rule in rules if word in rule)]
                parts += elaborators if "=>" not in command else ()
                definitions[word] = "\n".join([definitions.get(word, ""), *parts])
    return definitions


def _commands(code: str, head: str) -> list[str]:
    """Each line that holds `head`, with the lines that go on from it."""
    pattern = rf"^( *)(?! ).*(?:{head}).*(?:\n(?:\1[ |].*|\s*$))*"
    return [found[0] for found in re.finditer(pattern, code, re.MULTILINE)]


def _read(path: Path, problem: ProofgroveError | None) -> SurveyedFile:
    try:
        return SurveyedFile(path, Source("") if problem else read_source(path), problem)
    except Exception as error:
        return SurveyedFile(path, Source(""), explained(error))


def _found(paths: Iterable[Path]) -> list[tuple[Path, ProofgroveError | None]]:
    """Each file once, and each folder that cannot be listed or holds none, with that problem."""
    found: dict[Path, tuple[Path, ProofgroveError | None]] = {}
    for path in paths:
        entries = list(_under(path)) if os.path.isdir(path) else [(path, None)]
        empty = ProofgroveError(f"{path} holds no Lean file.", "Name another folder.")
        for entry in entries or [(path, empty)]:
            found.setdefault(real_path(entry[0]), entry)
    return list(found.values())


def _under(root: Path) -> Iterator[tuple[Path, ProofgroveError | None]]:
    refusals: list[OSError] = []
    for folder, folders, names in os.walk(root, onerror=refusals.append):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(names):
            if name.endswith(".lean") and name[0] != "." and name != "lakefile.lean":
                yield Path(folder, name), None
    for refusal in refusals:
        cause = f"Cannot list {refusal.filename}: {refusal.strerror}."
        yield Path(refusal.filename), ProofgroveError(cause, "Check the folder's permissions.")
