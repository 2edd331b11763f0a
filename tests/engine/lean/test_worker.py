import asyncio
import contextlib
import gc

import pytest

from proofgrove.engine.lean.results import Limits
from tests.support import processes_in

LIMITS = Limits(seconds=60)
PLAIN = "theorem t (a b : Nat) : a ≤ b → a < b + 1 ∧ True := by sorry"
UNRULY = """
    import Lean.Elab.Tactic.Basic
    open Lean Elab Tactic in
    elab "crash" : tactic => (IO.Process.forceExit 9 : IO Unit)
    open Lean Elab Tactic in
    elab "chatter" : tactic => IO.println "{\\"id\\": 0}" *> IO.eprintln "noise"
    open Lean Elab Tactic in
    elab "spin" : tactic => do repeat Core.checkInterrupted
    elab "doze" : tactic => (IO.sleep 2500 : IO Unit)
"""


async def pose(open_text, text):
    document = await open_text(text, threads=2)
    [hole] = await document.holes()
    return document.worker, hole.state


@pytest.fixture
async def posed(open_text):
    return await pose(open_text, PLAIN)


@pytest.fixture
async def unruly(open_text):
    return await pose(open_text, f"{UNRULY}    {PLAIN}")


async def run_all(worker, state, candidates, limits=LIMITS):
    return {result.candidate: result async for result in worker.run(state, candidates, limits)}


async def test_an_answer_has_the_valid_steps_then_the_first_error(posed):
    result = await posed[0].run_one(posed[1], "intro h\nconstructor\nexact h\nomega", LIMITS)
    assert [len(step.state.goals) for step in result.steps] == [1, 2]
    assert (result.fault.kind, result.fault.place.line) == ("lean", 3)
    assert result.fault.message.startswith("Type mismatch")


async def test_a_shared_prefix_runs_once(posed):
    results = await run_all(*posed, ["intro h\nsimp", "intro h\nconstructor"])
    assert len({result.steps[0].state.ref.number for result in results.values()}) == 1


async def test_a_quick_answer_overtakes_a_slow_one_which_can_be_cancelled(unruly):
    worker, state = unruly
    for _ in range(100):
        async with contextlib.aclosing(worker.run(state, ["spin", "intro h"], LIMITS)) as results:
            assert (await anext(results)).candidate == "intro h"
    assert worker.starts == 1


async def test_a_cancelled_tactic_may_take_a_few_seconds_to_stop(unruly):
    worker, state = unruly
    async with contextlib.aclosing(worker.run(state, ["doze", "intro h"], LIMITS)) as results:
        assert (await anext(results)).candidate == "intro h"
    assert (await worker.run_one(state, "doze", LIMITS)).fault is None
    assert worker.starts == 1


async def test_both_limits_hold(unruly):
    worker, state = unruly
    assert (await worker.run_one(state, "spin", Limits(0.1))).fault.kind == "timeout"
    starved = await worker.run_one(state, "grind", Limits(60, heartbeats=1))
    assert "heartbeats" in starved.fault.message
    assert worker.starts == 1


async def test_printing_cannot_reach_the_protocol(unruly):
    assert (await unruly[0].run_one(unruly[1], "chatter\ngrind", LIMITS)).closes


@pytest.mark.parametrize(
    ("culprit", "kind", "limits"),
    [("crash", "crash", LIMITS), ("sleep 600000", "timeout", Limits(2))],
)
async def test_states_survive_a_restart_and_only_the_culprit_is_blamed(
    unruly, culprit, kind, limits
):
    worker, state = unruly
    deep = (await worker.run_one(state, "intro h\nconstructor", LIMITS)).steps[-1].state
    results = await run_all(worker, deep, [culprit, "omega", "skip"], limits)
    faults = {text: result.fault and result.fault.kind for text, result in results.items()}
    assert faults == {culprit: kind, "omega": None, "skip": None}
    assert (await worker.run_one(deep, "omega\ntrivial", LIMITS)).closes
    assert worker.starts > 1


async def test_a_killed_worker_is_replaced(posed, tmp_path):
    for process in processes_in(tmp_path):
        process.kill()
    assert (await posed[0].run_one(posed[1], "grind", LIMITS)).closes


async def test_dropped_states_are_freed(posed):
    worker, state = posed
    results = await run_all(worker, state, [f"intro h{n}" for n in range(50)])
    assert (await worker._call("count", int))[1] == 51
    del results
    await asyncio.sleep(0)
    gc.collect()
    assert (await worker._call("count", int))[1] == 1


async def test_a_cancelled_restart_does_not_cancel_the_next_caller(posed):
    worker, state = posed
    for turns in range(1, 6):
        releasing = asyncio.create_task(worker.release())
        for _ in range(turns):
            await asyncio.sleep(0)
        releasing.cancel()
        assert (await worker.run_one(state, "grind", LIMITS)).closes
