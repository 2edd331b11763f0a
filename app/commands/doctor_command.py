"""`proofgrove doctor`."""

import platform
import shutil
from argparse import Namespace
from pathlib import Path

from proofgrove.app.rendering import indented, plain
from proofgrove.app.terminal import Terminal, run_until_signal
from proofgrove.app.vllm_server import count_gpus, find_vllm
from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.lean.build import build_worker
from proofgrove.engine.lean.project import find_lakefile, project_folder
from proofgrove.engine.lean.sandbox import sandbox_command
from proofgrove.engine.lean.toolchain import TESTED_VERSIONS, find_pin
from proofgrove.engine.model.pool import ModelPool, main_choice
from proofgrove.engine.proof.self_test import run_self_test
from proofgrove.engine.runtime.display import counted
from proofgrove.engine.session.workspace import Workspace
from proofgrove.engine.settings import Settings


class _Report:
    def __init__(self, terminal: Terminal) -> None:
        self.is_healthy = True
        self._terminal = terminal

    def found(self, topic: str, text: str) -> None:
        self._terminal.show(plain(f"✓ {topic:<9}", "green") + plain(text))

    def lacks(self, topic: str, text: str, cure: str) -> None:
        self._terminal.show(plain(f"– {topic:<9}", "yellow") + plain(f"{text} {cure}"))

    def fails(self, topic: str, error: ProofgroveError) -> None:
        self.is_healthy = False
        self._terminal.show(plain(f"✗ {topic:<9}", "red") + plain(error.cause))
        self._terminal.show(indented(error.cure))


async def _examine_model(settings: Settings, report: _Report) -> None:
    if gpus := await count_gpus():
        report.found("GPU", counted(gpus, "NVIDIA GPU"))
        if not find_vllm():
            report.lacks("vLLM", "not installed.", "`proofgrove serve` needs the extra `gpu`.")
    choice, pool = main_choice(settings), ModelPool()
    if choice is None:
        cure = "Run `proofgrove serve`" if gpus else "Pass --model-url"
        report.lacks("Model", "none, so the built-in prover works alone.", f"{cure} to add one.")
        return
    try:
        model = await pool.require(choice, "The built-in prover works without it.")
        report.found("Model", f"{model.backend.name}, with a context of {model.context:,} tokens")
    except ProofgroveError as error:
        report.fails("Model", error)
    finally:
        await pool.close()


async def _examine(path: Path, workspace: Workspace, report: _Report) -> None:
    report.found("Python", platform.python_version())
    pin, lakefile = find_pin(project_folder(path)), find_lakefile(path)
    project = f"{lakefile.parent}" if lakefile else "none here; files are checked on their own"
    report.found("Project", project + (f" (pins {pin.name})" if pin else ""))
    if elan := shutil.which("elan"):
        report.found("elan", elan)
    else:
        report.lacks("elan", "not found.", "It is needed only to follow a project's pinned Lean.")
    if sandbox_command():
        report.found("Sandbox", "the worker runs without network, and cannot write files")
    else:
        report.lacks("Sandbox", "off.", "On Linux, install bubblewrap and allow user namespaces.")
    await _examine_model(workspace.settings, report)
    topic = "Lean"
    try:
        toolchain = await workspace.toolchain(path)
        tested = "" if toolchain.version in TESTED_VERSIONS else ", a version we have not tested"
        report.found(
            topic, f"{toolchain.version} from {toolchain.origin}{tested}: {toolchain.prefix}"
        )
        topic = "Worker"
        program = await build_worker(toolchain, workspace.host)
        await run_self_test(program, toolchain)
        report.found(topic, f"compiled, and checks proofs: {program}")
        if path.is_file():
            topic = "Imports"
            await workspace.set_up(path)
            report.found(topic, "up to date" if lakefile else "left to Lean")
    except ProofgroveError as error:
        report.fails(topic, error)


def run(arguments: Namespace, settings: Settings) -> int:
    if not arguments.path.exists():
        raise ProofgroveError(f"{arguments.path} does not exist.", "Name a file or a folder.")
    with Terminal() as terminal:
        report = _Report(terminal)
        run_until_signal(_examine(arguments.path.resolve(), Workspace(settings, terminal), report))
    return 0 if report.is_healthy else 2
