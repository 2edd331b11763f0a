import pytest

from proofgrove.engine.lean.watchdog import SlowCommand
from proofgrove.engine.lean.worker import Worker
from proofgrove.engine.proof.user_tactic import try_tactic
from proofgrove.engine.session import writer
from proofgrove.engine.settings import Settings
from proofgrove.engine.source.disk import read_source
from proofgrove.engine.source.text import Source
from tests.support import EASY, processes_in


@pytest.fixture(autouse=True)
def short_limits(monkeypatch):
    """Only a command that sleeps is seen to age, so that no other has to be quick."""
    oldest_command = Worker.oldest_command

    async def oldest_if_asleep(worker):
        oldest, source = await oldest_command(worker), read_source(worker.setup.path)
        return oldest if oldest and "sleep" in source.line(oldest[0]) else None

    monkeypatch.setattr(Worker, "oldest_command", oldest_if_asleep)
    monkeypatch.setattr(Settings, "command_seconds", 0.3)
    monkeypatch.setattr(writer, "PATIENCE", 0.3)


@pytest.mark.parametrize("command", ["#eval IO.sleep 600000", "def n : Nat := by sleep 600000"])
async def test_a_command_above_the_hole_is_bounded_and_named(open_text, tmp_path, command):
    document = await open_text(f"def fine := 1\n{command}\n{EASY}")
    with pytest.raises(SlowCommand, match=r"line 2 of Test\.lean"):
        await document.holes()
    assert not processes_in(tmp_path)
    document.path.write_text(EASY)
    document.source = Source(EASY)
    assert await document.holes()


async def test_a_command_below_the_holes_is_named_among_what_is_left(open_text):
    document = await open_text(f"{EASY}#eval IO.sleep 600000\nexample : False := by stop skip")
    assert await document.holes()
    [message] = await document.unread_sorries()
    assert "line 3" in message


async def test_a_proof_that_hangs_bounds_the_check_before_a_write(open_text):
    text = f"theorem slow : 2 = 2 := by sleep 600000; rfl\n{EASY}"
    document = await open_text(text)
    [hole] = await document.holes()
    fill = (await try_tactic(document.worker, hole, "omega", 60)).fill
    with pytest.raises(SlowCommand, match="line 1"):
        await writer.write_fills(document, [fill])
    assert document.path.read_text() == text
