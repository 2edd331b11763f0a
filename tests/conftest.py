import contextlib
import os
import textwrap

import hypothesis
import pytest

from proofgrove.engine.builtin import tactician
from proofgrove.engine.proof import tidy
from proofgrove.engine.session import finishing
from proofgrove.engine.session.workspace import Workspace
from proofgrove.engine.settings import Settings
from proofgrove.engine.source.disk import read_source
from tests.scripted import ScriptedServer
from tests.support import PATIENCE, QuietHost

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")
# Hundreds of child processes would each compile the same sources.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# PyTorch's threads spin while they wait for each other, and another test has the other core.
os.environ.setdefault("OMP_NUM_THREADS", "1")


def pytest_collection_modifyitems(items):
    """Tests that ask for more time go first, so that none is left to run alone at the end."""
    items.sort(key=lambda item: item.get_closest_marker("timeout") is None)


@pytest.fixture(autouse=True)
def own_folders(tmp_path_factory, monkeypatch):
    """The cache is shared, for the sake of the compiled worker. Settings and state are not."""
    for variable in ("XDG_CONFIG_HOME", "XDG_STATE_HOME"):
        monkeypatch.setenv(variable, str(tmp_path_factory.mktemp("home")))
    for variable in list(os.environ):
        if variable.startswith("PROOFGROVE_"):
            monkeypatch.delenv(variable)


@pytest.fixture(autouse=True)
def load_changes_little(monkeypatch):
    """Load must neither cut tidying short, nor start `exact?`, whose first use takes seconds."""
    monkeypatch.setattr(finishing, "_TIDY_SECONDS", PATIENCE)
    monkeypatch.setattr(tidy, "_TRIAL_SECONDS", 10)
    monkeypatch.setattr(tactician, "_SLOW_SEARCH_DELAY", 5)


@pytest.fixture
def lean_file(tmp_path):
    def write(text, name="Test.lean"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(textwrap.dedent(text).lstrip("\n").encode())
        return path

    return write


@pytest.fixture
async def open_text(lean_file):
    """Opens text as a document, with real Lean."""
    async with contextlib.AsyncExitStack() as stack:

        async def open_it(text, **settings):
            path = lean_file(text)
            workspace = Workspace(Settings(**settings), QuietHost())
            stack.push_async_callback(workspace.aclose)
            return await stack.enter_async_context(await workspace.open(path, read_source(path)))

        yield open_it


@pytest.fixture
async def toolchain(tmp_path):
    return await Workspace(Settings(), QuietHost()).toolchain(tmp_path)


@pytest.fixture
def search(open_text):
    """Proves the last hole of a text. Gives the outcome, and the events as `outcome, events`.

    The time runs out as soon as `until` holds of the events.
    """

    async def run(text, until=None, **settings):
        document = await open_text(text, threads=settings.get("threads", 0))
        *_, hole = await document.holes()
        heard = []

        def listen(event):
            heard.append(event)
            if until and until(heard):
                job.clock.shorten(0)

        job = document.search(hole, listen, Settings(**{"timeout": PATIENCE, **settings}))
        return await job.run(), heard

    return run


@pytest.fixture
async def scripted():
    async with contextlib.AsyncExitStack() as stack:

        async def start(script, **options):
            return await stack.enter_async_context(ScriptedServer(script, **options).running())

        yield start
