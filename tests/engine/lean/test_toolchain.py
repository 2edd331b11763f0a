"""The choice of toolchain."""

import os
import shutil

import pytest

from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.lean.toolchain import find_toolchain
from tests.support import QuietHost


async def find(folder, host=None, *, any_lean=False):
    return await find_toolchain(folder, host or QuietHost(), any_lean=any_lean, install=False)


def script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


@pytest.fixture
def elan(toolchain, tmp_path, monkeypatch):
    """Elan's folder, on a machine with no other Lean. Running elan counts as a download."""
    home = tmp_path / "elan"
    (home / "toolchains").mkdir(parents=True)
    script(home / "bin" / "elan", f": > {tmp_path}/downloaded")
    os.link(home / "bin" / "elan", home / "bin" / "lean")
    monkeypatch.setenv("ELAN_HOME", str(home))
    monkeypatch.delenv("ELAN_TOOLCHAIN", raising=False)
    monkeypatch.setenv("PATH", str(home / "bin"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    yield home
    assert not (tmp_path / "downloaded").exists()


def install(elan, name, toolchain):
    folder = elan / "toolchains" / name
    (folder / "include" / "lean").mkdir(parents=True)
    shutil.copy(toolchain.prefix / "include/lean/version.h", folder / "include" / "lean")
    script(folder / "bin" / "lean", "exit 1")
    return folder


@pytest.mark.parametrize(
    ("pin", "folder"),
    [
        ("leanprover/lean4:v4.9.0", "leanprover--lean4---v4.9.0"),
        ("4.9.0\n# a remark", "leanprover--lean4---v4.9.0"),
        ("leanprover/lean4:stable", "leanprover--lean4---v4.10.0"),
        ("beta", "leanprover--lean4---v4.11.0-rc1"),
        ("leanprover/lean4:nightly-2026-01-02", "leanprover--lean4-nightly---nightly-2026-01-02"),
        ("someone/fork:v4.9.0", "someone--fork---v4.9.0"),
    ],
)
async def test_a_pin_is_found_in_elans_folder(elan, toolchain, tmp_path, pin, folder):
    others = (f"leanprover--lean4---v4.{number}" for number in ("9.0", "10.0", "11.0-rc1"))
    for name in {folder, *others}:
        install(elan, name, toolchain)
    (tmp_path / "lean-toolchain").write_text(pin)
    found = await find(tmp_path)
    assert (found.origin, found.prefix) == ("elan", elan / "toolchains" / folder)


async def test_a_linked_toolchain_runs_as_elan_would_run_it(elan, toolchain, tmp_path):
    (elan / "toolchains" / "my-lean").symlink_to(toolchain.prefix)
    (tmp_path / "lean-toolchain").write_text("my-lean\n")
    found = await find(tmp_path)
    assert (found.prefix, found.environment()["ELAN_TOOLCHAIN"]) == (toolchain.prefix, "my-lean")


@pytest.mark.parametrize("pin", ["someone/fork:v4.9.0", "stable", "../toolchains/mine", ""])
async def test_elan_is_never_made_to_install(elan, toolchain, tmp_path, pin):
    install(elan, "mine", toolchain)
    (elan / "settings.toml").write_text('default_toolchain = "stable"\n')
    (tmp_path / "lean-toolchain").write_text(pin)
    with pytest.raises(ProofgroveError, match="is not installed"):
        await find(tmp_path)


async def test_a_lone_file_gets_elans_default(elan, toolchain, tmp_path, monkeypatch):
    stable, other = (install(elan, n, toolchain) for n in ("leanprover--lean4---v4.9.0", "other"))
    (elan / "settings.toml").write_text('default_toolchain = "stable"\n')
    assert (await find(tmp_path)).prefix == stable
    monkeypatch.setenv("ELAN_TOOLCHAIN", "other")
    assert (await find(tmp_path)).prefix == other


async def test_a_wrapper_is_asked_where_elan_has_no_folder(elan, toolchain, tmp_path, monkeypatch):
    wrapper = f'[ -d "$ELAN_HOME" ] && exec {elan}/bin/lean\necho {toolchain.prefix}'
    script(tmp_path / "shims" / "lean", wrapper)
    monkeypatch.setenv("PATH", str(tmp_path / "shims"))
    assert (await find(tmp_path)).prefix == toolchain.prefix


async def test_another_lean_is_used_only_on_request_and_says_so(
    elan, toolchain, tmp_path, monkeypatch
):
    monkeypatch.setenv("PATH", str(toolchain.prefix / "bin"))
    (tmp_path / "lean-toolchain").write_text("leanprover/lean4:v4.9.0\r\n")
    host = QuietHost()
    with pytest.raises(ProofgroveError, match="elan toolchain install leanprover/lean4:v4"):
        await find(tmp_path, host)
    found = await find(tmp_path, host, any_lean=True)
    assert host.notices[0].endswith(f"Checking with Lean {found.version} instead.")


async def test_lean_is_not_installed_without_consent(elan, tmp_path):
    host = QuietHost(answer=False)
    with pytest.raises(ProofgroveError, match="is not installed"):
        await find(tmp_path, host)
    assert "conda-forge" in host.questions[0]
