"""A file is checked with the arguments and options that its build gives to `lean`."""

import json
import shutil
from dataclasses import replace

import pytest

from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.lean.arguments import parse_arguments
from proofgrove.engine.lean.plain import plain_errors
from proofgrove.engine.lean.project import lone_file
from tests.engine.lean.projects import lake, set_up_file
from tests.support import FAULTS, run_main

TOML = """
name = "main"
moreLeanArgs = ["-DmaxRecDepth=100", "-E", "hasSorry"]
weakLeanArgs = ["-D", "pp.all=true"]
leanOptions = { autoImplicit = false }
moreServerOptions = { warningAsError = true }
[[lean_lib]]
name = "Test"
moreLeanArgs = ["-DmaxRecDepth=5000"]
leanOptions = { pp.proofs = true }
[[lean_lib]]
name = "Other"
moreLeanArgs = ["-Dpp.raw=true"]
"""
LEAN = """
import Lake
open Lake DSL
def depth (n : Nat) := s!"-DmaxRecDepth={n}"
package main where
  moreLeanArgs := #[depth 100, "-E", "hasSorry"]
  weakLeanArgs := #["-D", "pp.all=true"]
  leanOptions := #[⟨`autoImplicit, false⟩]
  moreServerOptions := #[⟨`warningAsError, true⟩]
lean_lib Test where
  moreLeanArgs := #[depth 5000]
  leanOptions := #[⟨`pp.proofs, true⟩]
lean_lib Other where
  moreLeanArgs := #["-Dpp.raw=true"]
"""
DEEP = """\
def ok (n : Nat) : Bool := n * n % 4 < 2
theorem table : ∀ n < 200, ok n = true := by decide
theorem lookup (k : Nat) (h : k < 200) : ok k = true := by
  sorry
"""


@pytest.mark.parametrize(("name", "text"), [("lakefile.toml", TOML), ("lakefile.lean", LEAN)])
async def test_the_package_and_the_library_have_their_say(lean_file, toolchain, name, text):
    lean_file(text, name)
    setup = await set_up_file(lean_file(DEEP), toolchain)
    shared = {"pp.all": "true", "autoImplicit": False}
    options = json.loads(setup.module)["options"]
    assert options == shared | {"maxRecDepth": "5000", "pp.proofs": True}
    assert setup.arguments.error_kinds == ["hasSorry"]
    [error] = await plain_errors(setup, DEEP)
    assert (error.place.line, "sorry" in error.message) == (3, True)
    stray = await set_up_file(lean_file("", "Stray.lean"), toolchain)
    assert json.loads(stray.module)["options"] == shared | {"maxRecDepth": "100"}


def test_a_fill_keeps_the_build_passing(tmp_path, toolchain):
    shutil.copytree(FAULTS / "lake_arguments", tmp_path, dirs_exist_ok=True)
    ran = run_main("fill", tmp_path, "--write", "--json", "--timeout", 60)
    assert (ran.status, ran.statuses) == (0, ["proved", "proved"])
    lake(toolchain, tmp_path, "build")


def test_a_bad_argument_is_named():
    with pytest.raises(ProofgroveError, match="bad argument -D: -Dpp"):
        parse_arguments(["-Dpp"])


async def test_plain_lean_reads_past_its_hundredth_error(lean_file, toolchain):
    setup = lone_file(lean_file(""), toolchain)
    assert len(await plain_errors(setup, "#check missing\n" * 120)) == 120


async def test_plain_lean_needs_no_limit_on_errors(lean_file, tmp_path, toolchain):
    """Lean 4.24 has no `maxErrors`. This one is given a name that it lacks in its place."""
    lean = lean_file(
        f"""
        #!/bin/sh
        [ "$1" = -DmaxErrors=0 ] && shift && set -- -DmaxErrorsOld=0 "$@"
        "{toolchain.program("lean")}" "$@" > "$0.log"
        status=$?
        sed s/maxErrorsOld/maxErrors/g "$0.log"
        exit $status
        """,
        "old/bin/lean",
    )
    lean.chmod(0o755)
    setup = lone_file(lean_file(""), replace(toolchain, prefix=tmp_path / "old"))
    [error] = await plain_errors(setup, "#check missing\n")
    assert "missing" in error.message
