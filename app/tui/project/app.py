"""The application on a project: its keys, and the part that answers each."""

import asyncio
from collections.abc import Iterable
from pathlib import Path
from typing import ClassVar

from textual import work
from textual.app import App, SystemCommand
from textual.binding import BindingType
from textual.screen import Screen

from proofgrove.app.tui.keys import key
from proofgrove.app.tui.project.choosing import choose_folder
from proofgrove.app.tui.project.editor import open_editor
from proofgrove.app.tui.project.host import ScreenHost
from proofgrove.app.tui.project.loading import Loader
from proofgrove.app.tui.project.searches import Searches
from proofgrove.app.tui.project.selection import Selection
from proofgrove.app.tui.project.steering import Steering
from proofgrove.app.tui.project.writing import ProofWriter
from proofgrove.app.tui.search_screen import SearchScreen
from proofgrove.app.tui.view_model import ViewModel
from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.session.session import Session
from proofgrove.engine.session.workspace import Workspace

_SEARCHING_KEYS = [
    key("enter", "search", "Search", "Search for a proof, or go on searching", show=True),
    key("escape", "stop", "Stop", "Stop the search, and empty the queue"),
    key("F", "queue_file", "File", "Queue every sorry in the file"),
    key("P", "queue_project", "Project", "Queue every sorry in the project"),
]
_WRITING_KEYS = [
    key("a", "write(False)", "Apply", "Write the proof into the file", show=True),
    key("d", "write(True)", "Diff", "Preview the change"),
    key("s", "write_skeleton", "Skeleton", "Insert the best partial proof"),
    key("u", "undo", "Undo", "Take the last write back"),
    key("e", "edit", "Edit", "Open $EDITOR at the hole"),
]
_STEERING_KEYS = [
    key("space", "pause", "Pause", "Pause or resume; paused time is free", show=True),
    key("n", "step(False)", "Step", "Step one phase: select, propose, check, update", show=True),
    key("m", "step(True)", "Expansion", "Step one whole expansion"),
    key("b", "breakpoints", "Breakpoints", "Set breakpoints"),
    key("t", "tactic", "Tactic", "Type a tactic at this node", show=True),
    key("h", "hint", "Hint", "Give a lemma, a tactic, or words for the model"),
    key("f", "focus_node", "Focus", "Search only below this node, or everywhere again"),
    key("x", "prune", "Prune", "Try nothing more at or below this node"),
    key("o", "options", "Options", "Switch the search, the model or the budget"),
]


class ProjectApp(App[ProofgroveError]):
    """It exits with an error if it cannot go on."""

    TITLE = "Proofgrove"
    CSS_PATH = "../styles.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [*_STEERING_KEYS, *_WRITING_KEYS, *_SEARCHING_KEYS]

    def __init__(self, root: Path | None, workspace: Workspace) -> None:
        super().__init__()
        self._root = root
        self._session = Session(workspace, lambda _: self.model.mark_changed())
        self._selection = selection = Selection(self._session)
        self.model: ViewModel = ViewModel(selection)
        keys = [*_SEARCHING_KEYS, *_WRITING_KEYS, *_STEERING_KEYS]
        self._search_screen = screen = SearchScreen(self.model, keys)
        self._loader = Loader(screen, selection)
        self._searches = Searches(screen, selection)
        self._steering = Steering(screen, selection, self._searches)
        self._writer = ProofWriter(screen, selection, self._loader)
        workspace.host = ScreenHost(screen)

    def get_default_screen(self) -> Screen[None]:
        return self._search_screen

    def get_system_commands(self, screen: Screen[object]) -> Iterable[SystemCommand]:
        return *self._search_screen.palette_commands(), *super().get_system_commands(screen)

    def on_mount(self) -> None:
        self.run_worker(self._open())

    async def _open(self) -> None:
        try:
            if root := self._root or await choose_folder(self):
                await self._loader.open(root)
            else:
                self.exit()
        except ProofgroveError as error:
            self.exit(error)

    async def on_unmount(self) -> None:
        self._loader.stop_watching()
        self.workers.cancel_all()
        await self._session.aclose()

    def on_sorry_list_entry_chosen(self) -> None:
        self.action_search()

    def action_search(self) -> None:
        if sorry := self._selection.sorry:
            self._searches.start(sorry)
            self._search_screen.action_follow()
        elif path := self._selection.path:
            self.run_worker(self._loader.load(path))

    def action_stop(self) -> None:
        self.workers.cancel_group(self, "queue")
        for sorry in self._selection.sorries:
            sorry.stop()

    def action_queue_file(self) -> None:
        self._search_files([self._selection.path] if self._selection.path else [])

    def action_queue_project(self) -> None:
        self._search_files(sorted(self._selection.files.paths))

    @work(group="queue")
    async def _search_files(self, paths: list[Path]) -> None:
        """File after file, so that only one is being loaded or searched."""
        for path in paths:
            await self._loader.load(path)
            if path not in self._selection.files.problems:
                sorries = self._selection.sorries_in(path)
                if tasks := [self._searches.start(s) for s in sorries if not s.outcome]:
                    await asyncio.wait(tasks)

    def action_write(self, preview: bool) -> None:
        self.run_worker(self._writer.write_proof(preview=preview))

    def action_write_skeleton(self) -> None:
        self.run_worker(self._writer.write_skeleton())

    def action_undo(self) -> None:
        self.run_worker(self._writer.undo())

    async def action_edit(self) -> None:
        if sorry := self._selection.sorry:
            await open_editor(self._search_screen, sorry.file.path, sorry.hole.start)

    def action_pause(self) -> None:
        self._steering.toggle_pause()

    def action_step(self, whole_expansion: bool) -> None:
        self._steering.step(whole_expansion=whole_expansion)

    def action_breakpoints(self) -> None:
        self.run_worker(self._searches.edit_breakpoints())

    def action_tactic(self) -> None:
        self.run_worker(self._steering.try_tactic())

    def action_hint(self) -> None:
        self.run_worker(self._steering.add_hint())

    def action_focus_node(self) -> None:
        self.run_worker(self._steering.toggle_focus())

    def action_prune(self) -> None:
        self._steering.prune()

    def action_options(self) -> None:
        self.run_worker(self._searches.edit_options())
