import contextlib

import pytest

from proofgrove.app.tui.project.app import ProjectApp
from proofgrove.engine.session.workspace import Workspace
from proofgrove.engine.settings import Settings
from tests.support import PATIENCE, QuietHost, eventually, screen_text


class Driver:
    def __init__(self, app, pilot):
        self.app = app
        self.model = app.model
        self.press = pilot.press
        self.click = pilot.click
        self._pilot = pilot

    async def sees(self, *texts):
        try:
            await eventually(lambda: all(text in screen_text(self.app) for text in texts), PATIENCE)
        except TimeoutError:
            pytest.fail(f"{texts} never showed on\n{screen_text(self.app)}")

    async def types(self, key, text):
        """Opens a dialog with `key`, and answers it."""
        await self.press(key)
        await self.sees("esc Close")
        await self.press(*text, "enter")


@pytest.fixture
def drive():
    @contextlib.asynccontextmanager
    async def running(app, size=(200, 50)):
        async with app.run_test(size=size, notifications=True) as pilot:
            yield Driver(app, pilot)

    return running


@pytest.fixture
def open_project(drive):
    def running(path, size=(200, 50), **settings):
        workspace = Workspace(Settings(**{"timeout": 90, **settings}), QuietHost())
        return drive(ProjectApp(path, workspace), size)

    return running
