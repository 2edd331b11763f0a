"""Every file in tests/cases, through the command line."""

import re
import shutil
import tomllib

import pytest

from tests.support import CASES, PATIENCE, processes_in, run_main

EXPECTED = tomllib.loads((CASES / "expected.toml").read_text())
MEANINGS = {
    "filled": {"proved", "conditional"},
    "unfilled": {"open", "refuted"},
    "not proved": {"conditional", "open", "refuted"},
}


def trials(kind):
    return [(name, *trial) for name, case in EXPECTED.items() for trial in case.get(kind, [])]


def copy_of(name, folder):
    return shutil.copyfile(CASES / f"{name}.lean", folder / f"{name}.lean")


def count_filled(path):
    before, after = (re.findall(rb"\bsorry\b", p.read_bytes()) for p in (CASES / path.name, path))
    return len(before) - len(after)


def test_every_case_has_expectations():
    assert {path.stem for path in CASES.glob("*.lean")} == set(EXPECTED)


@pytest.mark.parametrize("name", EXPECTED)
def test_fill(name, tmp_path):
    path, expected = copy_of(name, tmp_path), EXPECTED[name]["fill"]
    ran = run_main("fill", path, "--json", "--write", "--timeout", PATIENCE)
    assert len(ran.statuses) == len(expected)
    for status, wanted in zip(ran.statuses, expected, strict=True):
        assert status in MEANINGS.get(wanted, {wanted})
    assert ran.status == (0 if set(ran.statuses) <= {"proved"} else 1)
    assert count_filled(path) == ran.statuses.count("proved")
    assert not processes_in(tmp_path)


@pytest.mark.parametrize(("name", "hole", "tactic"), trials("rejected"))
def test_rejected(name, hole, tactic, tmp_path):
    path = copy_of(name, tmp_path)
    hangs = tactic.startswith("sleep")
    options = ["--hole", hole, "--tactic", tactic, "--timeout", 0.5 if hangs else PATIENCE]
    ran = run_main("try", path, *options, "--write", "--json")
    assert (ran.status, ran.statuses) == (1, ["open"])
    assert ("out of time" in ran.records[0]["error"]) == hangs
    assert path.read_bytes() == (CASES / path.name).read_bytes()
    assert list(tmp_path.iterdir()) == [path]
    assert not processes_in(tmp_path)


@pytest.mark.parametrize(("name", "hole", "tactic", "status"), trials("accepted"))
def test_accepted(name, hole, tactic, status, tmp_path):
    path = copy_of(name, tmp_path)
    ran = run_main("try", path, "--hole", hole, "--tactic", tactic, "--write", "--json")
    assert (ran.status, ran.statuses) == (0, [status])
    assert count_filled(path) == 1


def test_crlf_stays_in_new_lines_and_no_final_newline_is_added(tmp_path):
    path = copy_of("crlf", tmp_path)
    run_main("try", path, "--hole", 1, "--tactic", "constructor\n· simp [h]\n· simp [h]", "--write")
    filled = "constructor\r\n  · simp [h]\r\n  · simp [h]".encode()
    assert path.read_bytes() == (CASES / "crlf.lean").read_bytes().replace(b"sorry", filled)


def test_a_conditional_fill_names_the_lemma(tmp_path):
    path = copy_of("leans_on_unproved_lemma", tmp_path)
    ran = run_main("try", path, "--hole", 2, "--tactic", "exact draft_bound 9", "--json")
    assert ran.records[0]["depends_on"] == ["draft_bound"]
