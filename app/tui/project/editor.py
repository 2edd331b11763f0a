"""Hands the terminal to the user's editor."""

import asyncio
import os
import shlex
from pathlib import Path

from textual.app import SuspendNotSupported

from proofgrove.app.tui.search_screen import SearchScreen
from proofgrove.engine.source.text import Place


def editor_command(path: Path, line: int, column: int) -> list[str]:
    words = shlex.split(os.getenv("VISUAL") or os.getenv("EDITOR") or "vi")
    name, place = Path(words[0]).name, f"{path}:{line}:{column}"
    if name in ("code", "codium", "code-insiders", "cursor"):
        return [*words, "--goto", place]
    if name in ("hx", "helix", "subl", "zed"):
        return [*words, place]
    return [*words, f"+{line}", str(path)]


async def open_editor(screen: SearchScreen, path: Path, place: Place) -> None:
    try:
        command = editor_command(path, place.line, place.column + 1)
        # Searches go on meanwhile, but nothing may be painted: no one would take the output.
        with screen.app.batch_update(), screen.app.suspend():
            try:
                await (await asyncio.create_subprocess_exec(*command)).wait()
            except OSError as error:
                screen.show_error(f"Cannot run {command[0]}: {error.strerror}. Set $EDITOR.")
    except (SuspendNotSupported, ValueError, IndexError):
        screen.show_error("An editor cannot be opened here. Check $EDITOR.")
