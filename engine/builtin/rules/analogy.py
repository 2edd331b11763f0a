"""Rewords another theorem's proof by the differences between the two statements."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property

from proofgrove.engine.source.names import DOTTED_NAME, WORD
from proofgrove.engine.source.outline import Command

TOKEN = re.compile(rf"{WORD.pattern}|\d+|[^\w\s()\[\]{{}}⦃⦄:,.]+")
_COMPANIONS = {
    ("left", "right"): [("fst", "snd"), ("inl", "inr")],
    ("fst", "snd"): [("left", "right"), ("1", "2")],
    ("inl", "inr"): [("left", "right")],
    ("add", "mul"): [("zero", "one"), ("neg", "inv"), ("sub", "div")],
    ("sup", "inf"): [("bot", "top")],
    ("bot", "top"): [("sup", "inf")],
    ("union", "inter"): [("or", "and"), ("empty", "univ")],
    ("max", "min"): [("sup", "inf")],
}
"""Where a name swaps the first pair of words, its proof tends to swap the others too."""


def words_of(name: str) -> list[str]:
    return name.rpartition(".")[2].split("_")


def _replacements(old: list[str], new: list[str]) -> list[tuple[list[str], list[str]]]:
    opcodes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [(old[i:j], new[k:m]) for tag, i, j, k, m in opcodes if tag == "replace"]


def _tokens(command: Command) -> list[str]:
    return TOKEN.findall(command.signature.partition(command.name)[2])[:300]


@dataclass(frozen=True)
class Analogy:
    """From the theorem `old` to the theorem `new`."""

    old: Command
    new: Command

    @cached_property
    def tokens(self) -> dict[str, str]:
        """Variables, hypotheses, functions and operators that stand in the same places."""
        old, new = _tokens(self.old), _tokens(self.new)
        pairs = Counter(
            pair
            for before, after in _replacements(old, new)
            if len(before) == len(after)
            for pair in zip(before, after, strict=True)
        )
        found = {
            a: b for (a, b), _ in reversed(pairs.most_common()) if a not in new or (b, a) in pairs
        }
        hypotheses = [
            re.findall(r"[({]([hHw][^\s:(){}]*) :", c.signature) for c in (self.old, self.new)
        ]
        found |= {a: b for a, b in zip(*hypotheses, strict=False) if a not in hypotheses[1]}
        homes = [c.full_name.split(".")[-2:-1] for c in (self.old, self.new)]
        found |= {a: b for a, b in zip(*homes, strict=False) if a != b}
        for a, b in list(found.items()):
            # From `UInt8` to `UInt16`, the proof's 8 is likely to become 16.
            sizes = [re.findall(r"(?<=[a-z])\d+$", name) for name in (a, b)]
            found = dict(zip(*sizes, strict=False)) | found
        return found

    @cached_property
    def words(self) -> dict[str, str]:
        """Runs of words that differ between the two names."""
        old, new = words_of(self.old.name), words_of(self.new.name)
        found = {a: b for a, b in self.tokens.items() if len(a) > 2 and WORD.fullmatch(b)}
        if len(old) == len(new):
            found |= {a: b for a, b in zip(old, new, strict=True) if a != b}
        else:
            found |= {"_".join(a): "_".join(b) for a, b in _replacements(old, new)}
        for a, b in list(found.items()):
            companions = _COMPANIONS.get((a, b)) or [p[::-1] for p in _COMPANIONS.get((b, a), [])]
            found = dict(companions) | found
        return found

    def renamed(self, name: str, swaps: bool) -> str:
        """With `swaps`, each new word also turns into its old one."""
        words = ({b: a for a, b in self.words.items()} if swaps else {}) | self.words
        runs = "|".join(map(re.escape, sorted(words, key=len, reverse=True))) or "$^"
        return ".".join(
            self.tokens.get(part)
            or re.sub(rf"(?<![^_])({runs})(?![^_'])", lambda m: words[m[0]], part)
            for part in name.split(".")
        )

    def script(self, swaps: bool, exists: Callable[[str], object]) -> str:
        """`exists` says whether a name is a constant. A lemma stays if its analogue is none."""

        def reword(match: re.Match[str]) -> str:
            name = match[0]
            if not DOTTED_NAME.fullmatch(name):
                return name if name in ("=", "|", "=>") else self.tokens.get(name, name)
            other = self.renamed(name, swaps)
            return name if exists(name) and not exists(other) else other

        return re.sub(rf"{DOTTED_NAME.pattern}|{TOKEN.pattern}", reword, self.old.script)
