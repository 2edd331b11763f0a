"""Previewing, applying and undoing fills, and opening the user's editor."""

import asyncio
import os
import shlex
from pathlib import Path
from typing import ClassVar

from textual import work
from textual.app import SuspendNotSupported
from textual.binding import BindingType
from textual.content import Content

from proofgrove.app.rendering import diff_lines
from proofgrove.app.tui.components.dialogs import Page
from proofgrove.app.tui.components.inspector import text
from proofgrove.app.tui.debugger import Debugger
from proofgrove.app.tui.viewer import key
from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.proof.gate import Fill
from proofgrove.engine.runtime.failures import explained
from proofgrove.engine.session.session import Session, TrackedHole
from proofgrove.engine.session.writer import Written, write_fills
from proofgrove.engine.source.disk import replace_source

_DIFF_STYLES = {"+": "$text-success", "-": "$text-error", "@": "$text-muted"}


def editor_command(path: Path, line: int, column: int) -> list[str]:
    words = shlex.split(os.getenv("VISUAL") or os.getenv("EDITOR") or "vi")
    name, place = Path(words[0]).name, f"{path}:{line}:{column}"
    if name in ("code", "codium", "code-insiders", "cursor"):
        return [*words, "--goto", place]
    return (
        [*words, place]
        if name in ("hx", "helix", "subl", "zed")
        else [*words, f"+{line}", str(path)]
    )


class Editing(Debugger):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("a", "apply", "Apply", "Write the proof into the file", show=True),
        key("d", "preview", "Diff", "Preview the change"),
        key("s", "skeleton", "Skeleton", "Insert the best partial proof"),
        key("u", "undo", "Undo", "Take the last write back"),
        key("e", "edit", "Edit", "Open $EDITOR at the hole"),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._writes: list[tuple[Path, Written]] = []

    async def reload(self, path: Path) -> None:
        raise NotImplementedError

    def action_apply(self) -> None:
        self._offer(preview=False)

    def action_preview(self) -> None:
        self._offer(preview=True)

    def action_skeleton(self) -> None:
        tracked = self.tracked
        if tracked and tracked.outcome and tracked.outcome.skeleton:
            self._write(tracked, tracked.outcome.skeleton, preview=True)
        else:
            self.tell("There is no partial proof for this sorry.")

    def _offer(self, *, preview: bool) -> None:
        tracked = self.tracked
        if tracked and tracked.outcome and (fill := tracked.outcome.fill):
            self._write(tracked, fill, preview=preview or bool(fill.depends_on))
        else:
            self.tell("There is no proof for this sorry yet. Enter searches.")

    @work
    async def _write(self, tracked: TrackedHole, fill: Fill, *, preview: bool) -> None:
        file = tracked.file
        if preview:
            lines = diff_lines(file.path.name, fill.hole.source, fill.filled)[2:]
            parts = [text(line, _DIFF_STYLES.get(line[0], "")) for line in lines]
            if fill.depends_on:
                lemmas = ", ".join(fill.depends_on)
                warning = f"It rests on unproved {lemmas}, so the theorem may be false."
                warning += "" if fill.is_skeleton else " Lean will stop warning about it."
                parts.insert(0, text(f"{warning}\n", "bold $text-warning"))
            if not await self.push_screen_wait(
                Page(file.path.name, Content("\n").join(parts), "Write it?")
            ):
                return
        self.session.workspace.host.status("Checking the file with plain Lean")
        try:
            async with self.session.using(file):
                if file.document and not tracked.is_gone:
                    written = await write_fills(file.document, [fill])
                    self._writes += [(file.path, written)] * bool(written.fills)
                    refusal = written.refused.get(fill)
                    self.tell(
                        refusal or f"Wrote {file.path.name}. u undoes it.", is_bad=bool(refusal)
                    )
                    tracked.is_gone = not refusal
        except Exception as error:
            self.tell(str(explained(error)), is_bad=True)
        await self.reload(file.path)

    @work
    async def action_undo(self) -> None:
        if not self._writes:
            self.tell("Nothing has been written.")
            return
        path, written = self._writes[-1]
        try:
            if replace_source(path, written.after, written.before):
                self._writes.pop()
                self.tell(f"Restored {path.name}.")
            else:
                self.tell(
                    f"{path.name} has been edited since, so it is left as it is.", is_bad=True
                )
        except ProofgroveError as error:
            self.tell(str(error), is_bad=True)
        await self.reload(path)

    async def action_edit(self) -> None:
        if self.tracked is None:
            return
        start = self.tracked.hole.start
        try:
            command = editor_command(self.tracked.file.path, start.line, start.column + 1)
            # Searches go on meanwhile, but nothing may be painted: no one would take the output.
            with self.batch_update(), self.suspend():
                try:
                    await (await asyncio.create_subprocess_exec(*command)).wait()
                except OSError as error:
                    self.tell(
                        f"Cannot run {command[0]}: {error.strerror}. Set $EDITOR.", is_bad=True
                    )
        except (SuspendNotSupported, ValueError, IndexError):
            self.tell("An editor cannot be opened here. Check $EDITOR.", is_bad=True)
