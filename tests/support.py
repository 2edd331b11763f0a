import asyncio
import contextlib
import io
import json
import os
import re
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

from proofgrove.app.cli import main
from proofgrove.engine.lean.plain import plain_errors

ROOT = Path(__file__).parent.parent
CASES = ROOT / "tests" / "cases"
FAULTS = ROOT / "tests" / "faults"
COMMAND = [sys.executable, "-m", "proofgrove.app"]
PATIENCE = float(os.getenv("TEST_PATIENCE", "90"))
"""Seconds after which any wait fails."""


class QuietHost:
    def __init__(self, answer=False):
        self.answer = answer
        self.notices = []
        self.questions = []

    def status(self, text):
        pass

    def notice(self, text):
        self.notices.append(text)

    async def confirm(self, question):
        self.questions.append(question)
        return self.answer


@dataclass
class Ran:
    status: int
    output: str
    errors: str

    @property
    def records(self):
        return [json.loads(line) for line in self.output.splitlines()]

    @property
    def statuses(self):
        return [record["status"] for record in self.records]


def proofgrove(*words, command=COMMAND, **options):
    ran = subprocess.run(
        [*command, *map(str, words)],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
        **options,
    )
    assert "Traceback" not in ran.stderr, ran.stderr
    return Ran(ran.returncode, ran.stdout, ran.stderr)


def run_main(*words):
    """As `proofgrove`, but in this process, which saves Python's start and keeps monkeypatches."""
    output, errors = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(output), contextlib.redirect_stderr(errors):
        status = main(list(map(str, words)))
    return Ran(status, output.getvalue(), errors.getvalue())


def patched(patch):
    """Proofgrove's command, with faults or delays put into it."""
    imports = f"import sys; sys.path.append({str(ROOT)!r})\nfrom proofgrove.app.cli import main"
    return [sys.executable, "-c", f"{imports}\n{patch}\nsys.exit(main())"]


def start_proofgrove(*words, command=COMMAND):
    pipe = subprocess.PIPE
    command = [*command, *map(str, words)]
    return subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe, text=True)


def processes_in(folder):
    """Lean runs in the folder of its file, which tells one test's processes from another's."""
    found = psutil.process_iter(["cwd", "status"])
    return [p for p in found if p.info["cwd"] == str(folder) and p.info["status"] != "zombie"]


def wait_until(condition, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the wait ran out"
        time.sleep(0.02)
    return value


async def eventually(condition, seconds=PATIENCE):
    async with asyncio.timeout(seconds):
        while True:
            if value := condition():
                return value
            await asyncio.sleep(0.02)


async def complaints(document, source):
    """What plain Lean holds against a text, the use of `sorry` included."""
    setup = document.worker.setup
    errors = await plain_errors(setup, source.text)
    return [fault.message for fault in errors] + ["sorry"] * bool(
        re.search(r"(?<!warn.)sorry", source.text)
    )


def of_kind(heard, kind):
    return [event for event in heard if isinstance(event, kind)]


HARD = "theorem hard (a b c : Nat) (h : a ^ 5 + b ^ 5 = c ^ 5) : a * b = 0 := by\n  sorry\n"
"""Fermat's theorem for fifth powers: a search on it neither succeeds nor runs out of moves."""
EASY = "theorem easy (n : Nat) : n ≤ n + 1 := by\n  sorry\n"
SECRET = 987654321987654321
PUZZLE = "∃ n, n * n % 998247354720790434131413 = 729725172502715794535111"
"""`SECRET` is a witness, which no search finds unless it is told."""
PARTLY = HARD.replace(": a * b", ": a ≤ a + 1 ∧ a * b")
