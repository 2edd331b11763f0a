"""Every file in tests/faults, through the command line. Each stands for a kind of fault."""

import shutil

import pytest

from proofgrove.engine.session import stopping
from tests.endings import conditional_proof, end_searches_at, skeleton
from tests.support import FAULTS, run_main

PROVED = {
    "guessed_measure": 2,
    "other_modes": 3,
    "dependent_goals": 2,
    "variable_inclusion": 1,
    "warning_as_error": 1,
    "reserved_tokens": 1,
    "bare_term": 1,
}


@pytest.fixture
def copy_of(tmp_path):
    return lambda name: shutil.copyfile(FAULTS / f"{name}.lean", tmp_path / f"{name}.lean")


@pytest.mark.parametrize("name", PROVED)
def test_all_is_proved_and_written(copy_of, name):
    path = copy_of(name)
    ran = run_main("fill", path, "--write", "--json", "--timeout", 90)
    assert (ran.status, ran.statuses) == (0, ["proved"] * PROVED[name])
    assert "sorry" not in path.read_text()
    if name in ("guessed_measure", "other_modes"):
        assert "solve" not in path.read_text()


@pytest.mark.parametrize(
    ("hole", "tactic"), [(1, "trivial; exact sorryAx _ false"), (2, "trivial; exact default")]
)
def test_sibling_goal(copy_of, hole, tactic):
    ran = run_main("try", copy_of("sibling_goal"), "--hole", hole, "--tactic", tactic, "--json")
    assert (ran.status, ran.statuses) == (1, ["open"])


def test_skeleton_on_unproved(copy_of, monkeypatch):
    end_searches_at(skeleton, monkeypatch.setattr)
    path = copy_of("skeleton_on_unproved")
    words = "fill", path, "--decl", "t", "--skeleton", "--write", "--json"
    [record] = run_main(*words).records
    assert (record["depends_on"], record["written"]) == (["wrong"], False)
    assert path.read_bytes() == (FAULTS / path.name).read_bytes()
    [record] = run_main(*words, "--conditional").records
    assert (record["status"], record["written"]) == ("open", True)


def test_remembered_conditional(copy_of, monkeypatch):
    words = "fill", copy_of("remembered_conditional"), "--json"
    hint_first = "--hint", "exact dbl_eq n", "--parallel", 1, "--threads", 1
    with monkeypatch.context() as patch:
        end_searches_at(conditional_proof, patch.setattr)
        first = run_main(*words, *hint_first)
    assert first.records[0]["depends_on"] == ["dbl_eq"]
    outright = "induction n with | zero => rfl | succ n ih => rw [dbl, ih]; rfl"
    assert run_main(*words, "--hint", outright, "--timeout", 90).statuses == ["proved"]


def test_error_before_sorry(copy_of):
    ran = run_main("fill", copy_of("error_before_sorry"), "--json")
    assert ran.status == 1
    assert "line 2: Unknown identifier `no_such`" in ran.records[0]["reason"]


def test_failed_have(copy_of, monkeypatch):
    end_searches_at(conditional_proof, monkeypatch.setattr)
    ran = run_main("fill", copy_of("failed_have"), "--json")
    assert ran.status == 1
    assert set(ran.statuses) == {"conditional"}
    assert all(record["errors"] for record in ran.records)


def test_other_sorries(copy_of):
    ran = run_main("fill", copy_of("other_sorries"), "--write")
    assert ran.status == 1
    for line, word in {4: "todo", 5: "todo!", 7: "stop", 10: "sorryAx"}.items():
        assert f"other_sorries.lean:{line}: `{word}` leaves a sorry" in ran.errors


def test_gate_objects(copy_of, monkeypatch):
    """The search must stop of itself, as the test would not outlast the timeout."""
    monkeypatch.setattr(stopping, "_OBJECTION_SECONDS", 0)
    words = "fill", copy_of("gate_objects"), "--json", "--timeout", 1000
    guarded, sectioned = run_main(*words).records
    assert (guarded["status"], sectioned["status"]) == ("open", "open")
    assert "#guard_msgs" in guarded["reason"]
    assert "section variable" in sectioned["reason"]


def test_keyword_names(copy_of):
    path = copy_of("keyword_names")
    ran = run_main("fill", path, "--json", "--write", "--timeout", 90)
    assert ran.statuses == ["proved", "refuted"]
    assert "«from» = 0" in ran.records[1]["reason"]
    assert run_main("holes", path, "--json").records[0]["goals"][0].startswith("«from» : Nat")


def test_name_like_a_tactic(copy_of):
    hint = "exact ⟨98765, by unfold ringSize; rfl⟩"
    ran = run_main("fill", copy_of("name_like_a_tactic"), "--json", "--hint", hint)
    assert ran.statuses == ["proved"]


def test_huge_numeral(copy_of):
    """The statement is false, which the search may or may not find in time."""
    ran = run_main("fill", copy_of("huge_numeral"), "--json", "--timeout", 3)
    assert (ran.status, ran.statuses[0] in ("open", "refuted")) == (1, True)
    assert "failed" not in ran.errors
