"""Amends a script that proves its goal, so that the gate accepts it in its place too."""

from proofgrove.engine.lean.hole import Hole
from proofgrove.engine.lean.results import Fault
from proofgrove.engine.lean.worker import Worker
from proofgrove.engine.proof import gate
from proofgrove.engine.proof.tidy import Tidier
from proofgrove.engine.source.names import WORD

_ROUNDS = 3


async def _amended(worker: Worker, hole: Hole, script: str, fault: Fault) -> str:
    if fault.kind == "signature" and fault.names:
        return f"clear {' '.join(fault.names)}\n{script}"
    if fault.kind == "context":
        # A linter that objects to an unused variable points at its name.
        variables = {*WORD.findall(" ".join(hole.goals))}
        return "".join(f"have _ := {name}\n" for name in fault.names if name in variables) + script
    if fault.kind == "linter" and hole.state:
        tidier = Tidier(worker, hole.state, script, frozenset(hole.report.given))
        await tidier.run(seconds=1)
        return tidier.text
    return script


async def judge_amended(
    worker: Worker, hole: Hole, script: str, seconds: float
) -> gate.Fill | Fault:
    """Where no amendment helps, the fault is the one that the script itself met."""
    first = verdict = await gate.judge(worker, hole, script, seconds)
    for _ in range(_ROUNDS):
        if isinstance(verdict, gate.Fill):
            break
        earlier, script = script, await _amended(worker, hole, script, verdict)
        if script == earlier:
            break
        verdict = await gate.judge(worker, hole, script, seconds)
    return verdict if isinstance(verdict, gate.Fill) else first
