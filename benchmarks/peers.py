"""What the speed benchmarks measure against: plain `lean`, the community REPL, Lean's server."""

import contextlib
import json
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import psutil

from proofgrove.engine.lean.project import FileSetup, find_lakefile
from proofgrove.engine.lean.toolchain import TESTED_VERSIONS


def seconds_of(work: Callable[[], object], rounds: int = 1) -> float:
    """The median."""
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return sorted(times)[rounds // 2]


def private_megabytes(process: psutil.Process) -> float:
    """With its children, and without the mapped files of the imports, which all Leans share."""
    family = (member.memory_info() for member in (process, *process.children(recursive=True)))
    return sum(info.rss - info.shared for info in family) / 2**20


@contextlib.contextmanager
def copy_of(path: Path, text: str) -> Iterator[Path]:
    """A file with `text` that has the imports of `path` at hand."""
    lakefile = find_lakefile(path)
    with tempfile.TemporaryDirectory(dir=lakefile and lakefile.parent) as scratch:
        copy = Path(scratch, "Copy.lean")
        copy.write_text(text, "utf-8")
        yield copy


def run_lean(setup: FileSetup, text: str, *flags: str) -> None:
    with tempfile.NamedTemporaryFile(suffix=".json") as module:
        Path(module.name).write_bytes(setup.module)
        lean = setup.toolchain.program("lean")
        command = [lean, *flags, "--setup", module.name, "--stdin", setup.path]
        subprocess.run(
            command, input=text, text=True, capture_output=True, cwd=setup.folder, check=False
        )


class Repl:
    """`program` is the REPL's executable, built with the same Lean."""

    def __init__(self, program: Path, setup: FileSetup) -> None:
        lake = [setup.toolchain.program("lake"), "--keep-toolchain", "env"]
        command = [*(lake if find_lakefile(setup.path) else ()), program]
        pipe, environment = subprocess.PIPE, setup.toolchain.environment()
        self.process = psutil.Popen(
            command, stdin=pipe, stdout=pipe, text=True, cwd=setup.folder, env=environment
        )

    def close(self) -> None:
        self.process.communicate()

    def ask(self, **request: object) -> dict:
        self.process.stdin.write(json.dumps(request, ensure_ascii=False) + "\n\n")
        self.process.stdin.flush()
        return json.loads("".join(iter(lambda: self.process.stdout.readline().strip(), "")))


@contextlib.contextmanager
def lean_server(path: Path) -> Iterator[Callable[[str], object]]:
    """Gives a function that puts a text in the file's buffer, and waits for its diagnostics."""
    import leanclient

    lakefile = find_lakefile(path)
    root = lakefile.parent if lakefile else path.parent
    if not lakefile:  # leanclient opens only projects.
        (root / "lakefile.toml").write_text('name = "scratch"\n')
        (root / "lean-toolchain").write_text(f"leanprover/lean4:v{TESTED_VERSIONS[-1]}\n")
    client = leanclient.LeanLSPClient(str(root), prevent_cache_get=True)
    name = str(path.relative_to(root))

    def check(text: str) -> object:
        if name not in client.opened_files:
            client.open_file(name)
        if client.get_file_content(name) != text:
            client.update_file_content(name, text)
        return client.get_diagnostics(name, inactivity_timeout=300)

    try:
        yield check
    finally:
        client.close()
