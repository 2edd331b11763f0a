"""The kinds of fault in tests/faults, with real keys."""

import pytest

from tests.endings import (
    UNPROVABLE_LEMMA,
    conditional_proof,
    end_searches_at,
    helpful_lemma,
    rejected_proof,
)
from tests.engine.lean.projects import lake
from tests.support import FAULTS, eventually

READY = "Enter searches for a proof."


@pytest.fixture
def copy_of(lean_file):
    return lambda name: lean_file((FAULTS / f"{name}.lean").read_text())


@pytest.mark.parametrize(
    "name",
    ["guessed_measure", "other_modes", "variable_inclusion", "warning_as_error", "bare_term"],
)
async def test_the_first_sorry_is_proved_and_written(open_project, copy_of, name):
    path = copy_of(name)
    sorries = path.read_text().count("sorry")
    async with open_project(path) as ui:
        await ui.sees(READY)
        await ui.press("enter")
        await ui.sees("✓ proved")
        await ui.press("a")
        await eventually(lambda: path.read_text().count("sorry") == sorries - 1)


@pytest.mark.parametrize(
    ("name", "ending", "shown"),
    [
        ("failed_have", conditional_proof, "`bad` rests on a proof that fails"),
        ("gate_objects", rejected_proof, "the gate turned down"),
        ("error_before_sorry", None, "no_such"),
        ("other_sorries", None, "`todo` leaves a sorry"),
    ],
)
async def test_what_is_wrong_is_shown(open_project, copy_of, monkeypatch, name, ending, shown):
    async with open_project(copy_of(name)) as ui:
        if ending:
            end_searches_at(ending, monkeypatch.setattr)
            await ui.sees(READY)
            await ui.press("enter")
        await ui.sees(shown)


async def test_a_proof_is_not_written_once_an_import_has_changed(
    open_project, lean_file, toolchain, tmp_path, monkeypatch
):
    monkeypatch.setenv("LAKE_CACHE_DIR", str(tmp_path / "artifacts"))
    settings = 'name = "p"\nenableArtifactCache = true\n[[lean_lib]]\nname = "Base"\n'
    root = lean_file(settings, "lakefile.toml").parent
    lean_file("def k := 1", "Base.lean")
    lake(toolchain, root, "build", "Base")
    path = lean_file(text := "import Base\ntheorem t : k = 1 := by sorry\n")
    async with open_project(path) as ui:
        await ui.sees(READY)
        await ui.press("enter")
        await ui.sees("✓ proved")
        fill = ui.model.selection.sorry.outcome.fill
        lean_file("def k := 2", "Base.lean")
        lake(toolchain, root, "build", "Base")
        await ui.press("a")
        await eventually(
            lambda: ui.model.selection.sorry.hole.imports_version > fill.hole.imports_version
        )
        await ui.sees(READY)
    assert path.read_text() == text


async def test_a_lemma_that_passed_its_tests_is_shown_and_goes_in_with_the_skeleton(
    open_project, lean_file, monkeypatch
):
    end_searches_at(helpful_lemma, monkeypatch.setattr)
    async with open_project(path := lean_file(UNPROVABLE_LEMMA)) as ui:
        await ui.sees(READY)
        await ui.press("enter")
        await ui.sees("These passed testing", "odd_eq (m acc : Nat)")
        await ui.press("s")
        await ui.sees("Write it?")
        await ui.press("y")
        await eventually(lambda: "have " in path.read_text())
