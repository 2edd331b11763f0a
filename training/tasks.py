"""What training asks of Lean, one file at a time, on this machine or on a node."""

from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from proofgrove.engine.cluster.context import NodeContext, pose
from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.lean.hole import Hole
from proofgrove.engine.lean.results import Limits
from proofgrove.engine.model.pool import main_choice, timeout_of
from proofgrove.engine.problems.sets import Problem, Unit
from proofgrove.engine.proof import gate
from proofgrove.engine.session.document import Document, may_have_holes
from proofgrove.engine.settings import Settings
from proofgrove.engine.source.outline import outline
from proofgrove.engine.source.text import Source
from proofgrove.training.examples import Example, Origin, key_of, tactics_of

_GATE_SECONDS = 300
"""The gate may first have to elaborate the proofs of the lemmas that a script cites."""


class UnitResult(msgspec.Struct, omit_defaults=True):
    """What came of one unit."""

    unit: str
    examples: list[Example] = []
    trouble: str = ""


class Grade(msgspec.Struct):
    unit: str
    problem: Problem
    accepted: list[bool]


@dataclass(frozen=True)
class _UnitTask:
    unit: Unit

    @property
    def file(self) -> str | None:
        return self.unit.path

    def _stated(self, problem: Problem, hole: Hole, origin: Origin) -> Example:
        return Example(problem.name, hole.goals[0], origin, unit=key_of(self.unit), problem=problem)


async def _proved(
    stated: Example, document: Document, hole: Hole, script: str, seconds: float
) -> list[Example]:
    """The example with this proof and its states, if the proof runs to its end."""
    assert hole.state
    result = await document.worker.run_one(hole.state, script, Limits(seconds, nested=True))
    if not result.closes or any(step.depends for step in result.steps):
        return []
    return [msgspec.structs.replace(stated, proof=script, tactics=tactics_of(hole.goals, result))]


async def _is_accepted(document: Document, hole: Hole, script: str) -> bool:
    verdict = await gate.judge(document.worker, hole, script, _GATE_SECONDS)
    return isinstance(verdict, gate.Fill) and verdict.status == "proved"


@dataclass(frozen=True)
class ExtractTask(_UnitTask):
    """Runs the authors' own proofs, and lists the file's sorries."""

    seconds: float

    async def run(self, node: NodeContext) -> UnitResult:
        found, unit = UnitResult(key_of(self.unit)), self.unit
        scripts = {c.start + c.value_start: c.script for c in outline(unit.text) if c.is_theorem}
        try:
            async with node.opened(unit) as document:
                for problem in unit.problems:
                    script = scripts[problem.start]
                    if script and (hole := await pose(document, unit, problem)):
                        stated = self._stated(problem, hole, "source")
                        found.examples += await _proved(
                            stated, document, hole, script, self.seconds
                        )
                found.examples += await self._sorries(document)
        except ProofgroveError as error:
            found.trouble = str(error)
        return found

    async def _sorries(self, document: Document) -> list[Example]:
        source = document.source = Source(self.unit.text)
        found = []
        for hole in await document.holes() if may_have_holes(source) else ():
            if not hole.skip_reason and len(hole.goals) == 1:
                start, stop = source.offset(hole.start), source.offset(hole.report.stop)
                problem = Problem(hole.declaration, start, stop, is_sorry=True)
                found.append(self._stated(problem, hole, "source"))
        return found


@dataclass(frozen=True)
class RecheckTask(_UnitTask):
    """Sends one reworded proof for each problem through the gate."""

    scripts: Sequence[str]
    seconds: float

    async def run(self, node: NodeContext) -> UnitResult:
        found = UnitResult(key_of(self.unit))
        async with node.opened(self.unit) as document:
            for problem, script in zip(self.unit.problems, self.scripts, strict=True):
                hole = await pose(document, self.unit, problem) if script else None
                if hole and await _is_accepted(document, hole, script):
                    stated = self._stated(problem, hole, "model-labelled")
                    found.examples += await _proved(stated, document, hole, script, self.seconds)
        return found


@dataclass(frozen=True)
class SearchTask(_UnitTask):
    settings: Settings

    async def run(self, node: NodeContext) -> UnitResult:
        found = UnitResult(key_of(self.unit))
        choice, models = main_choice(self.settings), node.workspace.models
        await models.keep_only(choice)
        if choice:
            # Now, so that no problem's time goes to loading the model.
            await models.require(choice, "Check the model's folder.")
        async with node.opened(self.unit) as document:
            for problem in self.unit.problems:
                hole = await pose(document, self.unit, problem)
                outcome = hole and await document.search(hole, settings=self.settings).run()
                if hole and outcome and outcome.proof and outcome.status == "proved":
                    stated, seconds = (
                        self._stated(problem, hole, "search"),
                        timeout_of(self.settings),
                    )
                    found.examples += await _proved(stated, document, hole, outcome.proof, seconds)
        return found


@dataclass(frozen=True)
class GradeTask(_UnitTask):
    """The gate's verdict on several scripts for each problem."""

    scripts: Sequence[Sequence[str]]
    seconds: float

    async def run(self, node: NodeContext) -> list[Grade]:
        grades = []
        async with node.opened(self.unit) as document:
            for problem, scripts in zip(self.unit.problems, self.scripts, strict=True):
                hole = await pose(document, self.unit, problem)
                good = await self._accepted(document, hole, scripts) if hole else []
                grades.append(Grade(key_of(self.unit), problem, [s in good for s in scripts]))
        return grades

    async def _accepted(self, document: Document, hole: Hole, scripts: Sequence[str]) -> list[str]:
        """The batch is quick, and leaves few scripts for the gate."""
        assert hole.state
        distinct = list(dict.fromkeys(filter(str.strip, scripts)))
        results = document.worker.run(hole.state, distinct, Limits(self.seconds))
        closing = [result.candidate async for result in results if result.closes]
        return [s for s in closing if await _is_accepted(document, hole, s)]
