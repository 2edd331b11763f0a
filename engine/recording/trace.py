"""Searches on disk: a header line, then one event a line."""

import asyncio
import contextlib
import itertools
import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import msgspec

from proofgrove.engine import events
from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.runtime.folders import state_folder

FORMAT = 1
TOTAL_LIMIT = 256 << 20
TRACE_LIMIT = 64 << 20
_KEPT_TRACES = 1000
_FLUSH_SECONDS = 0.2
_numbers = itertools.count()
_encoder = msgspec.json.Encoder()
_decoder: msgspec.json.Decoder[events.AnyEvent] = msgspec.json.Decoder(events.AnyEvent)


class _Header(msgspec.Struct):
    proofgrove_trace: int


def _trace_folder() -> Path:
    return state_folder() / "traces"


def recent_traces() -> list[Path]:
    """The newest first."""
    return sorted(_trace_folder().glob("*.jsonl"), reverse=True)


def _delete_oldest() -> None:
    used = TRACE_LIMIT
    for count, path in enumerate(recent_traces(), 1):
        with contextlib.suppress(FileNotFoundError):
            used += path.stat().st_size
            if used > TOTAL_LIMIT or count >= _KEPT_TRACES:
                path.unlink()


class TraceWriter:
    """A trace that cannot be written is given up: the search matters more."""

    def __init__(self) -> None:
        stamp = time.strftime("%Y%m%d-%H%M%S", time.gmtime())
        self.path = _trace_folder() / f"{stamp}-{os.getpid()}-{next(_numbers):04}.jsonl"
        self._pending = [_encoder.encode(_Header(FORMAT))]
        self._size = 0
        self._timer: asyncio.TimerHandle | None = None
        self._is_broken = False

    def add(self, event: events.AnyEvent) -> None:
        is_result = isinstance(event, events.ProofFound | events.SearchEnded)
        if self._size < TRACE_LIMIT or is_result:
            self._pending.append(_encoder.encode(event))
            self._size += len(self._pending[-1])
            if self._size >= TRACE_LIMIT and not is_result:
                notice = events.Notice("The trace is full; only its end follows.", time=event.time)
                self._pending.append(_encoder.encode(notice))
        if isinstance(event, events.SearchStarted | events.SearchEnded):
            self.flush()
        elif self._timer is None:
            self._timer = asyncio.get_running_loop().call_later(_FLUSH_SECONDS, self.flush)

    def flush(self) -> None:
        lines, self._pending, self._timer = self._pending, [], None
        if self._is_broken or not lines:
            return
        try:
            if not self.path.exists():
                self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                _delete_oldest()
            with self.path.open("ab") as file:
                file.write(b"\n".join([*lines, b""]))
        except OSError:
            self._is_broken = True


class TraceReader:
    """Reads what has been written so far. A last line that is cut short waits for its end."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._opened() as file:
            first = file.readline(1000)
            version = msgspec.json.decode(first, type=_Header).proofgrove_trace
        if version > FORMAT:
            raise ProofgroveError(f"{path} is from a newer Proofgrove.", "Upgrade to open it.")
        self._position = len(first)

    def read(self, size: int = -1) -> list[events.AnyEvent]:
        """The next whole lines, of about `size` bytes."""
        with self._opened() as file:
            file.seek(self._position)
            lines = [line for line in file.readlines(size) if line.endswith(b"\n")]
        self._position += sum(map(len, lines))
        found = []
        for line in lines:
            try:
                found.append(_decoder.decode(line))
            except msgspec.MsgspecError:
                found.append(events.Notice("A damaged line of the trace was left out."))
        return found

    @contextlib.contextmanager
    def _opened(self) -> Iterator[BinaryIO]:
        try:
            with self.path.open("rb") as file:
                yield file
        except OSError as error:
            raise ProofgroveError(
                f"Cannot read {self.path}: {error.strerror}.", f"Traces are in {_trace_folder()}."
            ) from error
        except msgspec.MsgspecError as error:
            raise ProofgroveError(
                f"{self.path} is not a trace.", f"Traces are in {_trace_folder()}."
            ) from error
