"""Kills, races, a full disk and hostile tactics. `MISHAP_ROUNDS` sets how many kills there are."""

import contextlib
import os
import random
import re
import resource
import signal
import subprocess
import sys
import time
from functools import partial

import psutil
import pytest

from proofgrove.engine import events
from proofgrove.engine.builtin import tactician
from tests.hostile import HOSTILE, MACROS
from tests.support import (
    EASY,
    HARD,
    PATIENCE,
    ROOT,
    of_kind,
    processes_in,
    proofgrove,
    run_main,
    start_proofgrove,
    wait_until,
)

THREE = "".join(EASY.replace("easy", name) for name in ("one", "two", "three"))
EDIT = "-- saved meanwhile\n"


def is_whole(path, toolchain, ending=""):
    """Whether nothing but the sorries has changed, and plain Lean accepts the file."""
    pattern = re.escape(THREE + ending).replace("sorry", r"\S.*")
    checked = subprocess.run([toolchain.program("lean"), path], capture_output=True, check=False)
    return bool(re.fullmatch(pattern, path.read_text())) and checked.returncode == 0


@contextlib.contextmanager
def model_server():
    command = [sys.executable, "-m", "tests.scripted", "  omega\n"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=ROOT) as server:
        try:
            yield server, server.stdout.readline().strip()
        finally:
            server.kill()


@pytest.mark.parametrize("seed", range(int(os.getenv("MISHAP_ROUNDS", "5"))))
def test_a_kill_at_any_moment_damages_nothing(lean_file, tmp_path, toolchain, seed):
    chance, path = random.Random(seed), lean_file(THREE)
    victim = ("worker", "server", "SIGKILL", "SIGTERM", "SIGINT")[seed % 5]
    with contextlib.ExitStack() as stack:
        flags = []
        if victim == "server":
            server, url = stack.enter_context(model_server())
            flags = f"--model-url {url} --profile deepseek-v1.5 --no-builtin --timeout 2".split()
        run = stack.enter_context(start_proofgrove("fill", path, "--write", *flags))
        wait_until(lambda: processes_in(tmp_path) or run.poll() is not None)
        for action in chance.sample(["edit", "kill"], 2):
            time.sleep(chance.uniform(0, 0.8 if flags else 0.3))
            if action == "edit":
                with path.open("a") as file:
                    file.write(EDIT)
            elif victim == "server":
                server.kill()
            elif victim == "worker":
                for process in processes_in(tmp_path):
                    with contextlib.suppress(psutil.NoSuchProcess):
                        process.kill()
            else:
                run.send_signal(getattr(signal, victim))
        errors = run.communicate(timeout=PATIENCE)[1]
    assert "Traceback" not in errors
    wait_until(lambda: not processes_in(tmp_path))
    assert is_whole(path, toolchain, EDIT)


@pytest.mark.slow
def test_two_fills_share_a_file_and_an_empty_cache(lean_file, tmp_path, toolchain, monkeypatch):
    path = lean_file(THREE)
    monkeypatch.setenv("PATH", toolchain.environment()["PATH"])
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    runs = [start_proofgrove("fill", path, "--write", "--decl", name) for name in ("one", "three")]
    errors = [run.communicate()[1] for run in runs]
    assert [run.returncode for run in runs] == [0, 0], errors
    assert (is_whole(path, toolchain), path.read_text().count("sorry")) == (True, 1)
    assert len(list(tmp_path.glob("cache/proofgrove/workers/*/proofgrove-worker"))) == 1


def limit_files(size):
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def test_a_disk_that_fills_up_leaves_the_file_as_it_was(lean_file, tmp_path, toolchain):
    text = f"/- {'padding ' * 1000}-/\n{EASY}"
    path = lean_file(text)
    assert proofgrove("fill", path).status == 0
    ran = proofgrove("fill", path, "--write", preexec_fn=partial(limit_files, len(text) // 2))
    assert (ran.status, "The file is as it was" in ran.errors) == (2, True)
    assert (path.read_text(), list(tmp_path.iterdir())) == (text, [path])


def test_a_full_cache_is_reported_briefly(lean_file, tmp_path, toolchain, monkeypatch):
    monkeypatch.setenv("PATH", toolchain.environment()["PATH"])
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    ran = proofgrove("fill", lean_file(EASY), preexec_fn=partial(limit_files, 1000))
    assert (ran.status, "free space" in ran.errors, len(ran.errors) < 200) == (2, True, True)


@pytest.mark.parametrize("kind", HOSTILE)
async def test_the_search_goes_on_past_a_hostile_tactic(search, kind, monkeypatch):
    monkeypatch.setattr(tactician, "_SLOW_SEARCH_DELAY", PATIENCE)
    text = f"{MACROS}example (n : Nat) (h : n * n = 4) : ∃ k, n < k := sorry"
    outcome, heard = await search(text, hint=(HOSTILE[kind],), memory=1.5, threads=1, parallel=1)
    hinted = [check for check in of_kind(heard, events.Checked) if check.source == "hint"]
    assert (bool(hinted[0].error), outcome.status) == (True, "proved")
    assert sum(check.error_class == "crash" for check in hinted) <= 2


@pytest.mark.parametrize(
    "text",
    [
        THREE.replace("\n", "\r\n"),
        THREE.replace("\n", "\r\n", 3),
        THREE.rstrip("\n"),
        f"/-\tTabs\tin a comment -/\n{THREE}",
    ],
)
def test_files_as_people_save_them(lean_file, text):
    path = lean_file("", "Mes théorèmes/à l'étude 1.lean")
    path.write_bytes(text.encode())
    assert run_main("fill", path, "--write", "--json").statuses == ["proved"] * 3
    assert re.fullmatch(re.escape(text).replace("sorry", r"[^\r\n]+"), path.read_bytes().decode())


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (EASY.replace("  ", "\t"), "tabs are not allowed"),
        (HARD.replace(" := ", "\r:= "), "carriage"),
        (EASY.replace("sorry", "conv =>\n    lhs\n    sorry"), "unexpected token 'sorry'"),
    ],
)
def test_what_lean_cannot_read_is_named(lean_file, text, complaint):
    path = lean_file("")
    path.write_bytes(text.encode())
    ran = run_main("fill", path, "--write")
    assert complaint in ran.output + ran.errors
    assert (ran.status != 0, path.read_bytes()) == (True, text.encode())


def test_deep_nesting_is_refused_without_a_crash(lean_file):
    tactic = f"exact {'(' * 20_000}Nat.le_succ n{')' * 20_000}"
    [record] = run_main("try", lean_file(EASY), "--hole", 1, "--tactic", tactic, "--json").records
    assert (record["status"], "nested" in record["error"]) == ("open", True)
