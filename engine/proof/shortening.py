"""Shorter versions of a script. Lean decides which of them still work."""

import re
from collections.abc import Iterator

from proofgrove.engine.source.layout import clean, hang, indent_of, unhang

_LEAD = re.compile(r" *(· )*")
_CASE = re.compile(r" *(· |\|.*?=> ?)")
_LEMMA_LIST = re.compile(r" \[((?:[^\[\]]|\[[^\[\]]*\])*)\]")
_OUTER_COMMA = re.compile(r",\s*(?![^(⟨]*[)⟩])")
_GENERALIZING = re.compile(r" generalizing .*?(?= with$|$)", re.MULTILINE)
_CHOICE = re.compile(r"first \| ([^|\n()]+?) \| ([^|\n()]+)")


def block_end(lines: list[str], start: int, column: int) -> int:
    """The index after the line at `start` and the following lines that lie deeper than `column`."""
    end = start + 1
    while end < len(lines) and indent_of(lines[end]) > column:
        end += 1
    return end


def case_body(lines: list[str]) -> str:
    """The tactics of a bullet or of an arm."""
    text = "\n".join(lines)
    marker = _CASE.match(text)
    rest = text[marker.end() :] if marker else text
    return clean(rest) if rest.startswith("\n") else unhang(rest, marker.end() if marker else 0)


def _without_steps(script: str) -> Iterator[str]:
    """Without one step, or with the proof of one case in place of a split and all its cases."""
    lines = script.split("\n")
    for start, line in enumerate(lines):
        lead = _LEAD.match(line)
        if lead is None or line[lead.end() :].startswith("|"):
            continue
        column, cases = lead.end(), []
        stop = block_end(lines, start, column)
        while stop < len(lines) and indent_of(lines[stop]) == column and _CASE.match(lines[stop]):
            begin, stop = stop, block_end(lines, stop, column)
            cases.append(case_body(lines[begin:stop]))
        for body in cases:
            yield "\n".join([*lines[:start], lead[0] + hang(body, column), *lines[stop:]])
        if not cases and stop < len(lines) and indent_of(lines[stop]) == column:
            yield "\n".join([*lines[:start], lead[0] + lines[stop][column:], *lines[stop + 1 :]])
        parts = line[column:].split("; ")
        for index in range(len(parts)) if len(parts) > 1 else ():
            shorter = lead[0] + "; ".join(parts[:index] + parts[index + 1 :])
            yield "\n".join([*lines[:start], shorter, *lines[start + 1 :]])


def _without_lemmas(script: str) -> Iterator[str]:
    """Each list without all its entries, then without a half of them, and so on down to one."""
    for found in _LEMMA_LIST.finditer(script):
        entries = _OUTER_COMMA.split(found[1])
        size = len(entries)
        while size:
            for start in range(0, len(entries), size):
                kept = entries[:start] + entries[start + size :]
                listed = f" [{', '.join(kept)}]" if kept else ""
                yield script[: found.start()] + listed + script[found.end() :]
            size //= 2


def _without_choices(script: str) -> Iterator[str]:
    for found in _GENERALIZING.finditer(script):
        yield script[: found.start()] + script[found.end() :]
    for found in _CHOICE.finditer(script):
        yield from (script[: found.start()] + one + script[found.end() :] for one in found.groups())


def shorter_versions(script: str) -> list[str]:
    versions = [*_without_steps(script), *_without_choices(script), *_without_lemmas(script)]
    return sorted(set(versions), key=lambda version: (len(version), version))
