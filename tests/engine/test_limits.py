"""The table of limits in docs/trust.md, but for the rows that their own modules' tests cover."""

from functools import partial

import psutil
import pytest

from proofgrove.engine.lean import process
from proofgrove.engine.model.backend import ModelError, Query
from proofgrove.engine.model.served import ServedModel
from proofgrove.engine.proof import gate
from proofgrove.engine.proof.user_tactic import try_tactic
from proofgrove.engine.recording import trace
from proofgrove.engine.runtime.clock import Clock
from proofgrove.engine.runtime.folders import state_folder
from proofgrove.engine.session.writer import write_fills
from proofgrove.engine.settings import Settings
from tests.support import EASY


@pytest.mark.parametrize(("timeout", "seconds"), [(0, 120), (2, 10), (45, 45)])
def test_the_time_for_one_command(timeout, seconds):
    assert Settings(timeout=timeout).command_seconds == seconds


@pytest.mark.parametrize(("seconds", "most"), [(40, 8), (1000, 10)])
async def test_the_time_for_a_better_proof_than_a_conditional_one(
    search, monkeypatch, seconds, most
):
    given, shorten = [], Clock.shorten
    monkeypatch.setattr(Clock, "shorten", lambda clock, s: given.append(s) or shorten(clock, 0))
    text = "opaque p : Prop\ntheorem later : p := sorry\ntheorem t : p := by sorry"
    outcome, _ = await search(text, hint=("exact later",), timeout=seconds)
    assert outcome.status == "conditional"
    assert 0 < given[0] <= most


async def test_lean_gets_half_of_the_memory_by_default(open_text, monkeypatch):
    limits, start = [], process.Process.start
    monkeypatch.setattr(
        process.Process, "start", lambda *given: limits.append(given[-1]) or start(*given)
    )
    await (await open_text(EASY)).holes()
    assert limits == [psutil.virtual_memory().total // 2]


async def test_brackets_may_be_500_deep(open_text):
    document = await open_text("set_option maxRecDepth 9999\ntheorem t : True := by sorry")
    [hole] = await document.holes()
    within, beyond = [
        await try_tactic(document.worker, hole, f"exact {'(' * depth}trivial{')' * depth}", 60)
        for depth in (500, 501)
    ]
    assert (within.status, beyond.status) == ("proved", "open")
    assert "over 500 deep" in beyond.reason


async def test_a_huge_reply_of_the_worker_costs_only_its_tactic(open_text, monkeypatch):
    monkeypatch.setattr(process, "REPLY_LIMIT", process.REPLY_LIMIT // 64)
    document = await open_text("""
        import Lean.Elab.Tactic.Basic
        elab "shout" : tactic => throwError (String.pushn "" 'x' (2 ^ 20))
        theorem t : True := by sorry
    """)
    [hole] = await document.holes()
    assert "over 1 MB" in (await try_tactic(document.worker, hole, "shout", 60)).reason
    assert (await try_tactic(document.worker, hole, "trivial", 60)).status == "proved"


async def test_a_huge_reply_of_a_model_is_refused(scripted):
    server = await scripted(lambda prompt: "x" * int(prompt))
    model = await ServedModel.connect(server.url, "", "")
    assert len((await model.generate(Query("1048576", 10, 0))).text) == 1_048_576
    with pytest.raises(ModelError, match="over 1,048,576 characters"):
        await model.generate(Query("1048577", 10, 0))
    await model.close()


async def test_nothing_is_written_if_plain_lean_does_not_finish(open_text, monkeypatch):
    monkeypatch.setattr(gate, "plain_errors", partial(gate.plain_errors, seconds=0.01))
    document = await open_text(EASY)
    [hole] = await document.holes()
    fill = (await try_tactic(document.worker, hole, "omega", 60)).fill
    assert "did not finish" in (await write_fills(document, [fill])).refused[fill]
    assert document.path.read_text() == EASY


@pytest.mark.parametrize(("count", "megabytes", "kept"), [(1005, 0, 999), (5, 60, 3)])
async def test_the_oldest_traces_make_room_for_a_new_one(search, count, megabytes, kept):
    folder = state_folder() / "traces"
    folder.mkdir(parents=True)
    old = [folder / f"20000101-{number:06}.jsonl" for number in range(count)]
    for path in old:
        with path.open("wb") as file:
            file.truncate(megabytes << 20)
    await search(EASY, remember=False)
    assert trace.recent_traces()[:0:-1] == old[-kept:]


async def test_a_full_trace_keeps_only_its_end(search, monkeypatch):
    monkeypatch.setattr(trace, "TRACE_LIMIT", 1)
    await search(EASY, remember=False)
    _, notice, *endings = trace.TraceReader(trace.recent_traces()[0]).read()
    assert "is full" in notice.text
    assert [type(event).__name__ for event in endings][-1:] == ["SearchEnded"]
    assert {type(event).__name__ for event in endings} <= {"ProofFound", "SearchEnded"}
