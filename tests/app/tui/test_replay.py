"""A stored trace, shown without Lean."""

import os
import random
import shutil
import time
from html.parser import HTMLParser

import pytest

from proofgrove.app.tui.replay import ReplayApp
from proofgrove.app.tui.view_model import ViewModel
from proofgrove.engine.recording import trace
from proofgrove.engine.recording.history import History
from tests.support import ROOT, proofgrove

STORED = ROOT / "tests" / "stored" / "trace-format-1.jsonl"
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
async def test_screens(run_app, stored, name, monkeypatch):
    monkeypatch.setattr("time.localtime", time.gmtime)
    size, keys = SCREENS[name]
    async with run_app(ReplayApp([stored]), size) as ui:
        await ui.sees("✓ proved")
        await ui.press(*keys)
        await ui.sees_snapshot(name)


async def test_a_trace_cut_short_opens_and_is_followed(run_app, stored):
    whole = stored.read_bytes()
    stored.write_bytes(whole[: len(whole) // 2])
    async with run_app(ReplayApp([stored])) as ui:
        await ui.sees("no end recorded yet", "checks")
        with stored.open("ab") as file:
            file.write(whole[len(whole) // 2 :])
        await ui.sees("✓ proved")
        await ui.press("space")
        await ui.sees("◀ event")


@pytest.mark.parametrize("seed", range(5))
def test_the_cursor_stays_on_a_row_that_exists_at_the_moment_shown(seed):
    chance, model = random.Random(seed), ViewModel(history=History())
    model.history.extend(trace.TraceReader(STORED).read())
    cursor = model.cursor
    actions = cursor.fold, cursor.unfold, cursor.toggle_failures, cursor.go_to_cause
    for _ in range(300):
        if chance.random() < 0.2:
            model.go_to_moment(chance.randrange(10, len(model.history) + 10))
        model.update()
        cursor.move(chance.randint(-3, 3))
        chance.choice(actions)(cursor.row)
        before = cursor.row
        model.update()
        assert cursor.row == before
        assert len(set(cursor.rows)) == len(cursor.rows)
        assert all(row.node.added_at <= model.moment for row in cursor.rows)


async def test_another_trace_is_chosen_and_stepped_from_the_palette(run_app, stored):
    other = stored.with_name("other.jsonl")
    other.write_text(stored.read_text().replace("Sum.lean", "Other.lean"))
    async with run_app(ReplayApp([stored, other])) as ui:
        await ui.sees("Sum.lean:6 · ✓ proved")
        await ui.press("shift+tab", "down")
        await ui.sees("Other.lean:6 · ✓ proved")
        await ui.press("ctrl+p", *"back in time")
        await ui.sees("Key: ,")
        await ui.press("enter")
        await ui.sees("◀ event")
        await ui.press("n")
        await ui.sees("Other.lean:6 · ✓ proved")


def test_an_exported_page_keeps_goals_as_text(lean_file, tmp_path):
    goal = '"</pre><script>alert(1)</script>" ∈ l'
    proofgrove("fill", lean_file(f"theorem t (l : List String) (h : {goal}) : {goal} := sorry"))
    page = tmp_path / "tree.html"
    assert proofgrove("replay", "--html", page).status == 0
    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.append(tag), texts.append
    parser.feed(page.read_text())
    assert any(text.endswith(f"⊢ {goal}") for text in texts)
    assert not {"script", "link", "img"} & set(tags)
    assert str(tmp_path) not in page.read_text()
    assert proofgrove("replay", "--html", page).status == 2
