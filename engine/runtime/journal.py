"""Records on disk, one a line, so that long work can be taken up again after a kill."""

from collections.abc import Sequence
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from proofgrove.engine.errors import ProofgroveError

T = TypeVar("T")


class Journal(Generic[T]):
    """A last line that was cut short is dropped."""

    def __init__(self, path: Path, kind: type[T]) -> None:
        self._path = path
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("ab+") as file:
                file.seek(0)
                whole, ending, _ = file.read().rpartition(b"\n")
                file.truncate(len(whole) + len(ending))
            self.records = msgspec.json.Decoder(kind).decode_lines(whole)
        except (OSError, msgspec.MsgspecError) as error:
            raise ProofgroveError(
                f"Cannot use {path}: {error}.", "Choose another --out."
            ) from error

    def add(self, records: Sequence[T]) -> None:
        try:
            with self._path.open("ab") as file:
                file.write(msgspec.json.Encoder().encode_lines(records))
        except OSError as error:
            raise ProofgroveError(
                f"Cannot write {self._path}: {error.strerror}.",
                "Free some space, and run the command again to go on.",
            ) from error
        self.records += records
