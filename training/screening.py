"""Tells when two statements are the same, and which belong to a benchmark's test set."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from proofgrove.engine.model.repair import modernised
from proofgrove.engine.problems.published import read_statements
from proofgrove.engine.source.outline import Command, outline
from proofgrove.training.binders import without_names

HELD_BACK = Path(__file__).with_name("held_back.txt")
"""Fingerprints of the test sets of miniF2F, ProofNet and CombiBench."""


def fingerprint(text: str) -> str:
    """Layout and old notation make no difference."""
    return hashlib.sha256(re.sub(r"\s", "", modernised(text)).encode()).hexdigest()[:12]


def nameless_fingerprint(text: str) -> str:
    """Nor do the names of variables and hypotheses. The text is a statement or a printed goal."""
    return fingerprint(without_names(modernised(text)))


def _statement(command: Command) -> str:
    """Its signature without its keyword and name."""
    rest = command.signature.removeprefix(command.keyword).lstrip()
    return rest.removeprefix(command.name)


def statements_in(text: str, key: Callable[[str], str] = fingerprint) -> dict[int, str]:
    """The fingerprint of each theorem and example, by the offset of its proof."""
    stating = (c for c in outline(text) if c.is_theorem or c.keyword == "example")
    return {c.start + c.value_start: key(_statement(c)) for c in stating}


def benchmark_statements(path: Path) -> Iterator[str]:
    for statement in read_statements(path, "test"):
        yield from [*statements_in(statement.text).values()][-1:]


class Screen:
    def __init__(self, excluded: Iterable[Path]) -> None:
        self._held_back = {*HELD_BACK.read_text().split()}
        for path in excluded:
            self._held_back.update(benchmark_statements(path))

    def stops(self, text: str) -> bool:
        """Whether the text states a test problem, or has a theorem named as one of miniF2F's."""
        names = (fingerprint(command.name) for command in outline(text) if command.is_theorem)
        return not self._held_back.isdisjoint([*statements_in(text).values(), *names])
