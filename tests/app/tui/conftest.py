import asyncio
import contextlib
import os
from pathlib import Path

import pytest
from textual._context import visible_screen_stack

from proofgrove.app.tui.project.app import ProjectApp
from proofgrove.engine.session.workspace import Workspace
from proofgrove.engine.settings import Settings
from tests.support import PATIENCE, QuietHost, eventually


def screen_text(app):
    # A dialog that is first drawn without the screens behind it keeps a blank background.
    visible_screen_stack.set(app._background_screens)
    strips = app.screen._compositor.render_strips()
    return "".join(f"{strip.text.rstrip()}\n" for strip in strips)


class User:
    def __init__(self, app, pilot):
        self.app = app
        self.model = app.model
        self.click = pilot.click
        self._pilot = pilot

    async def press(self, *keys):
        """One at a time, as the pilot then waits until every widget has handled its messages."""
        for key in keys:
            await self._pilot.press(key)

    async def sees(self, *texts):
        try:
            await eventually(lambda: all(map(screen_text(self.app).__contains__, texts)))
        except TimeoutError:
            pytest.fail(f"{texts} never showed on\n{screen_text(self.app)}")

    async def sees_snapshot(self, name):
        """`UPDATE_SNAPSHOTS=1` rewrites it."""
        snapshot = Path(__file__).with_name("snapshots") / f"{name}.txt"
        if os.getenv("UPDATE_SNAPSHOTS"):
            await self.press(*["f12"] * 10)
            snapshot.write_text(screen_text(self.app))
        await self.sees(snapshot.read_text())

    async def answers(self, key, text):
        """Opens a dialog with `key`, and answers it."""
        await self.press(key)
        await self.sees("esc Close")
        await self.press(*text, "enter")


@pytest.fixture
def run_app(monkeypatch):
    # After a key Textual waits for the process to idle, which it never does during a search.
    monkeypatch.setattr("textual.app.wait_for_idle", lambda _: asyncio.sleep(0.015))

    @contextlib.asynccontextmanager
    async def running(app, size=(200, 50)):
        async with app.run_test(size=size, notifications=True) as pilot:
            yield User(app, pilot)

    return running


@pytest.fixture
def open_project(run_app):
    def running(path, size=(200, 50), **settings):
        workspace = Workspace(Settings(**{"timeout": 3 * PATIENCE, **settings}), QuietHost())
        return run_app(ProjectApp(path, workspace), size)

    return running
