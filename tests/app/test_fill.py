"""`fill` over many holes and files: what each costs the others, and what the exit status says."""

import json
import signal

import pytest

from proofgrove.app.commands import fill_command
from proofgrove.app.fill_workspace import FillWorkspace
from proofgrove.engine.runtime.folders import state_folder
from proofgrove.engine.session.filling.budget import Budget
from proofgrove.engine.session.job import Job
from proofgrove.engine.settings import Settings
from tests.endings import TIDYING_FOREVER, skip_searches_for
from tests.support import (
    EASY,
    HARD,
    PATIENCE,
    QuietHost,
    processes_in,
    run_main,
    start_proofgrove,
    wait_until,
)


def test_each_file_has_its_own_settings(lean_file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("broken", "open", "private", "typo"):
        lean_file(EASY.replace("easy", f"in_{folder}"), f"{folder}/A.lean")
    lean_file("trace =", "broken/proofgrove.toml")
    lean_file("trace = false", "private/proofgrove.toml")
    lean_file("time-out = 1\ntrace = false", "typo/proofgrove.toml")
    ran = run_main("fill", ".", "--json")
    assert (ran.status, ran.statuses) == (2, ["proved"] * 3)
    assert "broken/proofgrove.toml" in ran.errors
    assert ran.errors.count("Did you mean `timeout`?") == 1
    [trace] = (state_folder() / "traces").iterdir()
    assert "in_open" in trace.read_text()


def test_a_malformed_url_is_an_error(lean_file):
    ran = run_main("fill", lean_file(EASY), "--model-url", "http://[::1")
    assert (ran.status, "`model-url` in the flags is not a valid URL" in ran.errors) == (2, True)


@pytest.mark.parametrize("flags", [[], ["--total-time", PATIENCE]])
def test_a_bad_file_costs_only_itself(lean_file, tmp_path, flags):
    (tmp_path / "A.lean").write_bytes(b"-- caf\xe9\n")
    (tmp_path / "B.lean").symlink_to("B.lean")
    lean_file(f"import Not.There\n{EASY}", "C.lean")
    lean_file(EASY, "D.lean").chmod(0o444)
    dying = lean_file(f"{EASY}#eval (IO.Process.forceExit 7 : IO Unit)\n{HARD}", "E.lean")
    good = lean_file(EASY, "F.lean")
    ran = run_main("fill", tmp_path, "--json", "--write", *flags)
    assert ran.status == 2
    assert [(r["file"], r["written"]) for r in ran.records] == [
        (str(dying), False),
        (str(good), True),
    ]
    assert all(f"{name}.lean" in ran.errors for name in "ABCDE")
    assert not processes_in(tmp_path)


def test_an_exception_costs_only_its_hole(lean_file, monkeypatch):
    async def run(job, sound=Job.run):
        return 1 / 0 if job.hole.declaration == "hard" else await sound(job)

    monkeypatch.setattr(Job, "run", run)
    ran = run_main("fill", lean_file(HARD + EASY), "--json", "--write")
    failed, proved = ran.records
    assert ("ZeroDivisionError" in failed["reason"], proved["written"]) == (True, True)
    assert (ran.status, "Test.lean" in ran.errors) == (2, True)


async def test_a_refusal_to_build_holds_for_its_project_and_consent_for_one_file(lean_file):
    paths = [lean_file("", name) for name in ("p/A.lean", "p/B.lean", "q/C.lean")]
    for project in "pq":
        lean_file("", f"{project}/lakefile.toml")
    for answer, asked in ((False, "AC"), (True, "ABC")):
        batch = FillWorkspace(Settings(), host := QuietHost(answer))
        for path in paths:
            batch.host.subject = path
            assert await batch.host.confirm(f"Build {path.name}?") == answer
        assert host.questions == [f"Build {name}.lean?" for name in asked]


def test_a_skipped_sorry_is_left(lean_file):
    path = lean_file(f"def n : Nat := sorry\n{EASY}")
    ran = run_main("fill", path, "--json")
    assert (ran.status, ran.statuses) == (1, ["skipped", "proved"])
    assert run_main("fill", path, "--decl", "easy").status == 0


def test_an_unseen_sorry_is_not_called_none(lean_file):
    path = lean_file(EASY.replace("  ", "\t"))
    for command, status in (("fill", 1), ("holes", 0)):
        ran = run_main(command, path)
        assert (ran.status, "Test.lean:2" in ran.errors) == (status, True)
        assert "no sorry" not in ran.output.lower()


def test_an_unseen_sorry_keeps_its_line_and_counts_only_if_chosen(lean_file):
    gains_a_line = f"theorem {'t' * 80} : 1 = 1 := by sorry\n"
    path = lean_file(f"{gains_a_line}example : True := by\n\tsorry\n{EASY}")
    ran = run_main("fill", path)
    assert ("\n+  rfl\n" in ran.output, "Test.lean:3:" in ran.errors) == (True, True)
    assert run_main("fill", path, "--decl", "easy").status == 0


def test_a_named_file_is_opened_whatever_it_holds(lean_file, tmp_path):
    path = lean_file("theorem t : True := trivial")
    lean_file("trace =", "proofgrove.toml")
    assert [run_main("fill", named).status for named in (tmp_path, path)] == [0, 2]


def test_every_hole_of_every_file_gets_a_turn(lean_file, tmp_path, monkeypatch):
    skip_searches_for("hard", monkeypatch)
    lean_file(HARD + EASY, "A.lean")
    lean_file(HARD, "B.lean")
    last = lean_file(EASY, "C.lean")
    ran = run_main("fill", tmp_path, "--json", "--write", "--total-time", 1000, "--timeout", 9000)
    assert (ran.status, ran.statuses) == (1, ["open", "proved", "open", "proved"])
    assert all("--total-time" in record["reason"] for record in ran.records[::2])
    assert "sorry" not in last.read_text()


def test_a_file_that_the_time_does_not_reach_is_left(lean_file):
    ran = run_main("fill", lean_file(EASY), "--total-time", 0.001)
    assert (ran.status, "--total-time ran out" in ran.errors) == (1, True)


def test_a_command_that_never_ends_does_not_hold_up_the_write(lean_file, monkeypatch):
    def with_a_short_check(seconds):
        budget = Budget(seconds)
        assert budget.check_seconds == seconds
        budget.check_seconds = 1
        return budget

    monkeypatch.setattr(fill_command, "Budget", with_a_short_check)
    path = lean_file(text := f"{EASY}#eval IO.sleep 100000000\n")
    ran = run_main("fill", path, "--hole", 1, "--write", "--total-time", 1000)
    assert (ran.status, "nothing was written" in ran.errors, path.read_text()) == (2, True, text)


def test_an_interrupt_during_tidying_keeps_the_proof(lean_file):
    path = lean_file(EASY + HARD)
    with start_proofgrove("fill", path, "--write", "--json", command=TIDYING_FOREVER) as process:
        wait_until(lambda: any(state_folder().glob("proofs/*")))
        process.send_signal(signal.SIGINT)
        output = process.communicate(timeout=PATIENCE)[0]
    record = json.loads(output.splitlines()[0])
    assert (process.returncode, record["status"], record["written"]) == (130, "proved", True)
    assert path.read_text().count("sorry") == 1
