"""Previewing a proof, writing it into its file, and undoing that."""

from pathlib import Path

from textual.content import Content

from proofgrove.app.rendering import diff_lines, rests_on
from proofgrove.app.tui.components.dialogs import Page
from proofgrove.app.tui.components.styled import text
from proofgrove.app.tui.project.loading import Loader
from proofgrove.app.tui.project.selection import Selection, Sorry
from proofgrove.app.tui.search_screen import SearchScreen
from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.proof.gate import Fill
from proofgrove.engine.runtime.failures import explained
from proofgrove.engine.session.writer import Written, write_fills
from proofgrove.engine.source.disk import replace_source

_DIFF_STYLES = {"+": "$text-success", "-": "$text-error", "@": "$text-muted"}


def _preview(name: str, fill: Fill) -> Page:
    lines = diff_lines(name, fill.hole.source, fill.filled)[2:]
    parts = [text(line, _DIFF_STYLES.get(line[0], "")) for line in lines]
    if fill.depends_on:
        warning = f"{rests_on(fill.depends_on)}, so the theorem may be false."
        warning += "" if fill.is_skeleton else " Lean will stop warning about it."
        parts.insert(0, text(f"{warning}\n", "bold $text-warning"))
    return Page(name, Content("\n").join(parts), "Write it?")


class ProofWriter:
    def __init__(self, screen: SearchScreen, selection: Selection, loader: Loader) -> None:
        self._screen = screen
        self._selection = selection
        self._loader = loader
        self._writes: list[tuple[Path, Written]] = []

    async def write_proof(self, *, preview: bool) -> None:
        sorry, outcome = self._selection.sorry, self._selection.outcome
        if sorry and outcome and (fill := outcome.fill):
            await self._write(sorry, fill, preview=preview or bool(fill.depends_on))
        else:
            self._screen.show_notice("There is no proof for this sorry yet. Enter searches.")

    async def write_skeleton(self) -> None:
        sorry, outcome = self._selection.sorry, self._selection.outcome
        if sorry and outcome and outcome.skeleton:
            await self._write(sorry, outcome.skeleton, preview=True)
        else:
            self._screen.show_notice("There is no partial proof for this sorry.")

    async def _write(self, sorry: Sorry, fill: Fill, *, preview: bool) -> None:
        screen, file = self._screen, sorry.file
        if preview and not await screen.app.push_screen_wait(_preview(file.path.name, fill)):
            return
        screen.model.show_activity("Checking the file with plain Lean")
        try:
            async with self._selection.session.using(file):
                if file.document and not sorry.is_gone:
                    written = await write_fills(file.document, [fill])
                    self._writes += [(file.path, written)] * bool(written.fills)
                    if refusal := written.refused.get(fill):
                        screen.show_error(refusal)
                    else:
                        screen.show_notice(f"Wrote {file.path.name}. u undoes it.")
                    sorry.is_gone = not refusal
        except Exception as error:
            screen.show_error(str(explained(error)))
        await self._loader.load(file.path)

    async def undo(self) -> None:
        screen = self._screen
        if not self._writes:
            screen.show_notice("Nothing has been written.")
            return
        path, written = self._writes[-1]
        try:
            if replace_source(path, written.after, written.before):
                self._writes.pop()
                screen.show_notice(f"Restored {path.name}.")
            else:
                screen.show_error(f"{path.name} has been edited since, so it is left as it is.")
        except ProofgroveError as error:
            screen.show_error(str(error))
        await self._loader.load(path)
