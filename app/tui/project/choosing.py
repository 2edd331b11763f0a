"""What to open when the command line names nothing."""

import shutil
from pathlib import Path

from textual.app import App

from proofgrove.app.tui.components.dialogs import Choice
from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.lean.project import find_lakefile
from proofgrove.engine.runtime.folders import LEAN_PROJECT, state_folder


def _copy_of_examples() -> Path:
    folder = state_folder() / "examples"
    if not folder.exists():
        shutil.copytree(LEAN_PROJECT / "Examples", folder, copy_function=shutil.copyfile)
    return folder


async def choose_folder(app: App[ProofgroveError]) -> Path | None:
    lakefile = find_lakefile(Path.cwd())
    here = lakefile.parent if lakefile else Path.cwd()
    offers = [f"This project: {here}"] if lakefile or any(here.glob("*.lean")) else []
    chosen = await app.push_screen_wait(Choice("Open", *offers, "The examples (a copy of them)"))
    return None if chosen is None else here if chosen < len(offers) else _copy_of_examples()
