"""Only verdicts are recorded, and each teaches the search something."""

import asyncio
import contextlib

from proofgrove.engine.lean.results import Fault
from proofgrove.engine.proof import gate
from proofgrove.engine.settings import Settings
from tests.support import EASY, PATIENCE, PUZZLE, SECRET

ONE_PROOF = f"theorem t : {PUZZLE} := by\n  sorry"
HINTED = Settings(timeout=PATIENCE, hint=(f"exact ⟨{SECRET}, rfl⟩",))


async def job_for(open_text, text, settings):
    document = await open_text(text)
    [hole] = await document.holes()
    return document.search(hole, settings=settings)


async def test_a_check_that_was_interrupted_is_made_again(open_text, monkeypatch):
    job, reached = await job_for(open_text, ONE_PROOF, HINTED), asyncio.Event()

    async def hang(*_):
        reached.set()
        await asyncio.Future()

    with monkeypatch.context() as patch:
        patch.setattr(gate, "judge", hang)
        running = asyncio.create_task(job.run())
        await reached.wait()
        running.cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await running
    assert (await job.run()).status == "proved"


async def test_a_check_whose_worker_died_is_made_again(open_text, monkeypatch):
    job, real = await job_for(open_text, ONE_PROOF, HINTED), gate.judge

    async def crash_once(*_):
        monkeypatch.setattr(gate, "judge", real)
        return Fault("crash", "the worker died")

    monkeypatch.setattr(gate, "judge", crash_once)
    outcome = await job.run()
    assert outcome.status == "proved"
    assert job.clock.remaining


async def test_a_tactic_that_a_linter_forbids_is_given_up(open_text, monkeypatch):
    job, real = await job_for(open_text, EASY, Settings(timeout=PATIENCE)), gate.judge
    job.settings = job.settings.but(
        hint=tuple(f"simp [{'id, ' * n}id]" for n in range(6)), parallel=1
    )

    async def forbid_all_but_induction(worker, hole, script, seconds):
        word = script.split()[0]
        if word in ("induction", "cases", "exact", "apply"):
            return await real(worker, hole, script, seconds)
        return Fault("linter", f"do not use {word}", names=(word,))

    monkeypatch.setattr(gate, "judge", forbid_all_but_induction)
    assert (await job.run()).status == "proved"
    objections = job.expander.collector.objections
    assert objections.bars("intro h\nsimp [foo]")
    assert not objections.bars("exact simpler")


async def test_a_hint_that_ran_out_of_time_gets_more(search):
    outcome, _ = await search(ONE_PROOF, hint=(f"sleep 1100; exact ⟨{SECRET}, rfl⟩",))
    assert outcome.status == "proved"
