"""The interface on a pseudo-terminal: first paint, key latency, and its cost to a search.

Usage: python -m benchmarks.tui_speed
"""

import fcntl
import os
import pty
import select
import statistics
import struct
import subprocess
import tempfile
import termios
import time
from pathlib import Path

from proofgrove.engine.recording import trace
from proofgrove.engine.recording.history import NOW, History
from tests.support import COMMAND

# Every guess at a witness leads to many more, so the tree grows fast and never closes.
GOAL = """\
opaque P : Int → Int → Int → Prop
theorem wide (a b c d : Int) : ∃ x y z, P x y z := sorry
"""
NODES = 10_000
RACE_SECONDS = 15
HOME, END = b"\x1b[H", b"\x1b[F"


class TuiProcess:
    def __init__(self, path: Path) -> None:
        self._ours, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 50, 200, 0, 0))
        command = [*COMMAND, str(path), "--timeout", "1000", "--model", "none"]
        self.process = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs)

    def until(self, text: str, keys: bytes = b"") -> float:
        """Seconds from sending the keys to seeing the text."""
        start, seen = time.perf_counter(), b""
        os.write(self._ours, keys)
        while text.encode() not in seen:
            seen = seen[-100:] + os.read(self._ours, 1 << 16)
        return time.perf_counter() - start

    def idle(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            if select.select([self._ours], [], [], left)[0]:
                os.read(self._ours, 1 << 16)


def checks_in_race(history: History) -> int:
    return int(history.total("checks", history.moment_at(RACE_SECONDS)))


def follow(reader: trace.TraceReader, history: History) -> History:
    history.extend(reader.read())
    return history


def main(path: Path) -> None:
    path.write_text(GOAL)
    fill = [*COMMAND, "fill", str(path), "--timeout", str(RACE_SECONDS)]
    subprocess.run(fill, capture_output=True, check=False)
    alone = checks_in_race(follow(trace.TraceReader(trace.recent_traces()[0]), History()))

    tui = TuiProcess(path)
    print(f"first paint: {tui.until('Sorries'):.2f} s")
    tui.until("Enter searches")
    tui.until("searching", b"\r")
    tui.idle(RACE_SECONDS + 1)
    reader = trace.TraceReader(trace.recent_traces()[0])
    history = follow(reader, History())
    print(f"checks in {RACE_SECONDS} s: {checks_in_race(history) / alone:.0%} of those without it")
    while len(follow(reader, history).nodes) < NODES and not history.endings.last(NOW):
        tui.idle(2)
    tui.until("Errors", b"\t")
    latencies = []
    for keys, text in [(HOME, "The hole's goal"), (END, "Attempt by")] * 50:
        tui.idle(0.13)
        latencies.append(tui.until(text, keys) * 1000)
    median, high = statistics.median(latencies), statistics.quantiles(latencies, n=20)[-1]
    print(f"keys with {len(history.nodes):,} nodes: median {median:.0f} ms, 95% {high:.0f} ms")
    tui.process.terminate()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_STATE_HOME"] = scratch
        main(Path(scratch, "Wide.lean"))
