"""The interface on a project: its files and sorries, and their searches."""

import asyncio
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import ClassVar

from textual import work
from textual.binding import BindingType
from textual.content import Content
from textual.widgets import OptionList

from proofgrove.app.rendering import remaining_errors
from proofgrove.app.tui.components.dialogs import Choice, Page
from proofgrove.app.tui.components.inspector import heading, text
from proofgrove.app.tui.editing import Editing
from proofgrove.app.tui.listing import Item, Listing
from proofgrove.app.tui.rows import View
from proofgrove.app.tui.viewer import key
from proofgrove.app.tui.watching import Watcher
from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.lean.project import find_lakefile
from proofgrove.engine.recording.history import History
from proofgrove.engine.runtime.display import counted
from proofgrove.engine.runtime.failures import explained
from proofgrove.engine.runtime.folders import LEAN_PROJECT, state_folder
from proofgrove.engine.session.session import OpenFile, Session, TrackedHole
from proofgrove.engine.session.workspace import Workspace
from proofgrove.engine.source.disk import read_source

_NO_HISTORY = History()
_NOTHING_LEFT = "No sorry is left here."


def copy_of_examples() -> Path:
    folder = state_folder() / "examples"
    if not folder.exists():
        shutil.copytree(LEAN_PROJECT / "Examples", folder, copy_function=shutil.copyfile)
    return folder


def _advice(file: OpenFile | None) -> str:
    if file is None:
        return "Enter opens the file."
    if file.tracked_holes:
        return "Choose a sorry."
    if file.unread is None:
        return "Lean is checking the file."
    if file.unread:
        return "Sorries are left that cannot be searched."
    if file.errors:
        return f"The file has {counted(len(file.errors), 'error')}:\n{file.errors[0].message}"
    return _NOTHING_LEFT


class _Sorries(OptionList):
    BORDER_TITLE = "Sorries"
    BINDINGS: ClassVar[list[BindingType]] = [("enter", "select", "Search")]


class Workbench(Editing):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("enter", "search", "Search", "Search for a proof, or go on searching", show=True),
        key("escape", "stop", "Stop", "Stop the search, and empty the queue"),
        key("F", "queue_file", "File", "Queue every sorry in the file"),
        key("P", "queue_project", "Project", "Queue every sorry in the project"),
    ]

    def __init__(self, path: Path | None, workspace: Workspace) -> None:
        super().__init__(Session(workspace, self._changed))
        workspace.host = self
        self.listing: Listing | None = None
        self.items: list[Item] = []
        self._root = path
        self._path: Path | None = None
        self._labels: list[Content] = []
        self._doing = ""
        self._watcher: Watcher | None = None

    def make_sidebar(self) -> OptionList:
        return _Sorries(id="sidebar")

    def status(self, text: str) -> None:
        self._doing, self.is_stale = text, True

    def notice(self, text: str) -> None:
        self.tell(text)

    async def confirm(self, question: str) -> bool:
        answer = asyncio.Future[bool | None]()
        self.push_screen(Page("Proofgrove", text(question), "Go ahead?"), answer.set_result)
        return bool(await answer)

    def on_mount(self) -> None:
        self._open()

    @work
    async def _open(self) -> None:
        root = self._root or await self._choose_root()
        if root is None:
            self.exit()
            return
        try:
            listing = self.listing = await asyncio.to_thread(Listing, root)
        except ProofgroveError as error:
            self.exit(error)
            return
        try:
            self._watcher = Watcher(listing.folders, self._saved)
        except OSError as error:
            self.tell(f"Saved files will not reload by themselves: {error}.", is_bad=True)
        self.is_stale = True
        if listing.paths:
            self._path = min(listing.paths - listing.problems.keys() or listing.paths)
            await self.reload(self._path)
        if root.is_file() and (problem := listing.problems.get(listing.root)):
            self.exit(problem)

    async def _choose_root(self) -> Path | None:
        lakefile = find_lakefile(Path.cwd())
        here = lakefile.parent if lakefile else Path.cwd()
        offers = [f"This project: {here}"] if lakefile or any(here.glob("*.lean")) else []
        chosen = await self.push_screen_wait(
            Choice("Open", *offers, "The examples (a copy of them)")
        )
        return None if chosen is None else here if chosen < len(offers) else copy_of_examples()

    async def on_unmount(self) -> None:
        if self._watcher:
            self._watcher.stop()
        self.workers.cancel_all()
        await self.session.aclose()

    def _saved(self, path: Path) -> None:
        if self.listing and self.listing.admits(path):
            self.is_stale = True
            if path in self.session.files:
                self.run_worker(self.reload(path))

    async def reload(self, path: Path) -> None:
        assert self.listing
        if os.path.isdir(path):
            return  # A folder that could not be listed.
        try:
            file = await self.session.load(path, read_source(path))
            self.listing.problems.pop(path, None)
            self.run_worker(self._find_errors(file))
        except Exception as error:
            self.listing.problems[path] = explained(error)
        self.status("")

    async def _find_errors(self, file: OpenFile) -> None:
        source = file.source
        try:
            await self.session.find_errors(file)
        except Exception as error:
            if self.listing and source is file.source:
                self.listing.problems[file.path], self.is_stale = explained(error), True

    def _changed(self, _: OpenFile) -> None:
        self.is_stale = True

    def redraw(self) -> None:
        self._draw_sidebar()
        tracked, file = self.tracked, self.session.files.get(self._path) if self._path else None
        self.show_history(tracked.history if tracked else _NO_HISTORY)
        source = file.source.text if file and file.source else ""
        self.source_view.show(
            source, 1, tracked.hole.start if tracked else None, file.errors if file else ()
        )
        super().redraw()

    def _draw_sidebar(self) -> None:
        lines = list(self.listing.lines(self.session)) if self.listing else []
        items, labels = [item for item, _ in lines], [label for _, label in lines]
        if items != self.items:
            index = self._index_after_change(items)
            self.items = items
            self.sidebar.set_options(labels).highlighted = index
            if index is not None:
                self._choose(items[index])
        else:
            for index, (old, new) in enumerate(zip(self._labels, labels, strict=True)):
                if not old.is_same(new):
                    self.sidebar.replace_option_prompt_at_index(index, new)
        self._labels = labels

    def _index_after_change(self, items: list[Item]) -> int | None:
        """The same sorry, else the file's next one, else its last, else the file."""
        if self.tracked in items:
            return items.index(self.tracked)
        own = [i for i in items if isinstance(i, TrackedHole) and i.file.path == self._path]
        number = self.tracked.hole.number if self.tracked else 1
        chosen = own[min(number, len(own)) - 1] if own else self._path
        return items.index(chosen) if chosen in items else 0 if items else None

    def _choose(self, item: Item) -> None:
        self.tracked, self._path = (
            (item, item.file.path) if isinstance(item, TrackedHole) else (None, item)
        )

    def on_option_list_option_highlighted(self, _: OptionList.OptionHighlighted) -> None:
        if self.sidebar.highlighted is not None:
            self._choose(self.items[self.sidebar.highlighted])
            self.redraw()

    def on_option_list_option_selected(self, chosen: OptionList.OptionSelected) -> None:
        if chosen.option_list is self.sidebar:
            self._choose(self.items[chosen.option_index])
            self.action_search()

    def summary(self) -> Iterator[Content]:
        tracked, problems = self.tracked, self.listing.problems if self.listing else {}
        file = self.session.files.get(self._path) if self._path else None
        if self._path in problems:
            yield text(f"{problems[self._path]}\n", "$text-error")
        yield from super().summary()
        outcome, ending = (
            tracked.outcome if tracked else None,
            tracked and View(tracked.history).ending,
        )
        is_told = ending and outcome and ending.reason == outcome.reason
        if outcome and outcome.status == "open" and not is_told:
            yield text(f"{outcome.reason}\n", "$text-error")
        if outcome and outcome.errors:
            yield text(f"{remaining_errors(outcome)}\n", "$text-error")
        if outcome and (skeleton := outcome.skeleton):
            yield text("The best partial proof (s inserts it)", "bold $text-primary")
            if skeleton.depends_on:
                lemmas = ", ".join(skeleton.depends_on)
                yield text(f"It rests on unproved {lemmas}.", "$text-warning")
            yield text(f"{skeleton.script}\n")
        if tracked and not tracked.history.start:
            yield text("\n\n".join(tracked.hole.goals))
            yield heading(tracked.hole.skip_reason or "Enter searches for a proof.")
        elif not tracked and self.listing and self._path not in problems:
            yield text(_advice(file) if self.listing.paths else _NOTHING_LEFT)
        for message in (file.unread or ()) if file else ():
            yield text(f"\n{message}", "$text-warning")

    def status_parts(self) -> Iterator[Content]:
        if self._doing:
            yield text(f"{self._doing}…", "$text-accent")
        yield from super().status_parts()
        outcome = self.tracked.outcome if self.tracked else None
        if outcome and outcome.status in ("proved", "conditional", "open"):
            yield text("a applies, d previews" if outcome.fill else "Enter searches on", "bold")
        if queued := sum(t.is_busy and not t.is_searching for t in self._tracked_holes()):
            yield text(f"{queued} queued")

    def _tracked_holes(self) -> list[TrackedHole]:
        return [item for item in self.items if isinstance(item, TrackedHole)]

    def action_search(self) -> None:
        if self.tracked:
            self.search(self.tracked)
            self.action_live()
        elif self._path:
            self.run_worker(self.reload(self._path))

    def action_stop(self) -> None:
        self.workers.cancel_group(self, "queue")
        for tracked in self._tracked_holes():
            tracked.stop()

    def action_queue_file(self) -> None:
        self._queue([self._path] if self._path else [])

    def action_queue_project(self) -> None:
        self._queue(sorted(self.listing.paths) if self.listing else [])

    @work(group="queue")
    async def _queue(self, paths: list[Path]) -> None:
        """File after file, so that only one is being loaded or searched."""
        problems = self.listing.problems if self.listing else {}
        for path in paths:
            await self.reload(path)
            file = None if path in problems else self.session.files.get(path)
            tracked_holes = (
                [tracked for tracked in file.tracked_holes if not tracked.outcome] if file else []
            )
            for tracked in tracked_holes:
                self.search(tracked)
            if tasks := [tracked.task for tracked in tracked_holes if tracked.task]:
                await asyncio.wait(tasks)
