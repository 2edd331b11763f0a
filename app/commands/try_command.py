"""`proofgrove try`."""

from argparse import Namespace
from pathlib import Path

from proofgrove.app.terminal import Terminal, run_until_signal
from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.lean.hole import Hole
from proofgrove.engine.proof.outcome import Outcome
from proofgrove.engine.runtime.display import counted
from proofgrove.engine.session.document import Document
from proofgrove.engine.session.workspace import Workspace
from proofgrove.engine.session.writer import write_fills
from proofgrove.engine.settings import Settings
from proofgrove.engine.source.disk import read_source, require_writable


async def _nth_hole(document: Document, number: int) -> Hole:
    count = 0
    async for hole in document.walk():
        count = hole.number
        if count == number:
            return hole
    raise ProofgroveError(
        f"{document.path} has {counted(count, 'sorry')}, so there is no hole {number}.",
        "`proofgrove holes FILE` lists them.",
    )


async def _try(arguments: Namespace, workspace: Workspace) -> Outcome:
    path, source = arguments.path, read_source(arguments.path)
    if arguments.write:
        require_writable(path)
    async with await workspace.open(path, source) as document:
        hole = await _nth_hole(document, arguments.hole)
        tactic = arguments.tactic.encode(errors="replace").decode()
        outcome = await document.try_tactic(hole, tactic)
        if outcome.fill and arguments.write:
            refused = (await write_fills(document, [outcome.fill])).refused
            if refused:
                return Outcome(hole, "open", reason=refused[outcome.fill])
        return outcome


def _show(terminal: Terminal, path: Path, outcome: Outcome, is_written: bool) -> None:
    from proofgrove.app.rendering import badge, diff, explanation, indented, plain, remaining_errors

    terminal.show(badge(outcome.status) + plain(f"  {outcome.hole.declaration}"))
    if text := explanation(outcome):
        terminal.show(indented(text))
    if errors := remaining_errors(outcome):
        terminal.show(indented(errors, "red"))
    if outcome.goals and not outcome.reason.startswith("unsolved goals"):
        terminal.show(plain("Left to prove:\n") + indented("\n\n".join(outcome.goals)))
    if outcome.fill:
        terminal.show(diff(str(path), outcome.hole.source, outcome.fill.filled))
        terminal.show(plain(f"Wrote {path}." if is_written else "Pass --write to keep it.", "dim"))


def run(arguments: Namespace, settings: Settings) -> int:
    with Terminal() as terminal:
        outcome = run_until_signal(_try(arguments, Workspace(settings, terminal)))
        if arguments.json:
            terminal.record(
                status=outcome.status,
                proof=outcome.proof,
                depends_on=outcome.depends_on,
                errors=outcome.errors,
                goals=outcome.goals,
                error=outcome.reason or None,
            )
        else:
            _show(terminal, arguments.path, outcome, arguments.write)
    return 0 if outcome.is_success else 1
