"""Searches and their outcomes, as actions, diagnostics and hover text."""

import re
from collections.abc import Iterable, Iterator, Sequence

from lsprotocol import types

from proofgrove.engine.lean.hole import Hole
from proofgrove.engine.proof.gate import Fill
from proofgrove.engine.proof.outcome import CONJECTURES_TITLE
from proofgrove.engine.recording.history import NOW, History
from proofgrove.engine.runtime.display import counted
from proofgrove.engine.session.session import TrackedHole
from proofgrove.engine.source.names import target_of
from proofgrove.lsp.buffer import Buffer, Spot

PROVE = "proofgrove.prove"
PROVE_ALL = "proofgrove.proveAll"
ACCEPT = "proofgrove.acceptConditional"
SKELETON = "proofgrove.insertSkeleton"
WATCH = "proofgrove.watch"
CANCEL = "proofgrove.cancel"
COMMANDS = (PROVE, PROVE_ALL, ACCEPT, SKELETON, WATCH, CANCEL)

_BEST_ATTEMPTS = 3
_NOTES_SHOWN = 3
_SEVERITIES = {
    "proved": types.DiagnosticSeverity.Information,
    "conditional": types.DiagnosticSeverity.Warning,
    "refuted": types.DiagnosticSeverity.Warning,
    "open": types.DiagnosticSeverity.Hint,
}


def _briefly(script: str) -> str:
    line = "; ".join(part.strip() for part in script.split("\n"))
    return line if len(line) <= 50 else f"{line[:49]}…"


def _caveats(fill: Fill) -> str:
    resting = f" that rests on unproved {', '.join(fill.depends_on)}" if fill.depends_on else ""
    return f"{resting} (an error remains)" if fill.errors else resting


def _abridged(notes: Sequence[str]) -> list[str]:
    hidden = len(notes) - _NOTES_SHOWN
    return [*notes[:_NOTES_SHOWN], *[f"And {hidden} more."] * (hidden > 0)]


def with_errors(text: str, errors: Iterable[str]) -> str:
    notes = [f"An error remains: {error}" for error in dict.fromkeys(errors)]
    return "\n".join([text, *_abridged(notes)])


def commands(buffer: Buffer, spot: Spot) -> Iterator[types.Command]:
    """The first is always the one that proves this sorry."""
    start = buffer.positions.position(spot.start)
    place = [buffer.uri, start.line, start.character]
    tracked = spot.tracked
    outcome = tracked.outcome if tracked else None
    fill = outcome.fill if outcome else None
    title = "Prove this sorry"
    if fill and not fill.depends_on:
        title = f"Use the proof{_caveats(fill)}: {_briefly(fill.script)}"
    yield types.Command(title=title, command=PROVE, arguments=place)
    if fill and fill.depends_on:
        yield types.Command(title=f"Use the proof{_caveats(fill)}", command=ACCEPT, arguments=place)
    if tracked and tracked.is_busy:
        yield types.Command(title="Stop the search", command=CANCEL, arguments=place)
    for name, search in (("RMaxTS", "rmaxts"), ("VERITAS", "veritas")):
        yield types.Command(title=f"Prove with {name}", command=PROVE, arguments=[*place, search])
    yield types.Command(
        title="Prove all sorries in the file", command=PROVE_ALL, arguments=place[:1]
    )
    if outcome and outcome.skeleton:
        title = f"Insert the partial skeleton{_caveats(outcome.skeleton)}"
        command = ACCEPT if outcome.skeleton.depends_on else SKELETON
        yield types.Command(title=title, command=command, arguments=place)
    yield types.Command(title="Watch the search in the terminal", command=WATCH, arguments=place)


def verdict(tracked: TrackedHole) -> str:
    outcome = tracked.outcome
    if outcome is None:
        if tracked.is_busy:
            return f"Searching: {progress(tracked.history)}" if tracked.is_searching else "Queued."
        return "Stopped." if tracked.history.start else "Not searched yet."
    if fill := outcome.fill:
        unproved = ", ".join(fill.depends_on)
        how = f", conditional on unproved {unproved}." if unproved else f": {_briefly(fill.script)}"
        return with_errors(f"A proof is ready{how}", fill.errors)
    return f"{outcome.reason[:1].upper()}{outcome.reason[1:].rstrip('.')}."


def summary(fills: Sequence[Fill], left: Sequence[Hole], unread: Sequence[str]) -> str:
    """Of proving all sorries. The total counts those that could not be searched too."""
    skipped = [f"Line {h.start.line} is skipped: {h.skip_reason}." for h in left if h.skip_reason]
    total = counted(len(fills) + len(left) + len(unread), "sorry")
    text = "\n".join([f"Filled {len(fills)} of {total}.", *_abridged([*skipped, *unread])])
    return with_errors(text, (error for fill in fills for error in fill.errors))


def progress(history: History) -> str:
    nodes, checks = (int(history.total(name, NOW)) for name in ("new", "checks"))
    return f"{history.time_at(NOW):.0f} s, {counted(nodes, 'node')}, {counted(checks, 'check')}"


def diagnostic(buffer: Buffer, spot: Spot) -> types.Diagnostic | None:
    outcome = spot.tracked.outcome if spot.tracked else None
    if not (spot.tracked and outcome and outcome.status in _SEVERITIES):
        return None
    severity = types.DiagnosticSeverity.Warning if outcome.errors else _SEVERITIES[outcome.status]
    return types.Diagnostic(
        range=buffer.range_of(spot),
        message=verdict(spot.tracked),
        severity=severity,
        code=outcome.status,
        source="Proofgrove",
    )


def _fenced(code: str, language: str = "lean") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}{language}\n{code}\n{fence}"


def _best_attempts(history: History) -> Iterator[str]:
    """The first steps under which the most has grown."""
    firsts = [child for root in history.roots for child in root.children if child.added.goals]
    for node in sorted(firsts, key=lambda node: -len(node.children))[:_BEST_ATTEMPTS]:
        left = " ".join(target_of(node.added.goals[0]).split())[:120]
        yield f"{node.added.step}\n-- leaves {left}"


def hover_text(tracked: TrackedHole | None) -> str:
    """All that comes from Lean, the user or a model stands in code blocks, so it stays text."""
    parts = [
        "**Proofgrove**",
        _fenced(verdict(tracked) if tracked else "Not searched yet.", "text"),
    ]
    outcome = tracked.outcome if tracked else None
    if outcome and outcome.proof:
        parts.append(_fenced(outcome.proof))
    elif outcome and outcome.skeleton:
        parts += ["The best partial proof:", _fenced(outcome.skeleton.script)]
        if unproved := outcome.skeleton.depends_on:
            parts += ["It rests on unproved:", _fenced("\n".join(unproved), "text")]
    elif tracked and (attempts := "\n".join(_best_attempts(tracked.history))):
        parts += ["The best attempts:", _fenced(attempts)]
    if outcome and outcome.conjectures:
        parts += [CONJECTURES_TITLE, _fenced("\n".join(outcome.conjectures))]
    return "\n\n".join(parts)
