"""`proofgrove holes`."""

from argparse import Namespace
from pathlib import Path

from proofgrove.app.terminal import Terminal, run_until_signal
from proofgrove.engine.lean.hole import Hole
from proofgrove.engine.session.workspace import Workspace
from proofgrove.engine.settings import Settings
from proofgrove.engine.source.disk import read_source


async def _list_sorries(path: Path, workspace: Workspace) -> tuple[list[Hole], list[str]]:
    async with await workspace.open(path, read_source(path)) as document:
        holes = await document.holes()
        return holes, await document.unread_sorries(holes)


def _show(terminal: Terminal, path: Path, holes: list[Hole], *, has_unread: bool) -> None:
    from proofgrove.app.rendering import indented, plain

    for hole in holes:
        where = f"{path}:{hole.start.line}:{hole.start.column + 1}"
        terminal.show(plain(f"{hole.number}. {hole.declaration}  ", "bold") + plain(where, "dim"))
        if hole.goals:
            terminal.show(indented("\n\n".join(hole.goals)))
        if hole.skip_reason:
            terminal.show(indented(f"({hole.skip_reason})", "dim"))
    if not (holes or has_unread):
        terminal.show(plain(f"{path} has no sorry."))


def run(arguments: Namespace, settings: Settings) -> int:
    with Terminal() as terminal:
        workspace = Workspace(settings, terminal)
        holes, unread = run_until_signal(_list_sorries(arguments.path, workspace))
        for message in unread:
            terminal.notice(message)
        if not arguments.json:
            _show(terminal, arguments.path, holes, has_unread=bool(unread))
            return 0
        for hole in holes:
            terminal.record(
                hole=hole.number,
                line=hole.start.line,
                column=hole.start.column + 1,
                declaration=hole.declaration,
                goals=hole.goals,
                skipped=hole.skip_reason,
            )
    return 0
