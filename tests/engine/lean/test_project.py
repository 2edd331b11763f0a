"""Lake projects."""

import pytest

from tests.endings import conditional_proof, ending_at
from tests.engine.lean.projects import contents, lake
from tests.support import processes_in, proofgrove


@pytest.fixture
def project(lean_file, tmp_path, toolchain):
    lean_file('name = "dep"\n[[lean_lib]]\nname = "Dep"\n', "dep/lakefile.toml")
    lean_file(
        "module\npublic opaque P : Prop\npublic theorem guess : P := sorry\n"
        "@[expose] public def double (n : Nat) := n + n\n",
        "dep/Dep.lean",
    )
    lean_file(
        """
        name = "main"
        defaultTargets = ["Main"]
        leanOptions = { pp.numericTypes = true }
        [[require]]
        name = "dep"
        path = "../dep"
        [[lean_lib]]
        name = "Main"
        globs = ["Main.+"]
        """,
        "main/lakefile.toml",
    )
    lean_file(f"leanprover/lean4:v{toolchain.version}\n", "main/lean-toolchain")
    lean_file("module\npublic import Dep\ntheorem a : double 2 = 4 := sorry\n", "main/Main/A.lean")
    lean_file("module\nimport Main.A\ntheorem b : P := sorry\n", "main/Main/B.lean")
    return tmp_path / "main"


@pytest.fixture
def built(project, toolchain):
    lake(toolchain, project, "build")
    return project


def test_nothing_is_built_unasked(project):
    before = contents(project.parent)
    ran = proofgrove("holes", project / "Main" / "B.lean")
    assert ran.status == 2
    assert "lake build" in ran.errors
    assert contents(project.parent) == before
    assert "⊢ P" in proofgrove("holes", project / "Main" / "B.lean", "--build").output


def test_a_stale_import_is_not_rebuilt_unasked(built):
    (built.parent / "dep" / "Dep.lean").write_text("module\n")
    ran = proofgrove("holes", built / "Main" / "A.lean")
    assert ran.status == 2
    assert "out of date" in ran.errors


def test_an_unbuilt_mathlib_is_pointed_to_its_cache(built, lean_file):
    with (built / "lakefile.toml").open("a") as lakefile:
        lakefile.write('[[lean_lib]]\nname = "Mathlib"\n')
    lean_file("", "main/Mathlib.lean")
    lean_file("", "main/Main/New.lean")
    for module, is_pointed in (("Mathlib", True), ("Main.New", False)):
        ran = proofgrove("holes", lean_file(f"import {module}", "main/Main/C.lean"))
        assert (ran.status, "lake exe cache get" in ran.errors) == (2, is_pointed)


def test_the_projects_options_apply(built):
    [hole] = proofgrove("holes", built / "Main" / "A.lean", "--json").records
    assert hole["goals"] == ["⊢ double (2 : Nat) = (4 : Nat)"]


def test_what_lake_said_last_time_never_outlives_a_change(built, lean_file):
    def goals(*flags):
        ran = proofgrove("holes", built / "Main" / "A.lean", "--json", *flags)
        return [goal for hole in ran.records for goal in hole["goals"]] or ran.errors

    assert goals() == goals() == ["⊢ double (2 : Nat) = (4 : Nat)"]
    lakefile = built / "lakefile.toml"
    lakefile.write_text(lakefile.read_text().replace("= true", "= false"))
    assert goals() == ["⊢ double 2 = 4"]
    lean_file('module\nmacro "double" n:term:max : term => `($n + $n)\n', "dep/Dep.lean")
    assert "out of date" in goals()
    assert goals("--build") == ["⊢ 2 + 2 = 4"]
    assert not processes_in(built)


def test_a_project_wide_fill_changes_only_the_holes(built):
    before = contents(built.parent)
    ran = proofgrove("fill", built, "--write", "--json", command=ending_at(conditional_proof))
    outcomes = [(record["status"], record["depends_on"]) for record in ran.records]
    assert outcomes == [("proved", []), ("conditional", ["guess"])]
    after = contents(built.parent)
    assert [path for path in after if after[path] != before.get(path)] == [
        built / "Main" / "A.lean"
    ]


def test_a_missing_import_is_named(built, lean_file):
    ran = proofgrove(
        "holes", lean_file("import Main.Gone\nexample : True := sorry", "main/Main/C.lean")
    )
    assert ran.status == 2
    assert "Gone" in ran.errors
