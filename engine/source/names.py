"""Identifiers and goals in Lean text."""

import itertools
import re
from collections.abc import Iterable, Iterator

WORD = re.compile(r"(?:«[^»]*»|[^\W\d][\w'!?]*)")
DOTTED_NAME = re.compile(rf"{WORD.pattern}(?:\.(?:«[^»]*»|[\w'!?]+))*")
NAMED_FACT = re.compile(rf"have ({WORD.pattern}) (:=?) ")
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def unquoted(name: str) -> str:
    return re.sub("[«»]", "", name)


def _variants(name: str) -> Iterator[str]:
    yield from [name] if WORD.fullmatch(name) else []
    name = re.sub(r"[^\w'!?]", "", name) or "x"
    yield name + "'"
    for number in itertools.count(1):
        yield name + str(number).translate(_SUBSCRIPTS)


def fresh_names(text: str, wishes: Iterable[str]) -> list[str]:
    """For each wish, a name like it that neither the text nor an earlier wish uses."""
    taken = set(WORD.findall(text))
    names = []
    for wish in wishes:
        names.append(next(name for name in _variants(wish) if name not in taken))
        taken.add(names[-1])
    return names


def rename(text: str, old: str, new: str) -> str:
    return re.sub(rf"(?<![\w.']){re.escape(old)}(?![\w'])", lambda _: new, text)


def target_of(goal: str) -> str:
    """What follows the turnstile in a printed goal."""
    return goal.rpartition("⊢")[2]
