import os
import signal
import subprocess
import sys

import pytest

from proofgrove.engine.lean.sandbox import sandbox_command
from tests.endings import conditional_proof, end_searches_at
from tests.support import (
    EASY,
    HARD,
    ROOT,
    processes_in,
    proofgrove,
    run_main,
    start_proofgrove,
    wait_until,
)

THREE = """
    namespace Demo
    theorem one (p q : Prop) (h : p ∧ q) : q ∧ p := by sorry
    theorem two : 2 = 2 := sorry
    theorem three : 3 = 3 := sorry
    end Demo
"""


def test_holes_counts_columns_in_code_points_from_one(lean_file):
    path = lean_file('theorem 𝔸 (𝕩 : Nat) : "😀" = "😀" := sorry')
    [hole] = proofgrove("holes", path, "--json").records
    assert hole == {
        "hole": 1,
        "line": 1,
        "column": 36,
        "declaration": "𝔸",
        "goals": ['𝕩 : Nat\n⊢ "😀" = "😀"'],
        "skipped": None,
    }


def test_readable_output_keeps_brackets_as_text(lean_file):
    path = lean_file("theorem t (bold : Nat) : [bold] ++ [] = [bold] := sorry")
    assert "⊢ [bold] ++ [] = [bold]" in proofgrove("holes", path).output
    output = proofgrove("fill", path).output
    assert "+theorem t (bold : Nat) : [bold] ++ [] = [bold] := " in output
    assert "1 sorry: 1 proved. Nothing was written. Pass --write." in output
    assert "sorry" in path.read_text()


@pytest.mark.parametrize(
    "choice", [("--hole", 2), ("--line", 3), ("--decl", "two"), ("--decl", "Demo.two")]
)
def test_fill_selects(lean_file, choice):
    [record] = run_main("fill", lean_file(THREE), "--json", *choice).records
    assert (record["hole"], record["line"], record["declaration"]) == (2, 3, "Demo.two")


def test_fill_takes_folders_and_leaves_hidden_ones_out(lean_file, tmp_path):
    paths = [lean_file(EASY, name) for name in ("A.lean", "déjà vu/B.lean", ".lake/C.lean")]
    ran = proofgrove("fill", tmp_path, paths[0], "--json", "--write")
    assert [record["file"] for record in ran.records] == [str(path) for path in paths[:2]]
    assert ["sorry" in path.read_text() for path in paths] == [False, False, True]


def test_conditional_fills_are_written_only_on_request(lean_file, monkeypatch):
    text = "opaque P : Prop\naxiom given : P\ntheorem t : P := sorry\n"
    path = lean_file(text)
    end_searches_at(conditional_proof, monkeypatch.setattr)
    ran = run_main("fill", path, "--json", "--write", "--hint", "exact given")
    assert (ran.status, ran.records[0]["depends_on"]) == (1, ["given"])
    assert path.read_text() == text
    run_main("fill", path, "--write", "--conditional")
    assert "sorry" not in path.read_text()


def test_try_reports_what_is_left_and_spells_searches_out(lean_file):
    path = lean_file("theorem t (a b : Nat) : a + b = b + a ∧ True := by\n  sorry\n")
    [left] = run_main(
        "try", path, "--hole", 1, "--tactic", "refine ⟨?_, trivial⟩", "--json"
    ).records
    assert (left["status"], left["goals"]) == ("open", ["a b : Nat\n⊢ a + b = b + a"])
    run_main("try", path, "--hole", 1, "--tactic", "refine ⟨?_, trivial⟩\nexact?", "--write")
    assert path.read_text().endswith("  refine ⟨?_, trivial⟩\n  exact Nat.add_comm a b\n")


@pytest.mark.slow
def test_the_examples_are_proved_or_refuted(tmp_path):
    ran = proofgrove("fill", ROOT / "lean_project" / "Examples", "--json", "--timeout", 90)
    unproved = {r["declaration"]: r["reason"] for r in ran.records if r["status"] != "proved"}
    assert unproved == {"four_dvd_factor": "the goal is false for a = 2, b = 2"}
    assert not any("?" in (record["proof"] or "").replace("?_", "") for record in ran.records)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        (b"-- caf\xe9\n" + EASY.encode(), "not UTF-8 (line 1)"),
        (b"\xef\xbb\xbf" + EASY.encode(), "byte-order mark"),
        (EASY.replace("\n", "\r").encode(), "carriage returns alone"),
        (b"import Not.There\n" + EASY.encode(), "unknown module prefix 'Not'"),
    ],
)
@pytest.mark.parametrize("words", [["holes"], ["fill"], ["try", "--hole", 1, "--tactic", "rfl"]])
def test_bad_files_get_one_message(tmp_path, content, cause, words):
    path = tmp_path / "Bad.lean"
    if content:
        path.write_bytes(content)
    ran = run_main(*words, path, "--json")
    assert (ran.status, ran.output, ran.errors.count("proofgrove:")) == (2, "", 1)
    assert cause in ran.errors


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["fill", "--hole", 9], "No sorry matches"),
        (["try", "--hole", 9, "--tactic", "rfl"], "has 1 sorry, so there is no hole 9"),
        (["fill", "--hole", 0], "invalid positive integer"),
        (["fill", "--timeout", "soon"], "`timeout`"),
        (["fill", "--timeout", "nan"], "`timeout`"),
        (["fill", "--memory", 0.001], "which --memory raises"),
        (["open"], "needs a terminal"),
        (["fil"], "Did you mean `fill`?"),
        (["try"], "See `proofgrove try --help`"),
    ],
)
def test_bad_usage_exits_with_two(lean_file, words, cause):
    ran = proofgrove(
        *words, lean_file("#eval IO.sleep 600000\n" + EASY if "--memory" in words else EASY)
    )
    assert ran.status == 2
    assert cause in ran.errors


def test_a_read_only_file_is_refused_before_the_search(lean_file):
    path = lean_file(HARD)
    path.chmod(0o444)
    ran = run_main("fill", path, "--write", "--json")
    assert (ran.status, ran.output) == (2, "")
    assert "read-only" in ran.errors


def test_a_file_that_kills_the_worker_gets_one_message(lean_file):
    ran = run_main("fill", lean_file("#eval (IO.Process.forceExit 7 : IO Unit)\n" + EASY))
    assert ran.status == 2
    assert "The Lean worker died while reading Test.lean: exit status 7" in ran.errors


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_keeps_what_was_proved(lean_file, tmp_path, number):
    path = lean_file(EASY + HARD)
    with start_proofgrove("fill", path, "--write", "--json", "--timeout", 200) as process:
        assert "proved" in process.stderr.readline()
        process.send_signal(number)
        assert process.wait(60) == 130
        assert '"written": true' in process.stdout.read()
    assert path.read_text().count("sorry") == 1
    assert not processes_in(tmp_path)


def test_the_worker_ends_when_proofgrove_is_killed(lean_file, tmp_path):
    with start_proofgrove("fill", lean_file(EASY + HARD), "--json", "--timeout", 200) as process:
        process.stdout.readline()
        assert processes_in(tmp_path)
        process.kill()
    wait_until(lambda: not processes_in(tmp_path))


def test_help_loads_no_interface_or_model_library():
    modules = "proofgrove.app.cli, proofgrove.engine.session.filling.filler"
    script = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"rich", "textual", "rattler", "torch", "httpx2", "pygls"} & set(loaded)


def test_doctor_checks_a_proof(tmp_path):
    ran = proofgrove("doctor", tmp_path)
    assert ran.status == 0
    assert "compiled, and checks proofs" in ran.output
    assert ("without network" in ran.output) == bool(sandbox_command())


def test_a_key_has_no_flag(lean_file):
    for flag in ("--api-key", "--chat-key"):
        ran = proofgrove("fill", lean_file(EASY), flag, "secret")
        assert (ran.status, "unrecognized" in ran.errors) == (2, True)


def test_doctor_says_how_to_get_lean(tmp_path):
    bare = {**os.environ, "PATH": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    ran = proofgrove("doctor", tmp_path, env=bare)
    assert ran.status == 2
    assert "proofgrove doctor --install-lean" in ran.output
    assert not list(tmp_path.iterdir())


def test_bash_completes_commands_stages_and_flags():
    script = proofgrove("completion", "bash").output
    for typed, expected in (("tra", "train"), ("train gr", "grpo"), ("fill --wr", "--write")):
        words = f"COMP_WORDS=(proofgrove {typed}); COMP_CWORD={len(typed.split())}"
        asking = f'{script}\n{words}; _shtab_proofgrove; echo "${{COMPREPLY[@]}}"'
        assert subprocess.check_output(["bash"], input=asking, text=True).split() == [expected]
