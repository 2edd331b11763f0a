"""Lake projects."""

import pytest

from tests.endings import conditional_proof, end_searches_at
from tests.engine.lean.projects import contents, lake
from tests.support import processes_in, run_main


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
    ran = run_main("holes", project / "Main" / "B.lean")
    assert ran.status == 2
    assert "lake build" in ran.errors
    assert contents(project.parent) == before
    assert "⊢ P" in run_main("holes", project / "Main" / "B.lean", "--build").output


def test_a_missing_import_is_named_and_an_unbuilt_mathlib_pointed_to_its_cache(built, lean_file):
    with (built / "lakefile.toml").open("a") as lakefile:
        lakefile.write('[[lean_lib]]\nname = "Mathlib"\n')
    lean_file("", "main/Mathlib.lean")
    lean_file("", "main/Main/New.lean")
    for module, is_pointed in (("Mathlib", True), ("Main.New", False)):
        ran = run_main("holes", lean_file(f"import {module}", "main/Main/C.lean"))
        assert (ran.status, "lake exe cache get" in ran.errors) == (2, is_pointed)
    ran = run_main("holes", lean_file("import Main.Gone", "main/Main/C.lean"))
    assert (ran.status, "Gone" in ran.errors) == (2, True)


def test_the_options_apply_and_what_lake_said_last_time_never_outlives_a_change(built, lean_file):
    def goals(*flags):
        ran = run_main("holes", built / "Main" / "A.lean", "--json", *flags)
        return ran.errors if ran.status == 2 else [g for hole in ran.records for g in hole["goals"]]

    assert goals() == goals() == ["⊢ double (2 : Nat) = (4 : Nat)"]
    lakefile = built / "lakefile.toml"
    lakefile.write_text(lakefile.read_text().replace("= true", "= false"))
    assert goals() == ["⊢ double 2 = 4"]
    lean_file('module\nmacro "double" n:term:max : term => `($n + $n)\n', "dep/Dep.lean")
    assert "out of date" in goals()
    assert goals("--build") == ["⊢ 2 + 2 = 4"]
    assert not processes_in(built)


def test_a_project_wide_fill_changes_only_the_holes(built, monkeypatch):
    end_searches_at(conditional_proof, monkeypatch.setattr)
    before = contents(built.parent)
    ran = run_main("fill", built, "--write", "--json", "--hint", "exact guess")
    outcomes = [(record["status"], record["depends_on"]) for record in ran.records]
    assert outcomes == [("proved", []), ("conditional", ["guess"])]
    after = contents(built.parent)
    assert [path for path in after if after[path] != before.get(path)] == [
        built / "Main" / "A.lean"
    ]
