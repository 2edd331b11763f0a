"""Found proofs, kept so that no hole is searched twice. The gate judges each again before use."""

import contextlib
import hashlib
from pathlib import Path

from proofgrove.engine.lean.hole import Hole
from proofgrove.engine.runtime.folders import state_folder


def _file(hole: Hole) -> Path:
    digest = hashlib.sha256("\n".join([hole.declaration, *hole.goals]).encode())
    return state_folder() / "proofs" / f"{digest.hexdigest()[:32]}.lean"


def recall(hole: Hole) -> str | None:
    with contextlib.suppress(OSError):
        return _file(hole).read_text("utf-8", errors="replace")
    return None


def remember(hole: Hole, script: str) -> None:
    """A proof that cannot be kept is only searched for again."""
    with contextlib.suppress(OSError):
        _file(hole).parent.mkdir(parents=True, exist_ok=True)
        _file(hole).write_text(script, "utf-8")
