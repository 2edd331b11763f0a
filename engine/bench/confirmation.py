"""Has plain `lean` confirm a benchmark's proofs."""

from collections import Counter
from collections.abc import Mapping

from proofgrove.engine.lean.plain import plain_errors
from proofgrove.engine.lean.project import FileSetup
from proofgrove.engine.problems.sets import Problem, Unit
from proofgrove.engine.proof.gate import WholeFileCheck
from proofgrove.engine.source.text import Edit, Source

_SECONDS = 600


async def rejected(setup: FileSetup, unit: Unit, edits: Mapping[Problem, Edit]) -> list[Problem]:
    """All proofs in one run of `lean`. Only if it objects is each checked by itself.

    Each edit is one of the text that its problem was posed in.
    """
    whole_file = WholeFileCheck(setup, Source(unit.text))

    async def objects(*problems: Problem) -> bool:
        if problems[0].is_sorry:
            # From the bottom up, so that no edit moves another.
            ordered = sorted((edits[p] for p in problems), key=lambda edit: -edit.start)
            return await whole_file.objection(ordered) is not None
        return await _objects_to_proofs(setup, unit, {p: edits[p].text for p in problems})

    if not edits or not await objects(*edits):
        return []
    return [problem for problem in edits if len(edits) == 1 or await objects(problem)]


async def _objects_to_proofs(setup: FileSetup, unit: Unit, proofs: Mapping[Problem, str]) -> bool:
    """Whether the proofs bring more errors than sorries in their places do."""
    errors = await plain_errors(setup, unit.solved(proofs).text, _SECONDS)
    if not errors or errors[-1].kind == "crash":
        return bool(errors)
    baseline = await plain_errors(setup, unit.solved(dict.fromkeys(proofs, "sorry")).text)
    return bool(Counter(e.message for e in errors) - Counter(e.message for e in baseline))
