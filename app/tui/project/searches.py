"""Starts searches under the user's options, and pauses them at breakpoints."""

import asyncio

from proofgrove.app.tui.components.dialogs import Prompt
from proofgrove.app.tui.project.breakpoints import ADVICE, Breakpoint, parse_breakpoints
from proofgrove.app.tui.project.options import Options
from proofgrove.app.tui.project.selection import Selection, Sorry
from proofgrove.app.tui.search_screen import SearchScreen
from proofgrove.engine import events
from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.settings import Settings


class Searches:
    def __init__(self, screen: SearchScreen, selection: Selection) -> None:
        self._screen = screen
        self._selection = selection
        self._session = selection.session
        self._options = Options(screen)
        self._breakpoints: list[Breakpoint] = []
        self._starts_paused: Sorry | None = None
        self._session.listener = self._handle_event

    def start(self, sorry: Sorry, *, paused: bool = False) -> asyncio.Task[None]:
        self._starts_paused = sorry if paused else None
        return self._session.search(sorry, self._search_settings(sorry))

    def _file_settings(self, sorry: Sorry | None) -> Settings:
        workspace = self._session.workspace
        return workspace.settings_for(sorry.file.path) if sorry else workspace.settings

    def _search_settings(self, sorry: Sorry | None) -> Settings:
        """Here a search is wanted for its tree, so a remembered proof does not stand in for it."""
        settings = self._options.applied_to(self._file_settings(sorry))
        hint = sorry.job.settings.hint if sorry and sorry.job else settings.hint
        return settings.but(remember=False, hint=hint)

    async def edit_options(self) -> None:
        selection = self._selection
        is_changed = await self._options.edit(self._file_settings(selection.sorry))
        if is_changed and (job := selection.running_job):
            job.reconfigure(self._search_settings(selection.sorry))

    async def edit_breakpoints(self) -> None:
        current = "; ".join(point.text for point in self._breakpoints)
        answer = await self._screen.app.push_screen_wait(Prompt("Breakpoints", ADVICE, current))
        try:
            self._breakpoints = self._breakpoints if answer is None else parse_breakpoints(answer)
        except ProofgroveError as error:
            self._screen.show_error(str(error))

    def _handle_event(self, sorry: Sorry, event: events.AnyEvent) -> None:
        job, model = sorry.job, self._screen.model
        if isinstance(event, events.Notice):
            self._screen.show_notice(event.text)
        if job is None or not sorry.is_searching:
            return
        job.stepper.on_wait = model.mark_changed
        if isinstance(event, events.SearchSet) and sorry is self._starts_paused:
            self._starts_paused = None
            job.stepper.pause()
        if job.stepper.is_paused:
            model.mark_changed()
        elif hit := next((b for b in self._breakpoints if b.is_hit(event, sorry.history)), None):
            job.stepper.pause()
            model.mark_changed()
            self._screen.show_notice(f"Paused at the breakpoint `{hit.text}`.")
