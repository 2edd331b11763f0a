"""Proofgrove installed from a wheel and from a git URL, away from the checkout."""

import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT, proofgrove

SHIPPED = ["app", "engine", "lsp", "training", "lean_project", "pyproject.toml", "README.md"]


def run(*command):
    subprocess.run(list(map(str, command)), check=True, capture_output=True)


@pytest.mark.timeout(600)
def test_an_installed_copy_fills_a_sorry(tmp_path, lean_file):
    source, environment = tmp_path / "source", tmp_path / "environment"
    source.mkdir()
    run("cp", "-r", *(ROOT / name for name in SHIPPED), ROOT / ".gitignore", source)
    git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for words in (["init"], ["add", "."], ["commit", "-m", "Test"]):
        run(*git, *words)
    run(*git, "clone", "--bare", ".", tmp_path / "source.git")
    run(sys.executable, "-m", "build", "--outdir", tmp_path, source)
    shutil.rmtree(source)
    run(sys.executable, "-m", "venv", "--without-pip", environment)
    pip = [sys.executable, "-m", "pip", "--python", environment]
    [packages], [wheel] = environment.glob("lib/*/site-packages"), tmp_path.glob("*.whl")
    command = [environment / "bin" / "proofgrove"]

    for package in (wheel, f"git+{(tmp_path / 'source.git').as_uri()}"):
        run(*pip, "install", "--no-compile", "--constraint", ROOT / "constraints.txt", package)
        assert not any((packages / name).exists() for name in ("app", "engine", "torch"))
        path = lean_file("theorem t (n : Nat) : n ≤ n + 1 := sorry\n", "work/T.lean")
        words = "fill", path, "--write", "--json", "--no-remember"
        assert proofgrove(*words, command=command, cwd=path.parent).statuses == ["proved"]
        assert "sorry" not in path.read_text()
        run(*pip, "uninstall", "--yes", "proofgrove")
        assert not command[0].exists()
