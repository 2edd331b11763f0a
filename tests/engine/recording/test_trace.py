import pytest

from proofgrove.engine import events
from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.recording import trace
from tests.support import EASY, ROOT, of_kind

STORED = ROOT / "tests" / "stored" / "trace-format-1.jsonl"


def test_a_stored_trace_opens_whole():
    found = trace.TraceReader(STORED).read()
    assert len(found) == STORED.read_bytes().count(b"\n") - 1
    assert not of_kind(found, events.Notice)
    assert found[-1].status == "proved"


@pytest.mark.parametrize(
    ("text", "cause"), [("theorem", "not a trace"), ('{"proofgrove_trace":99}\n', "newer")]
)
def test_other_files_are_refused(lean_file, text, cause):
    with pytest.raises(ProofgroveError, match=cause):
        trace.TraceReader(lean_file(text))


async def test_traces_are_bounded_in_total(search, monkeypatch):
    monkeypatch.setattr(trace, "TRACE_LIMIT", 1000)
    monkeypatch.setattr(trace, "TOTAL_LIMIT", 5000)
    for _ in range(6):
        await search(EASY, remember=False)
    paths = trace.recent_traces()
    assert 1 < len(paths) < 6
    assert trace.TraceReader(paths[0]).read()[-1].status == "proved"
