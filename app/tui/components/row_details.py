"""All that is known of the row under the cursor."""

from collections.abc import Iterator

from textual.content import Content

from proofgrove.app.tui.components.styled import LONGEST_TEXT, heading, text
from proofgrove.app.tui.rows import MARKS, Row, SearchView
from proofgrove.engine import events
from proofgrove.engine.recording.history import NodeRecord


def _state(node: NodeRecord) -> Iterator[Content]:
    """Lines that the step brought are marked `+`, and hypotheses that it took away `−`."""
    goals = node.added.goals
    before = "\n".join(node.parent.added.goals if node.parent else goals).split("\n")
    lines = "\n\n".join(goals)[: 2 * LONGEST_TEXT].split("\n") if goals else ["No goals are left."]
    for line in lines:
        is_new = bool(goals and line) and line not in before
        yield text(f"+ {line}", "$text-success") if is_new else text(f"  {line}")
    if goals and node.parent and len(goals) >= len(node.parent.added.goals):
        for line in node.parent.added.goals[0][:LONGEST_TEXT].split("\n"):
            if line not in lines and not line.startswith("case "):
                yield text(f"− {line}", "$text-muted")


def _values(details: events.Details) -> Iterator[Content]:
    for name, value in details.items():
        if value != "":
            shown = f"{value:.3g}" if isinstance(value, float) else str(value)
            yield text(f"{name}: ", "$text-muted") + text(shown)


def _verdict(attempt: events.Checked) -> Iterator[Content]:
    candidate, kept = attempt.candidate, attempt.kept
    yield heading(f"Attempt by {attempt.source}, {attempt.seconds * 1000:.0f} ms")
    if not attempt.error_class:
        yield text(candidate)
        return
    at = max(attempt.error_offset, kept)
    valid = text(candidate[:kept], "$text-success") + text(" ✂" if kept else "", "bold")
    yield (
        valid
        + text(candidate[kept:at])
        + text("⚑", "bold $text-error")
        + text(candidate[at:], "$text-error")
    )
    yield heading(f"Lean's error at ⚑ ({attempt.error_class})")
    yield text(attempt.error)


def _generation(proposed: events.Proposed) -> Iterator[Content]:
    yield heading(f"Reply of {proposed.source}, {proposed.tokens:,} tokens")
    yield text(proposed.reply)
    yield heading("Prompt")
    yield text(proposed.prompt, "$text-muted")


def _attempt(view: SearchView, attempt: events.Checked) -> Iterator[Content]:
    yield from _verdict(attempt)
    if attempt.retry_of is not None and (cause := view.history.attempts.get(attempt.retry_of)):
        yield heading("A retry after this error (r goes there)")
        yield text(cause.error, "$text-muted")
    if proposed := view.history.nodes[attempt.node].generation_of(attempt):
        yield from _generation(proposed)


def _node(view: SearchView, node: NodeRecord) -> Iterator[Content]:
    mark, meaning = MARKS[view.mark_of(node)]
    yield text(node.added.step or "The hole's goal", "bold") + text(
        f"  {mark} {meaning}", "$text-muted"
    )
    yield from _state(node)
    if closing := view.closing(node):
        yield text(f"⊘ {closing.reason}", "$text-muted")
    if merges := node.merges.until(view.moment):
        yield heading("Also reached by")
        yield from (text(merge.step) for merge in merges[:5])
    if selection := node.selections.last(view.moment):
        yield heading(f"Why it was chosen (×{node.selections.count(view.moment)})")
        update = node.updates.last(view.moment)
        yield from _values(selection.why | (update.values if update else {}))
    if failures := view.failures(node):
        yield heading("Failed here (Enter lists them)")
        yield text(", ".join(f"{len(found)} {name}" for name, found in failures.items()))
    if node.made_by:
        yield from _attempt(view, node.made_by)
    elif proposed := node.generations.last(view.moment):
        yield from _generation(proposed)


def row_details(view: SearchView, row: Row) -> Iterator[Content]:
    if row.attempt is not None:
        yield from _attempt(view, view.history.attempts[row.attempt])
    elif row.error_class:
        yield text(row.error_class, "bold")
        yield from (
            text(a.candidate) for a in view.failures(row.node).get(row.error_class, [])[:50]
        )
    else:
        yield from _node(view, row.node)
