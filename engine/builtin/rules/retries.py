"""What to try next, given the error that a candidate met."""

import re
from collections.abc import Iterator
from dataclasses import replace

from proofgrove.engine.builtin.candidate import Candidate
from proofgrove.engine.lean.error_classes import error_class
from proofgrove.engine.lean.results import Fault
from proofgrove.engine.search.move import Attempt
from proofgrove.engine.source.text import Source

_LIST_ENTRY = re.compile(r"(?<=[\[,])[^\[\],⟨⟩]+(?=(?:,[^\[\]]*)?\])")
_GRIND_LIMIT = re.compile(r"threshold: `\((splits|ematch|gen) := (\d+)\)`")
_NO_PATTERN = re.compile(
    r"invalid (`grind`|pattern|E-matching)|`@\[grind|failed to generate equational"
)
_PLAIN_GRIND = re.compile(r"grind(?= \[|$)")
_REPLACEMENTS = (
    ("motive is not type correct", r"^rw ", "simp only "),
    ("Type mismatch", r"^exact (.+)$", r"simpa using \1"),
    ("maximum recursion depth", r"^simp(?:_all)? \[", "simp only ["),
    ("maximum recursion depth", r"^decide$", "decide +kernel"),
)
"""A phrase of the error, a pattern in the tactic, and what to put in its place."""


def _culprit(text: str, fault: Fault) -> re.Match[str] | None:
    """The entry of a list of lemmas at which the error stands."""
    at = Source(text).offset(fault.place) if fault.place else 0
    return next((each for each in _LIST_ENTRY.finditer(text) if at in range(*each.span())), None)


def _closed_up(text: str) -> str:
    """Without the commas and brackets that removed entries have left."""
    return re.sub(r"(?<=\[)(\s*,)+\s*|,\s*(?=[,\]])", "", text).replace(" []", "")


def _weakened(entry: str) -> str:
    """A lemma that `grind` cannot use forwards may still have another pattern."""
    return entry.replace("→ ", "") if entry.lstrip().startswith("→") else ""


class UnfitLemmas:
    """Those for which `grind` has found no pattern. It finds none at any other goal either."""

    def __init__(self) -> None:
        self._names: set[str] = set()

    def note(self, attempt: Attempt) -> None:
        fault = attempt.fault
        if fault and _NO_PATTERN.match(fault.message) and (entry := _culprit(attempt.text, fault)):
            self._names.add(entry[0].strip())

    def _fitting(self, entry: str) -> str:
        return self._fitting(_weakened(entry)) if entry.strip() in self._names else entry

    def left_out(self, candidate: Candidate) -> Candidate:
        if not (self._names and candidate.text.startswith("grind [")):
            return candidate
        text = _LIST_ENTRY.sub(lambda e: self._fitting(e[0]), candidate.text)
        return replace(candidate, text=_closed_up(text))


def _without_culprit(candidate: Candidate, text: str, fault: Fault) -> Iterator[str]:
    """Leaves out the lemma of a list that Lean objects to, or the step of a borrowed proof."""
    if entry := _culprit(text, fault):
        shorter = text[: entry.start()] + _weakened(entry[0]) + text[entry.end() :]
        if "rw []" not in shorter:
            yield _closed_up(shorter)
        return
    lines = text.split("\n")
    if candidate.is_borrowed and fault.place and fault.place.line < len(lines):
        yield "\n".join(lines[: fault.place.line - 1] + lines[fault.place.line :])


def _with_higher_limits(failed: Candidate, attempt: Attempt, fault: Fault) -> Iterator[Candidate]:
    """For a `grind` that stopped at one of its limits, and is likely enough to be worth more."""
    reached = {name: int(value) for name, value in _GRIND_LIMIT.findall(fault.message)}
    if reached and failed.chance >= 0.3 and (call := _PLAIN_GRIND.match(failed.text)):
        options = "".join(f" ({name} := {3 * value})" for name, value in reached.items())
        text = f"grind{options}{failed.text[call.end() :]}"
        chance = 0.3 if "splits" in reached else 0.1
        yield Candidate(text, failed.source, failed.chance * chance, 0.3, 0, attempt.number)


def retries(failed: Candidate, attempt: Attempt) -> Iterator[Candidate]:
    assert attempt.fault
    if attempt.fault.kind == "timeout":
        slower = replace(failed, chance=min(failed.chance, 1) / 2, cost=attempt.move.seconds / 2)
        yield replace(slower, weight=attempt.move.weight, retry_of=attempt.number)
    elif failed.is_draft or "[" in failed.text:
        for text in _without_culprit(failed, attempt.text, attempt.fault):
            yield replace(
                failed, text=text, chance=min(failed.chance, 1) * 0.8, retry_of=attempt.number
            )
    yield from _with_higher_limits(failed, attempt, attempt.fault)
    if error_class(attempt.fault) != "timeout":
        for phrase, pattern, replacement in _REPLACEMENTS:
            if phrase in attempt.fault.message and re.search(pattern, failed.text):
                text = re.sub(pattern, replacement, failed.text)
                yield Candidate(text, "mended", failed.chance / 4, 0.03, retry_of=attempt.number)
