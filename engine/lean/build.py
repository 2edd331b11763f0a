"""Compiles the worker with the user's toolchain, once for each toolchain and worker source."""

import hashlib
import tempfile
from pathlib import Path

from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.host import Host
from proofgrove.engine.lean.toolchain import TESTED_VERSIONS, Toolchain
from proofgrove.engine.runtime import programs
from proofgrove.engine.runtime.folders import LEAN_PROJECT, cache_folder

_NAME = "proofgrove-worker"


def _sources() -> list[Path]:
    return [
        LEAN_PROJECT / "lakefile.toml",
        *sorted(LEAN_PROJECT.glob("ProofgroveWorker/**/*.lean")),
    ]


def worker_path(toolchain: Toolchain) -> Path:
    """Where the worker is, or will be once it is compiled."""
    compiler = toolchain.program("lean").stat()
    digest = hashlib.sha256(f"{toolchain.prefix} {compiler.st_mtime_ns}".encode())
    for source in _sources():
        digest.update(source.read_bytes())
    return cache_folder() / "workers" / f"{toolchain.version}-{digest.hexdigest()[:16]}" / _NAME


async def build_worker(toolchain: Toolchain, host: Host) -> Path:
    worker = worker_path(toolchain)
    if worker.exists():
        return worker
    # Importing it takes a tenth of the time in which `holes` answers.
    from filelock import AsyncFileLock

    host.status(f"Compiling the worker for Lean {toolchain.version} (first use, a few minutes)")
    worker.parent.mkdir(parents=True, exist_ok=True)
    async with AsyncFileLock(f"{worker}.lock"):
        if not worker.exists():
            with tempfile.TemporaryDirectory(dir=worker.parent) as scratch:
                (await _compile(toolchain, Path(scratch))).rename(worker)
    return worker


async def _compile(toolchain: Toolchain, folder: Path) -> Path:
    for source in _sources():
        copy = folder / source.relative_to(LEAN_PROJECT)
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(source.read_bytes())
    build = await programs.run(
        [toolchain.program("lake"), "build", "--quiet", _NAME],
        folder=folder,
        environment=toolchain.environment(),
    )
    if build.status != 0:
        raise ProofgroveError(
            f"The worker does not compile with Lean {toolchain.version} ({toolchain.prefix}):\n"
            f"{build.tail}",
            f"Proofgrove is tested with Lean {', '.join(TESTED_VERSIONS)}. "
            "Use a tested version, or report this one.",
        )
    return folder / ".lake" / "build" / "bin" / _NAME
