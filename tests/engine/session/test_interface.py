"""The few calls that an interface needs."""

import contextlib

from proofgrove.engine import events
from proofgrove.engine.session.workspace import Workspace
from proofgrove.engine.session.writer import write_fills
from proofgrove.engine.settings import Settings
from proofgrove.engine.source.disk import read_source
from tests.support import EASY, QuietHost


async def test_open_list_search_try_and_write(lean_file):
    path, heard = lean_file(f"{EASY}\ntheorem two : 1 + 1 = 2 := by\n  sorry\n"), []
    async with (
        contextlib.aclosing(Workspace(Settings(timeout=90), QuietHost())) as workspace,
        await workspace.open(path, read_source(path)) as document,
    ):
        first, second = await document.holes()
        searched = await document.search(first, heard.append).run()
        tried = await document.try_tactic(second, "decide")
        written = await write_fills(document, [searched.fill, tried.fill])
    assert (searched.status, tried.status, written.refused) == ("proved", "proved", {})
    assert (type(heard[0]), type(heard[-1])) == (events.SearchStarted, events.SearchEnded)
    assert path.read_text().endswith("by\n  decide\n")
    assert "sorry" not in path.read_text()
