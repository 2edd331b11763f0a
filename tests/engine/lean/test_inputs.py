"""A worker knows when its imports are no longer what a build would give."""

import subprocess
from pathlib import Path

import pytest

from proofgrove.engine.lean.supervisor import Supervisor
from proofgrove.engine.source.disk import read_source, replace_source
from proofgrove.engine.source.text import Source
from tests.engine.lean.projects import lake, set_up_file

BASE = "def size := 1\ntheorem small : size < 2 := sorry\n"


async def keeper_of(path, toolchain):
    """It starts no process unless it is sent a request."""
    setup = await set_up_file(path, toolchain, build=True)
    return Supervisor(Path("worker"), setup, "", threads=1, memory_limit=1)


@pytest.fixture
def project(lean_file, tmp_path, monkeypatch):
    """Gives a file that imports `Base`, whose source lies in a `srcDir`, at second hand."""

    def make(setting=""):
        monkeypatch.setenv("LAKE_CACHE_DIR", str(tmp_path / "artifacts"))
        libraries = '[[lean_lib]]\nname = "Base"\nsrcDir = "src"\n[[lean_lib]]\nname = "Middle"\n'
        lean_file(f'name = "main"\n{setting}\n{libraries}', "lakefile.toml")
        lean_file(BASE, "src/Base.lean")
        lean_file("import Base\n", "Middle.lean")
        return lean_file("import Middle\n")

    return make


@pytest.mark.parametrize("setting", ["", "enableArtifactCache = true"])
async def test_a_changed_import_is_noticed_built_or_not(project, lean_file, toolchain, setting):
    path = project(setting)
    lake(toolchain, path.parent, "build", "Middle")
    keeper = await keeper_of(path, toolchain)
    assert (b"/artifacts/" in keeper.setup.module) == bool(setting)
    lean_file("import Middle\nexample : size = 1 := rfl\n")
    lean_file(BASE, "src/Base.lean")
    lake(toolchain, path.parent, "build", "Middle")
    assert not await keeper.is_stale()
    lean_file(BASE.replace("1", "0"), "src/Base.lean")
    assert await keeper.is_stale()
    lake(toolchain, path.parent, "build", "Middle")
    assert await keeper.is_stale()
    rebuilt = await keeper_of(path, toolchain)
    assert not await rebuilt.is_stale()
    lean_file(BASE, "src/Base.lean")
    assert await rebuilt.is_stale()


async def test_a_change_to_the_projects_settings_is_noticed(project, toolchain):
    path = project()
    keeper = await keeper_of(path, toolchain)
    lakefile = path.with_name("lakefile.toml")
    text = lakefile.read_text()
    lakefile.write_text(f"leanOptions.autoImplicit = false\n{text}")
    assert await keeper.is_stale()
    lakefile.write_text(text)
    for name in ("lean-toolchain", "lake-manifest.json", "lakefile.lean"):
        assert not await keeper.is_stale()
        path.with_name(name).write_text("new")
        assert await keeper.is_stale()
        path.with_name(name).unlink()


async def test_our_own_proof_in_an_import_is_no_change_but_its_undoing_is(project, toolchain):
    path = project()
    keeper, base = await keeper_of(path, toolchain), path.parent / "src" / "Base.lean"
    before, after = read_source(base), Source(BASE.replace("sorry", "by decide"))
    assert replace_source(base, before, after)
    assert not await keeper.is_stale()
    rebuilt = await keeper_of(path, toolchain)
    assert replace_source(base, after, before)
    assert await rebuilt.is_stale()


async def test_a_module_on_lean_path_is_watched(lean_file, tmp_path, toolchain, monkeypatch):
    def build(text):
        source = lean_file(text, "library/Deep/Base.lean")
        command = [toolchain.program("lean"), "-o", source.with_suffix(".olean"), source]
        subprocess.run(command, cwd=tmp_path / "library", check=True)

    monkeypatch.setenv("LEAN_PATH", str(tmp_path / "library"))
    build("def size := 1\n")
    keeper = await keeper_of(lean_file("import Deep.Base\n"), toolchain)
    assert not await keeper.is_stale()
    build("def size := 2\n")
    assert await keeper.is_stale()
