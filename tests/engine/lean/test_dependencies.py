"""Nothing in a project is fetched, reset or removed unasked."""

import asyncio
import json
import os
import shutil
import subprocess

import pytest

from proofgrove.engine.errors import ProofgroveError
from tests.engine.lean.projects import contents, lake, set_up_file
from tests.support import QuietHost, run_main


def git(folder, *words):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    subprocess.run(["git", *identity, *words], cwd=folder, check=True, capture_output=True)


def commit(folder):
    git(folder, "add", "-A")
    git(folder, "commit", "--no-gpg-sign", "-m", "Work")


def requiring(name, source):
    return f'[[require]]\nname = "{name}"\ngit = "{source}"\nrev = "main"\n'


@pytest.fixture
def project(lean_file, tmp_path, toolchain):
    """It requires `outer-dep`, which lies in a subfolder of its repository and needs `inner`."""
    lean_file('name = "inner"\n[[lean_lib]]\nname = "Inner"\n', "inner/lakefile.toml")
    lean_file("def inner := 1\n", "inner/Inner.lean")
    outer = 'name = "outer-dep"\n[[lean_lib]]\nname = "Outer"\nweakLeanArgs = ["-Dpp.all=true"]\n'
    lean_file(outer + requiring("inner", tmp_path / "inner"), "outer/sub/lakefile.toml")
    lean_file("import Inner\n", "outer/sub/Outer.lean")
    for name in ("inner", "outer"):
        lean_file(".lake\n", f"{name}/.gitignore")
        git(tmp_path / name, "init", "-b", "main")
        commit(tmp_path / name)
    required = requiring("outer-dep", tmp_path / "outer")
    lean_file(f'name = "main"\n{required}subDir = "sub"\n', "main/lakefile.toml")
    lean_file("import Outer\nexample : inner = 2 := sorry\n", "main/A.lean")
    lake(toolchain, tmp_path / "main", "update", "--keep-toolchain")
    return tmp_path / "main"


def work_on_a_branch(project):
    for clone in (project / ".lake" / "packages").iterdir():
        git(clone, "switch", "-c", "mine")
        (clone / ("Inner.lean" if clone.name == "inner" else "README")).write_text(
            "def inner := 2\n"
        )
        commit(clone)
        (clone / "notes.txt").write_text("untracked")


def own_files(project):
    """All but what Lake builds. Git's folders are among them, with branches and commits."""
    found = contents(project).items()
    return {p: bytes_ for p, bytes_ in found if not {"build", "config"} & set(p.parts[-8:])}


def use_a_fork(project):
    for clone in (project / ".lake" / "packages").iterdir():
        git(clone, "remote", "set-url", "origin", str(project / "fork"))


def remove_git(project):
    shutil.rmtree(project / ".lake/packages/inner/.git")


def remove_the_manifest(project):
    (project / "lake-manifest.json").unlink()


def override_with_git(project):
    shutil.copy(project / "lake-manifest.json", project / ".lake" / "package-overrides.json")
    (project / "lake-manifest.json").write_text('{"version": "1.1.0", "packages": []}')


def require_another_revision(project):
    lakefile = project / "lakefile.toml"
    lakefile.write_text(lakefile.read_text().replace('rev = "main"', 'rev = "next"'))


def hook_an_update(project):
    remove_the_manifest(project)
    (project / "lakefile.toml").unlink()
    (project / "lakefile.lean").write_text(
        "import Lake\nopen Lake DSL\npackage main\n"
        f'meta if true then require «outer-dep» from git "{project.parent}/outer" / "sub"\n'
        'post_update do IO.FS.writeFile "lean-toolchain" "hooked"\n'
    )


@pytest.mark.parametrize(
    "change",
    [
        use_a_fork,
        remove_git,
        remove_the_manifest,
        override_with_git,
        require_another_revision,
        hook_an_update,
    ],
)
async def test_a_dependency_is_used_as_it_stands(project, toolchain, change):
    work_on_a_branch(project)
    change(project)
    before = own_files(project)
    with pytest.raises(ProofgroveError, match="not built"):
        await set_up_file(project / "A.lean", toolchain)
    setup = await set_up_file(project / "A.lean", toolchain, build=True)
    assert own_files(project) == before
    assert setup.source_of("Inner").read_text() == "def inner := 2\n"


def test_a_proof_rests_on_the_users_own_branch(project):
    work_on_a_branch(project)
    before = own_files(project)
    assert run_main("fill", project / "A.lean", "--build", "--json").statuses == ["proved"]
    assert own_files(project) == before


async def test_only_a_yes_to_fetching_fetches_and_only_what_is_absent(project, toolchain):
    work_on_a_branch(project)
    packages = project / ".lake" / "packages"
    shutil.rmtree(packages / "inner")
    before, host = own_files(project), QuietHost(answer=False)
    with pytest.raises(ProofgroveError, match=r"not downloaded: inner \("):
        await set_up_file(project / "A.lean", toolchain, host, build=True)
    assert own_files(project) == before
    assert ["Fetch" in question for question in host.questions] == [True]
    setup = await set_up_file(project / "A.lean", toolchain, QuietHost(answer=True))
    assert setup.source_of("Inner").read_text() == "def inner := 1\n"
    assert before.items() < own_files(project).items()


async def test_an_absent_entry_that_nothing_requires_is_no_obstacle(project, toolchain):
    file, host = project / "lake-manifest.json", QuietHost()
    manifest = json.loads(file.read_text())
    manifest["packages"].append(manifest["packages"][0] | {"name": "unused"})
    file.write_text(json.dumps(manifest))
    await set_up_file(project / "A.lean", toolchain, host, build=True)
    assert (host.questions, (project / ".lake/packages/unused").exists()) == ([], False)


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        (None, "has no lake-manifest.json"),
        ('{"version": "1.1.0", "packages": []}', "lake update"),
        ('{"version": 6, "packages": [{"git": {"name": "inner"}}]}', "damaged"),
        ("", "damaged"),
    ],
)
async def test_lake_never_makes_up_for_the_manifest(project, toolchain, manifest, message):
    shutil.rmtree(project / ".lake/packages/inner")
    remove_the_manifest(project)
    if manifest is not None:
        (project / "lake-manifest.json").write_text(manifest)
    before = own_files(project)
    with pytest.raises(ProofgroveError, match=message):
        await set_up_file(project / "A.lean", toolchain, QuietHost(answer=True), build=True)
    assert own_files(project) == before


async def test_runs_at_once_leave_no_manifest_behind(lean_file, tmp_path, toolchain):
    lean_file('name = "main"\n', "lakefile.toml")
    path = lean_file("")
    before = contents(tmp_path)
    await asyncio.gather(*(set_up_file(path, toolchain) for _ in range(4)))
    assert contents(tmp_path) == before


async def test_a_file_of_a_dependency_gets_that_packages_arguments(project, toolchain):
    path = project / ".lake/packages/outer-dep/sub/Outer.lean"
    setup = await set_up_file(path, toolchain, build=True)
    assert setup.lean_arguments == ("-Dpp.all=true",)


async def test_a_build_downloads_no_release_and_no_artifact(
    lean_file, tmp_path, toolchain, monkeypatch
):
    curl = lean_file(f"#!/bin/sh\n: > {tmp_path}/downloaded\nexit 1\n", "bin/curl")
    curl.chmod(0o755)
    monkeypatch.setenv("PATH", f"{curl.parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("LAKE_CACHE_DIR", str(tmp_path / "cache"))
    lean_file(
        'name = "dep"\nenableArtifactCache = true\npreferReleaseBuild = true\n'
        f'releaseRepo = "file://{tmp_path}"\n[[lean_lib]]\nname = "Dep"\n',
        "dep/lakefile.toml",
    )
    lean_file("def dep := 1\n", "dep/Dep.lean")
    for words in (["init"], ["add", "-A"], ["commit", "--no-gpg-sign", "-m", "A"], ["tag", "v1"]):
        git(tmp_path / "dep", *words)
    lean_file('name = "main"\n[[require]]\nname = "dep"\npath = "../dep"\n', "main/lakefile.toml")
    path = lean_file("import Dep\n", "main/A.lean")
    await set_up_file(path, toolchain, build=True)

    for folder in ("cache/artifacts", "dep/.lake/build"):
        shutil.rmtree(tmp_path / folder)
    [outputs] = tmp_path.glob("cache/outputs/dep/*.json")
    remote = {"service": "reservoir", "scope": "dep"}
    outputs.write_text(json.dumps(json.loads(outputs.read_text()) | remote))
    with pytest.raises(ProofgroveError, match="not built"):
        await set_up_file(path, toolchain)
    assert not (tmp_path / "downloaded").exists()
