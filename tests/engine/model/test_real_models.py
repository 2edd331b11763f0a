"""SmolLM2, served by a real llama-server and run in this process."""

import asyncio
import re
import subprocess

import pytest

from proofgrove.engine import events
from proofgrove.engine.model.backend import PromptTooLong, Query
from proofgrove.engine.model.pool import Choice, ModelPool
from tests import real_model
from tests.support import of_kind, wait_until
from tests.tools import program

pytestmark = pytest.mark.timeout(600)
# So small a model proves something only by imitation.
PROFILE = """
kind = "resume"
prompt = "theorem a : 1 = 1 := by\\n  rfl\\n\\ntheorem b : 2 = 2 := by\\n  rfl\\n\\n{statement} := by\\n{prefix}"
stop = ["\\n\\n"]
temperature = 0.3
max-tokens = 12
"""  # noqa: E501


@pytest.fixture(scope="module")
def llama_url(tmp_path_factory):
    log = tmp_path_factory.mktemp("llama") / "log"
    command = [
        program("llama-server", "llama.cpp * cpu*"),
        "-m",
        real_model.gguf_file(),
        "-c",
        "1024",
        "-np",
        "2",
    ]
    flags = ["--host", "127.0.0.1", "--port", "0", "--threads", "1"]
    with (
        log.open("w") as file,
        subprocess.Popen([*command, *flags], stdout=file, stderr=file) as server,
    ):
        try:
            listening = r"listening on (http://127.0.0.1:\d+)"
            yield wait_until(lambda: re.search(listening, log.read_text(errors="replace")), 120)[1]
        finally:
            server.kill()


@pytest.fixture(params=["llama-server", "in process"])
def choice(request):
    if request.param == "in process":
        return Choice("", real_model.MODEL)
    return Choice(request.getfixturevalue("llama_url"), "")


async def test_a_real_model_proves_a_theorem(choice, search, tmp_path):
    (tmp_path / "profile.toml").write_text(PROFILE)
    model = {
        "model_url": choice.url,
        "model": choice.name,
        "profile": str(tmp_path / "profile.toml"),
    }
    outcome, heard = await search(
        "theorem c : 3 = 3 := sorry", builtin=False, parallel=3, seed=0, timeout=300, **model
    )
    assert outcome.proof == "rfl"
    assert of_kind(heard, events.Proposed)[0].tokens > 0


async def test_batches_stops_limits_and_cancelling(choice):
    pool = ModelPool()
    backend = (await pool.get(choice)).backend
    endless = asyncio.create_task(backend.generate(Query("1, 2, 3, 4,", 400, 0)))
    counting, stopped, chat = await asyncio.gather(
        backend.generate(Query("1, 2, 3, 4,", 6, 0)),
        backend.generate(Query("Here are some numbers: 1, 2, 3, 4,", 30, 0, stop=("7",))),
        backend.generate(Query((("user", "What is the capital of France?"),), 30, 0)),
    )
    assert (counting.text, counting.is_truncated) == (" 5, 6,", True)
    assert (stopped.text, stopped.is_truncated) == (" 5, 6, ", False)
    assert "Paris" in chat.text
    assert endless.cancel()
    with pytest.raises(PromptTooLong):
        await backend.generate(Query("∀ " * backend.context, 1, 0))
    await pool.close()
