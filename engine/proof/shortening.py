"""Shorter versions of a script. Lean decides which of them still work."""

import re
from collections.abc import Iterator
from dataclasses import replace

from proofgrove.engine.source.script import Script, Tactic, render

_LEMMA_LIST = re.compile(r" \[((?:[^\[\]]|\[[^\[\]]*\])*)\]")
_OUTER_COMMA = re.compile(r",\s*(?![^(⟨]*[)⟩])")
_GENERALIZING = re.compile(r" generalizing .*?(?= with$|$)", re.MULTILINE)
_CHOICE = re.compile(r"first \| ([^|\n()]+?) \| ([^|\n()]+)")


def _without_lemmas(text: str) -> Iterator[str]:
    """Each list without all its entries, then without a half of them, and so on down to one."""
    for found in _LEMMA_LIST.finditer(text):
        entries = _OUTER_COMMA.split(found[1])
        size = len(entries)
        while size:
            for start in range(0, len(entries), size):
                kept = entries[:start] + entries[start + size :]
                listed = f" [{', '.join(kept)}]" if kept else ""
                yield text[: found.start()] + listed + text[found.end() :]
            size //= 2


def _without_choices(text: str) -> Iterator[str]:
    for found in _GENERALIZING.finditer(text):
        yield text[: found.start()] + text[found.end() :]
    for found in _CHOICE.finditer(text):
        yield from (text[: found.start()] + one + text[found.end() :] for one in found.groups())


def _replacements(tactic: Tactic, *, is_last: bool) -> Iterator[Script]:
    """Nothing, the proof of one of its cases, or the tactic with some part of it shorter."""
    cases = [branch.script for branch in tactic.branches if branch.label]
    yield from cases or ([] if is_last else [()])
    for text in (*_without_choices(tactic.text), *_without_lemmas(tactic.text)):
        yield (replace(tactic, text=text),)
    for index, branch in enumerate(tactic.branches):
        before, after = tactic.branches[:index], tactic.branches[index + 1 :]
        for script in _versions(branch.script):
            yield (replace(tactic, branches=(*before, replace(branch, script=script), *after)),)


def _versions(script: Script) -> Iterator[Script]:
    for index, tactic in enumerate(script):
        before, after = script[:index], script[index + 1 :]
        for replacement in _replacements(tactic, is_last=not after):
            yield (*before, *replacement, *after)


def shorter_versions(script: Script) -> list[Script]:
    """Each differs from the script in one place. The shortest comes first."""
    by_text = {render(version): version for version in _versions(script)}
    return [by_text[text] for text in sorted(by_text, key=lambda text: (len(text), text))]
