"""Checks a whole file with plain `lean`, which shares no code of ours."""

import asyncio
import tempfile
from pathlib import Path

import msgspec

from proofgrove.engine.lean.project import FileSetup
from proofgrove.engine.lean.results import Fault
from proofgrove.engine.runtime import programs
from proofgrove.engine.source.text import Place

TIME_LIMIT = 1800.0


class _Message(msgspec.Struct):
    severity: str
    pos: Place
    data: str


async def plain_errors(setup: FileSetup, text: str, seconds: float = TIME_LIMIT) -> list[Fault]:
    """The errors that `lean` reports if the file holds `text`. Not finishing is one."""
    try:
        async with asyncio.timeout(seconds):
            # Lean stops at its hundredth error by default, and a new one could lie beyond it.
            # The limit is read before `weak.` options are, and a Lean without it refuses the name.
            errors = await _run_lean(setup, text, "-DmaxErrors=0")
            if errors and "unknown configuration option 'maxErrors'" in errors[0].message:
                return await _run_lean(setup, text)
            return errors
    except TimeoutError:
        return [Fault("crash", f"`lean` did not finish the file within {seconds:g} s")]


async def _run_lean(setup: FileSetup, text: str, *flags: str) -> list[Fault]:
    with tempfile.TemporaryDirectory() as scratch:
        module = Path(scratch, "setup.json")
        module.write_bytes(setup.lake_module)
        lean: list[str | Path] = [setup.toolchain.program("lean"), *setup.lean_arguments, *flags]
        run = await programs.run(
            [*lean, "--setup", module, "--json", "--stdin", setup.path],
            folder=setup.folder,
            environment=setup.toolchain.environment(),
            feed=text,
        )
    errors = []
    for line in run.output.split("\n"):
        try:
            message = msgspec.json.decode(line, type=_Message)
        except msgspec.MsgspecError:
            continue  # The file's own code printed this line.
        if message.severity == "error":
            errors.append(Fault("lean", message.data, message.pos))
    if run.status not in (0, 1) or (run.status == 1 and not errors):
        errors.append(Fault("crash", f"`lean` ended with status {run.status}: {run.errors[-300:]}"))
    return errors
