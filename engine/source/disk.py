"""Reads and replaces the user's files."""

import codecs
import fcntl
import hashlib
import os
import shutil
import stat
import tempfile
from contextlib import suppress
from pathlib import Path

from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.source.text import Source

SIZE_LIMIT = 16 << 20
_earlier: dict[str, frozenset[str]] = {}


def require_within_limit(path: Path, size: int) -> None:
    if size > SIZE_LIMIT:
        raise ProofgroveError(
            f"{path} is over the limit of {SIZE_LIMIT >> 20} MB.", "Split it into modules."
        )


def read_source(path: Path) -> Source:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise ProofgroveError(f"{path} is not a file.", "Name a Lean file.")
        require_within_limit(path, status.st_size)
        content = path.read_bytes()
        text = content.decode()
    except OSError as error:
        raise ProofgroveError(
            f"Cannot read {path}: {error.strerror}.", "Check the path and its permissions."
        ) from error
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise ProofgroveError(
            f"{path} is not UTF-8 (line {line}).", "Save it as UTF-8, which Lean requires."
        ) from error
    if content.startswith(codecs.BOM_UTF8):
        raise ProofgroveError(
            f"{path} starts with a byte-order mark, which Lean does not accept.",
            "Save it as UTF-8 without the mark.",
        )
    if "\r" in text and "\n" not in text:
        raise ProofgroveError(
            f"{path} ends its lines with carriage returns alone, which Lean does not accept.",
            "Save it with LF or CRLF line endings.",
        )
    return Source(text)


def require_writable(path: Path) -> None:
    """A rename could replace a read-only file, and root may write anything: both would surprise."""
    target = path.resolve()
    if not (target.stat().st_mode & 0o222 and os.access(target, os.W_OK)):
        raise ProofgroveError(f"{path} is read-only.", "Make it writable, or leave out --write.")
    if not os.access(target.parent, os.W_OK):
        raise ProofgroveError(
            f"The folder of {path} is read-only, so the file cannot be replaced safely.",
            "Make the folder writable, or leave out --write.",
        )


def content_digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def earlier_versions(version: str) -> frozenset[str]:
    """The digests of the texts from which this process wrote the one whose digest is `version`."""
    return _earlier.get(version, frozenset())


def _record_write(before: Source, after: Source) -> None:
    old, new = (content_digest(source.text.encode()) for source in (before, after))
    # An undo takes a proof away again, so it leads back and not on.
    if new not in earlier_versions(old):
        _earlier[new] = earlier_versions(old) | {old}


def replace_source(path: Path, expected: Source, new: Source) -> bool:
    """Atomically puts `new` in the file if it still holds `expected`, and says whether it did."""
    target = path.resolve()
    try:
        require_writable(path)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".proofgrove-") as scratch:
            draft = Path(scratch, "draft")
            with draft.open("wb") as file:
                file.write(new.text.encode())
                file.flush()
                os.fsync(file.fileno())
            shutil.copystat(target, draft)
            os.utime(draft)
            with suppress(PermissionError):
                os.chown(draft, target.stat().st_uid, target.stat().st_gid)
            if is_replaced := _swap(target, expected, draft):
                _record_write(expected, new)
            return is_replaced
    except OSError as error:
        raise ProofgroveError(
            f"Cannot write {path}: {error.strerror}. The file is as it was.",
            "Check its permissions and the free disk space.",
        ) from error


def _swap(target: Path, expected: Source, draft: Path) -> bool:
    # The lock on the folder keeps two runs of Proofgrove from both passing the comparison.
    folder = os.open(target.parent, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        if target.read_bytes() != expected.text.encode():
            return False
        draft.replace(target)
        return True
    finally:
        os.close(folder)
