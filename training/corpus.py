"""The examples of a run, with the text of their files as it was when they were extracted."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import msgspec

from proofgrove.engine.model.statements import PromptContext
from proofgrove.engine.problems.sets import Unit, draw
from proofgrove.training.examples import Example, key_of

T = TypeVar("T")

_PER_FILE = 5


def _read(files: Iterable[Path], kind: type[T]) -> list[T]:
    decoder = msgspec.json.Decoder(kind)
    return [record for file in sorted(files) for record in decoder.decode_lines(file.read_bytes())]


class Corpus:
    """A stage adds to it by storing files of these names in its folder."""

    def __init__(self, root: Path) -> None:
        self._root = root

    @cached_property
    def units(self) -> dict[str, Unit]:
        return {key_of(unit): unit for unit in _read(self._root.glob("*/units.jsonl"), Unit)}

    @cached_property
    def train(self) -> list[Example]:
        return _read(self._root.glob("*/train.jsonl"), Example)

    @cached_property
    def held_out(self) -> list[Example]:
        return _read(self._root.glob("*/test.jsonl"), Example)

    @cached_property
    def unproved(self) -> list[Example]:
        return _read(self._root.glob("*/open.jsonl"), Example)

    def prompt_context(self, example: Example) -> PromptContext:
        problem = example.problem
        above = self.units[example.unit].above(problem) if problem else example.above
        return PromptContext(above, is_excerpt=example.origin == "leandojo")

    def by_unit(self, examples: Iterable[Example]) -> list[tuple[Unit, list[Example]]]:
        """Those that Lean can pose, each unit's in file order, as are its problems."""
        groups: dict[str, list[Example]] = {}
        posable = [example for example in examples if example.problem]
        for example in sorted(posable, key=lambda e: (e.unit, e.problem and e.problem.start)):
            groups.setdefault(example.unit, []).append(example)
        return [
            (self.units[key].only(e.problem for e in group if e.problem), group)
            for key, group in groups.items()
        ]

    def sample(self, examples: Sequence[Example], count: int, seed: int) -> list[Example]:
        """Distinct problems, several from a file where it has them, as loading one takes time."""
        distinct = {(e.unit, e.problem): e for e in reversed(examples) if e.problem}
        units = [unit for unit, _ in self.by_unit(distinct.values())]
        for per_file in (_PER_FILE, count):
            drawn = draw(units, count, per_file, seed)
            chosen = [distinct[key_of(u), problem] for u in drawn for problem in u.problems]
            if len(chosen) == count:
                break
        return chosen
