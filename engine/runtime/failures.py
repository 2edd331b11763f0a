"""Puts any exception into words for the user, so that the rest of the work can go on."""

import contextlib
import traceback
from collections.abc import Iterator
from pathlib import Path

from proofgrove.engine import events
from proofgrove.engine.errors import ProofgroveError


def explained(error: Exception) -> ProofgroveError:
    """The result is of no subclass and holds no frames, so it can be kept or sent."""
    if isinstance(error, ProofgroveError):
        return ProofgroveError(error.cause, error.cure)
    if isinstance(error, OSError) and error.strerror:
        cause = f"Cannot use {error.filename or 'a file'}: {error.strerror}."
        return ProofgroveError(cause, "Check permissions and free space.")
    frames = traceback.extract_tb(error.__traceback__)
    where = f" at {Path(frames[-1].filename).name}:{frames[-1].lineno}" if frames else ""
    return ProofgroveError(
        f"Proofgrove met an unexpected {type(error).__name__}{where}: {str(error)[:300]}",
        "Report this, with the file if you can.",
    )


@contextlib.contextmanager
def surviving(work: str, emit: events.Listener) -> Iterator[None]:
    """For work that a search can do without. A broken set-up still ends the search."""
    try:
        yield
    except ProofgroveError:
        raise
    except Exception as error:
        emit(events.Notice(f"{work} failed, and the rest goes on. {explained(error).cause}"))
