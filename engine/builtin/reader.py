"""Asks Lean and the sources about a hole and its goals, once for each question."""

import asyncio
import contextlib
import functools
from collections.abc import Sequence
from pathlib import Path

from proofgrove.engine.builtin.agenda import Idea
from proofgrove.engine.builtin.goal import Goal
from proofgrove.engine.builtin.rules import precedents
from proofgrove.engine.builtin.rules.precedents import Lessons, Precedent
from proofgrove.engine.lean.hole import Hole
from proofgrove.engine.lean.protocol import NameKind, Shape
from proofgrove.engine.lean.results import Premise
from proofgrove.engine.lean.supervisor import Declined
from proofgrove.engine.lean.worker import Worker
from proofgrove.engine.search.tree import Node
from proofgrove.engine.source.names import WORD
from proofgrove.engine.source.outline import Command, outline

_BEST_PREMISES = 12
_PREMISE_DEPTH = 400
_FAVOURED = 40
_LOCAL_PRECEDENTS = 40
_IMPORTED_PRECEDENTS = 24
_UNREADABLE = Shape("", "", "", (), (), (), branches=False, conditions=())


@functools.lru_cache(maxsize=128)
def _theorems_in(path: Path, _version: int) -> dict[str, Command]:
    commands = outline(path.read_text("utf-8", errors="replace"))
    return {command.full_name: command for command in commands if command.is_theorem}


class Reader:
    """It reads only what stands above the hole, and what the file imports. Also the Retriever."""

    def __init__(self, worker: Worker, hole: Hole) -> None:
        self.lessons = Lessons()
        self.worker = worker
        self._hole = hole
        self._goals: dict[str, Goal] = {}
        self._premises: dict[str, Sequence[Premise]] = {}

    async def goal(self, node: Node) -> Goal:
        key, text = node.goals[0].key, node.goals[0].text
        if key not in self._goals:
            try:
                self._goals[key] = Goal(text, await self.worker.shape(node.state))
            except Declined:
                self._goals[key] = Goal(text, _UNREADABLE)
        return self._goals[key]

    async def retrieve(self, node: Node, count: int) -> Sequence[Premise]:
        with contextlib.suppress(Declined):
            return await self.worker.premises(node.state, count, statements=True)
        return ()

    async def premises(self, node: Node) -> Sequence[Premise]:
        key = node.goals[0].key
        if key not in self._premises:
            favoured = [name for name, _ in self.lessons.lemmas.best(_FAVOURED)]
            try:
                self._premises[key] = await self.worker.premises(
                    node.state, _BEST_PREMISES, depth=_PREMISE_DEPTH, favoured=favoured
                )
            except Declined:
                self._premises[key] = ()
        return self._premises[key]

    async def kinds(self, node: Node, names: Sequence[str]) -> dict[str, NameKind]:
        with contextlib.suppress(Declined):
            return await self.worker.kinds(node.state, names)
        return {}

    async def study_file(self, root: Node) -> list[Idea]:
        found = precedents.most_like(self._own, self._above[:-1], (), _LOCAL_PRECEDENTS)
        return await self._learn(root, found)

    async def study_imports(self, root: Node) -> list[Idea]:
        try:
            similar = await self.worker.premises(root.state, _IMPORTED_PRECEDENTS)
        except Declined:
            return []
        commands = await asyncio.to_thread(lambda: [c for p in similar if (c := self._source(p))])
        return await self._learn(root, precedents.most_like(self._own, (), commands, len(commands)))

    async def _learn(self, root: Node, found: Sequence[Precedent]) -> list[Idea]:
        kinds = await self.kinds(root, precedents.names_in(found))
        return self.lessons.draw(found, kinds)

    def _source(self, premise: Premise) -> Command | None:
        path = self.worker.setup.source_of(premise.module) if premise.module else None
        return _theorems_in(path, path.stat().st_mtime_ns).get(premise.full_name) if path else None

    def is_spoken_of(self, name: str) -> bool:
        """Whether the statement of a theorem above has the name's last part."""
        return name.rpartition(".")[2] in self._stated_words

    @functools.cached_property
    def _stated_words(self) -> set[str]:
        stated = (command.signature for command in self._above[:-1] if command.is_theorem)
        return set(WORD.findall(" ".join(stated)))

    @functools.cached_property
    def _above(self) -> Sequence[Command]:
        source = self._hole.source
        return outline(source.text[: source.offset(self._hole.start)])

    @functools.cached_property
    def _own(self) -> Command:
        """The theorem around the hole, or else the goal under its declaration's name."""
        if self._above and self._above[-1].is_theorem:
            return self._above[-1]
        name = self._hole.declaration or "example"
        return Command("theorem", name, "", 0, f"theorem {name} {self._hole.goals[0]}")
