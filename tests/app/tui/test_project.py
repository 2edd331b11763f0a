"""Real keys, against real Lean."""

import os
from pathlib import Path

import pytest

from proofgrove.app.tui.components.abbreviations import expand
from proofgrove.app.tui.project.app import ProjectApp
from proofgrove.app.tui.project.editor import editor_command
from proofgrove.engine.recording.history import NOW
from proofgrove.engine.runtime.folders import state_folder
from proofgrove.engine.session.configuration import Configuration
from proofgrove.engine.session.workspace import Workspace
from proofgrove.engine.settings import Settings
from tests.endings import conditional_proof, end_searches_at, skeleton, tidy_forever
from tests.scripted import fenced
from tests.support import EASY, HARD, PARTLY, QuietHost, eventually, processes_in

READY = "Enter searches for a proof."


async def test_search_preview_apply_undo_and_quit(open_project, lean_file, tmp_path):
    path = lean_file(HARD + EASY)
    async with open_project(path, size=(80, 24)) as ui:
        await ui.sees("hard", READY)
        await ui.press("down", "enter")
        await ui.sees("✓ proved", "★")
        proof = ui.model.selection.sorry.outcome.proof
        await ui.press("y", "d")
        await ui.sees("-  sorry", f"+  {proof}")
        await ui.press("n")
        assert (ui.app.clipboard, path.read_text()) == (proof, HARD + EASY)
        await ui.press("a")
        await eventually(lambda: len(ui.model.selection.entries) == 2)
        assert path.read_text() == HARD + EASY.replace("sorry", proof)
        await ui.press("u")
        await eventually(lambda: len(ui.model.selection.entries) == 3)
        assert path.read_text() == HARD + EASY
        await ui.press("q")
    assert not processes_in(tmp_path)


async def test_a_search_does_not_wait_for_the_files_other_proofs(open_project, lean_file):
    path = lean_file(f"theorem slow : 2 = 2 := by sleep 600000; rfl\n{EASY}")
    async with open_project(path) as ui:
        await ui.sees(READY)
        await eventually(lambda: ui.model.selection.sorry.file.error_checks)
        await ui.press("enter")
        await ui.sees("✓ proved")


async def test_a_conditional_proof_shows_its_dependency_first(open_project, lean_file, monkeypatch):
    end_searches_at(conditional_proof, monkeypatch.setattr)
    path = lean_file("opaque P : Prop\naxiom given : P\ntheorem t : P := sorry\n")
    async with open_project(path, hint=("exact given",)) as ui:
        await ui.sees(READY)
        await ui.press("enter")
        await ui.sees("≈ conditional")
        await ui.press("a")
        await ui.sees("rests on unproved given, so the theorem may be false")
        assert "sorry" in path.read_text()
        await ui.press("y")
        await eventually(lambda: "sorry" not in path.read_text())


async def test_stepping_goes_phase_by_phase_and_costs_no_time(open_project, lean_file):
    async with open_project(lean_file(HARD), timeout=0.5, parallel=1) as ui:
        await ui.sees(READY)
        for phase in ("select", "propose", "check", "update", "select"):
            await ui.press("n")
            await ui.sees(f"paused before {phase}")
        await ui.press("m")
        await eventually(lambda: ui.model.history.total("expansions", NOW) == 2)
        sorry = ui.model.selection.sorry
        assert (sorry.job.clock.elapsed, sorry.outcome) == (0, None)
        await ui.press("space")
        await ui.sees("? open", "no proof within 0.5 s")
        nodes = len(ui.model.history.nodes)
        await ui.press("enter")
        await eventually(lambda: sorry.outcome and sorry.outcome.seconds >= 1)
        await ui.sees(f"no proof within {sorry.job.clock.limit:.3g} s")
        assert len(ui.model.history.nodes) >= nodes


async def test_breakpoints_scrubbing_and_failures(open_project, lean_file):
    async with open_project(lean_file(HARD)) as ui:
        await ui.sees(READY)
        await ui.answers("b", "deep")
        await ui.sees("is no breakpoint")
        await ui.answers("b", "depth 2")
        await ui.press("enter")
        await ui.sees("paused", "Paused at the breakpoint")
        assert max(node.depth for node in ui.model.history.nodes.values()) >= 2
        await ui.press(*"<" * 25)
        await ui.sees("◀ event 1 of", "0 nodes")
        await ui.press(".", "l", "tab", "home", "enter", "down", "enter", "down")
        await ui.sees("Lean's error at ⚑")
        await ui.press("home")
        await ui.sees("Why it was chosen", "weight: 1")


async def test_a_typed_tactic_focus_prune_and_a_walk(open_project, lean_file):
    path = lean_file("theorem t (p q : Prop) (a : p) (b : q) : q ∧ p := by\n  sorry\n")
    async with open_project(path) as ui:
        await ui.sees(READY)
        await ui.answers("t", "exfalso")
        await ui.sees("+ ⊢ False")
        await ui.press("x")
        await ui.sees("⊘ exfalso", "pruned by you")
        await ui.press("tab", "home")
        await ui.answers("t", r"refine \<b, ?_\>")
        await ui.sees("refine ⟨b, ?_⟩  ⊢ p")
        await ui.press("f")
        await ui.sees("focused on")
        await ui.press("space")
        await ui.sees("✓ proved")
        [found] = ui.model.history.proofs.items
        assert found.script.startswith("refine ⟨b, ?_⟩\n")
        await ui.press("w", "down")
        await ui.sees("− ⊢ q ∧ p")
        assert len(ui.model.cursor.rows) == len(found.path) >= 3


async def test_a_hint_and_other_options_reach_a_running_search(open_project, lean_file, scripted):
    server = await scripted(lambda prompt: fenced("exact [bold]" if "try cubes" in prompt else ""))
    async with open_project(lean_file(HARD), parallel=1) as ui:
        await ui.sees(READY)
        await ui.press("enter")
        await ui.sees("searching")
        history = ui.model.history
        await ui.answers("o", [*"rmaxts", *["tab"] * 4, *server.url])
        await ui.sees("search        rmaxts")
        await ui.answers("h", "try cubes")
        await eventually(lambda: any("[bold]" in a.candidate for a in history.attempts.values()))
        await ui.press("escape")
        await ui.sees("the search was stopped")
        assert ui.model.history is history


async def test_a_save_by_rename_keeps_the_selection_and_the_search(
    open_project, lean_file, tmp_path
):
    path = lean_file(EASY + HARD)
    async with open_project(path) as ui:
        await ui.sees(READY)
        await ui.press("down", "enter")
        await ui.sees("searching")
        sorry = ui.model.selection.sorry
        os.replace(lean_file(f"{HARD}example : Nat := [oops]\n{EASY}", "draft"), path)
        await ui.sees("⚑ Unknown identifier `oops`")
        assert (ui.model.selection.sorry, sorry.is_searching, sorry.hole.start.line) == (
            sorry,
            True,
            2,
        )
        path.write_text(HARD.replace("= 0", "= 1"))
        await ui.sees("⊢ a * b = 1", READY)
        await eventually(lambda: not sorry.is_busy)


async def test_a_project_is_queued_and_a_skeleton_inserted(
    open_project, lean_file, tmp_path, monkeypatch
):
    end_searches_at(
        lambda job, event: job.hole.declaration == "hard" and skeleton(job, event),
        monkeypatch.setattr,
    )
    first = lean_file(PARTLY, "A.lean")
    lean_file(EASY, "sub/B.lean")
    lean_file("theorem done : True := trivial", "C.lean")
    async with open_project(tmp_path) as ui:
        await ui.sees(READY, "▹ B sub")
        await ui.press("P")
        await ui.sees("?   2 hard", "✓   2 easy", "The best partial proof")
        await ui.press("s")
        await ui.sees("Write it?")
        await ui.press("y")
        await eventually(lambda: first.read_text() != PARTLY)
        await ui.sees(READY)
        await ui.click("#sidebar", offset=(5, len(ui.model.selection.entries)))
        await eventually(lambda: ui.model.selection.sorry.hole.declaration == "easy")
        assert [item.name for item in ui.model.selection.entries if isinstance(item, Path)] == [
            "A.lean",
            "B.lean",
        ]


async def test_each_file_has_its_own_settings_and_its_own_problem(run_app, lean_file, tmp_path):
    (tmp_path / "A.lean").write_bytes(b"\xe9")
    lean_file(f"import Not.There\n{EASY}", "B.lean")
    lean_file(EASY, "C.lean")
    lean_file(EASY.replace("easy", "secret"), "sub/D.lean")
    lean_file("trace = false", "sub/proofgrove.toml")
    workspace = Workspace(Settings(), QuietHost(), Configuration({}, pytest.fail).settings_for)
    async with run_app(ProjectApp(tmp_path, workspace)) as ui:
        await ui.sees("! A", "! B", "unknown module prefix")
        await ui.press("P")
        await ui.sees("✓   2 easy", "✓   2 secret")
    [trace] = (state_folder() / "traces").iterdir()
    assert "secret" not in trace.read_text()


async def test_a_search_stopped_during_tidying_keeps_its_proof(
    open_project, lean_file, monkeypatch
):
    monkeypatch.setattr("proofgrove.engine.session.job.tidied", tidy_forever)
    path = lean_file(EASY)
    async with open_project(path) as ui:
        await ui.sees(READY)
        await ui.press("enter")
        await eventually(lambda: ui.model.history.proofs.items)
        await ui.press("escape")
        await ui.sees("✓ proved", "a applies")
        await ui.press("a")
        await eventually(lambda: "sorry" not in path.read_text())


async def test_nothing_is_left_only_without_unseen_sorries_and_errors(open_project, lean_file):
    path = lean_file(EASY.replace("  ", "\t"))
    async with open_project(path) as ui:
        await ui.sees("Sorries are left", "Test.lean:2")
        path.write_text(EASY.replace("sorry", "exact oops"))
        await ui.sees("The file has 1 error")
        path.write_text(EASY.replace("sorry", "omega"))
        await ui.sees("No sorry is left")


async def test_with_no_argument_the_examples_are_offered(open_project, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with open_project(None) as ui:
        await ui.sees("The examples")
        await ui.press("enter")
        await ui.sees("isEven_add", READY)
        await ui.press("ctrl+p", *"breakpoints")
        await ui.sees("Set breakpoints", "Key: b")


async def test_a_folder_with_no_sorry_and_the_page_of_keys(open_project, lean_file, tmp_path):
    lean_file("theorem done : True := trivial")
    async with open_project(tmp_path, size=(100, 60)) as ui:
        await ui.sees("No sorry is left here.")
        await ui.sees_snapshot("project-empty")
        await ui.press("?")
        await ui.sees_snapshot("project-help")


def test_abbreviations_wait_for_longer_ones():
    assert expand(r"a \le", is_finished=False) == "a ≤"
    assert expand(r"\to", is_finished=False) == r"\to"
    assert expand(r"p \to q \zzz h\1", is_finished=True) == r"p → q \zzz h₁"


def test_the_editor_opens_at_the_hole(monkeypatch, tmp_path):
    monkeypatch.delenv("VISUAL", raising=False)
    path = tmp_path / "a $b.lean"
    for editor, tail in [("nvim -p", ["+3", str(path)]), ("code -w", ["--goto", f"{path}:3:7"])]:
        monkeypatch.setenv("EDITOR", editor)
        assert editor_command(path, 3, 7) == [*editor.split(), *tail]
