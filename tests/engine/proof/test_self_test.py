"""The worker on releases of Lean that we cannot run."""

import shutil
import subprocess

import pytest

from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.lean.build import build_worker
from proofgrove.engine.proof import self_test
from proofgrove.engine.runtime.folders import LEAN_PROJECT
from proofgrove.engine.session.workspace import Workspace
from tests.support import EASY, QuietHost


async def test_a_lean_that_fails_the_self_test_gives_no_verdict(
    toolchain, open_text, tmp_path, monkeypatch
):
    program = shutil.copy(await build_worker(toolchain, QuietHost()), tmp_path / "worker")

    async def unchecked(*_):
        return program

    monkeypatch.setattr("proofgrove.engine.session.workspace.build_worker", unchecked)
    with monkeypatch.context() as patch:
        patch.setattr(self_test, "CHECKS", [("easy", "omega", "rejected")])
        for _ in range(2):
            with pytest.raises(ProofgroveError, match=r"no verdict: 'omega' for `easy` is proved"):
                await open_text(EASY)
    assert await (await open_text(EASY)).holes()


@pytest.mark.slow
@pytest.mark.timeout(600)
async def test_the_variants_for_older_releases_work(toolchain, open_text, tmp_path, monkeypatch):
    folder = shutil.copytree(LEAN_PROJECT, tmp_path / "old", ignore=shutil.ignore_patterns(".lake"))
    lakefile = folder / "lakefile.toml"
    lakefile.write_text("leanOptions = { backward.do.legacy = true }\n" + lakefile.read_text())
    environment = {**toolchain.environment(), "PROOFGROVE_OLDEST_VARIANTS": "1"}
    build = subprocess.run(  # noqa: ASYNC221
        [toolchain.program("lake"), "build"], cwd=folder, env=environment, capture_output=True
    )
    assert build.returncode == 0, build.stdout.decode()
    program = folder / ".lake" / "build" / "bin" / "proofgrove-worker"
    await self_test.run_self_test(program, toolchain)

    async def older(*_):
        return program

    monkeypatch.setattr(Workspace, "worker_program", older)
    document = await open_text(EASY)
    [hole] = await document.holes()
    assert await document.worker.resembling(hole.state, "Nat.add_com", 1) == ["Nat.add_comm"]
    premises = await document.worker.premises(hole.state, 12)
    assert "Nat.le_add_right" in [premise.name for premise in premises]
