"""A stored trace, shown without Lean. `UPDATE_SNAPSHOTS=1` rewrites the snapshots."""

import os
import shutil
import time
from html.parser import HTMLParser
from pathlib import Path

import pytest

from proofgrove.app.tui.replay import ReplayApp
from proofgrove.engine import events
from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.recording import trace
from tests.support import EASY, ROOT, of_kind, proofgrove, screen_text

STORED = ROOT / "tests" / "stored" / "trace-format-1.jsonl"
SNAPSHOTS = Path(__file__).with_name("snapshots")
SCREENS = {
    "small": ((80, 24), []),
    "small-source": ((80, 24), ["i"]),
    "small-help": ((80, 24), ["?"]),
    "large-walk": ((200, 50), ["w", "down"]),
    "large-failure": ((200, 50), ["home", "enter", "down", "enter", "down"]),
}


@pytest.fixture
def stored(tmp_path):
    path = shutil.copyfile(STORED, tmp_path / "trace.jsonl")
    os.utime(path, (0, 0))
    return path


@pytest.mark.parametrize("name", SCREENS)
async def test_screens(drive, stored, name, monkeypatch):
    monkeypatch.setattr("time.localtime", time.gmtime)
    size, keys = SCREENS[name]
    async with drive(ReplayApp([stored]), size) as ui:
        await ui.sees("✓ proved")
        await ui.press(*keys)
        snapshot = SNAPSHOTS / f"{name}.txt"
        if os.getenv("UPDATE_SNAPSHOTS"):
            await ui.press(*["f12"] * 10)
            snapshot.write_text(screen_text(ui.app))
        await ui.sees(snapshot.read_text())


def test_a_stored_trace_opens_whole():
    found = trace.TraceReader(STORED).read()
    assert len(found) == STORED.read_bytes().count(b"\n") - 1
    assert not of_kind(found, events.Notice)
    assert found[-1].status == "proved"


async def test_a_trace_cut_short_opens_and_is_followed(drive, stored):
    whole = stored.read_bytes()
    stored.write_bytes(whole[: len(whole) // 2])
    async with drive(ReplayApp([stored])) as ui:
        await ui.sees("no end recorded yet", "checks")
        with stored.open("ab") as file:
            file.write(whole[len(whole) // 2 :])
        await ui.sees("✓ proved")
        await ui.press("space")
        await ui.sees("◀ event")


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


def test_an_exported_page_keeps_goals_as_text(lean_file, tmp_path):
    goal = '"</pre><script>alert(1)</script>".length > 0'
    proofgrove("fill", lean_file(f"theorem t : {goal} := sorry"))
    page = tmp_path / "tree.html"
    assert proofgrove("replay", "--html", page).status == 0
    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.append(tag), texts.append
    parser.feed(page.read_text())
    assert f"⊢ {goal}" in texts
    assert not {"script", "link", "img"} & set(tags)
    assert str(tmp_path) not in page.read_text()
    assert proofgrove("replay", "--html", page).status == 2
