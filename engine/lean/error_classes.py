"""Sorts Lean's errors into the few classes that searches and people react to."""

import re

from proofgrove.engine.lean.results import Fault

_UNKNOWN_NAME = re.compile(r"[Uu]nknown (?:identifier|constant) [`']([^`\s]+)[`']")
_CLASSES = {
    "unknown name": _UNKNOWN_NAME.pattern + "|Invalid field",
    "timeout": r"maximum number of heartbeats|\(deterministic\) timeout",
    "no goals": "No goals",
    "unsolved goals": "unsolved goals",
    "no progress": "made no progress",
    "type mismatch": r"[Tt]ype mismatch|could not unify|failed to synthesize|Function expected",
}


def error_class(fault: Fault) -> str:
    if fault.kind != "lean":
        return {"goals": "unsolved goals", "shape": "syntax"}.get(fault.kind, fault.kind)
    headline = fault.message.partition("\n")[0]
    found = (name for name, pattern in _CLASSES.items() if re.search(pattern, headline))
    return next(found, "tactic failed")


def unknown_name(fault: Fault) -> str | None:
    match = _UNKNOWN_NAME.search(fault.message)
    return match[1] if match else None
