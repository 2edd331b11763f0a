"""A search as one HTML page, with no script and nothing to fetch."""

from collections.abc import Iterator
from html import escape
from pathlib import Path
from string import Template

from proofgrove.app.rendering import rests_on
from proofgrove.app.tui.rows import MARKS, Folds, SearchView, goal_summary, step_summary
from proofgrove.engine.errors import ProofgroveError
from proofgrove.engine.recording.history import History, NodeRecord

_FAILURES_SHOWN = 20


def _node(view: SearchView, node: NodeRecord) -> Iterator[str]:
    mark, added = view.mark_of(node), node.added
    symbol, meaning = MARKS[mark]
    yield (
        f'<details class="{mark}"{" open" * (mark == "proof-path" or not node.parent)}><summary>'
        f'<b title="{escape(meaning)}">{symbol} {escape(step_summary(added.step))}</b> '
        f"<span>{escape(goal_summary(added.goals))}</span></summary>"
    )
    if added.goals:
        yield f"<pre>{escape(chr(10).join(added.goals))}</pre>"
    for name, attempts in view.failures(node).items():
        yield f'<details class="failure"><summary>✗ {escape(name)} ×{len(attempts)}</summary>'
        for attempt in attempts[:_FAILURES_SHOWN]:
            yield f"<pre><b>{escape(attempt.candidate)}</b>\n{escape(attempt.error[:500])}</pre>"
        yield "</details>"


def _tree(view: SearchView) -> Iterator[str]:
    depth = -1
    for row in view.rows(Folds()):
        yield "</details>" * (depth - row.depth + 1)
        depth = row.depth
        yield from _node(view, row.node)
    yield "</details>" * (depth + 1)


def export_page(history: History, path: Path) -> None:
    """It never replaces a file. The page names the Lean file, but not where it lies."""
    view, start = SearchView(history), history.start
    if start is None:
        raise ProofgroveError("The trace holds no search.", "Choose another.")
    ending = view.ending
    texts = {
        "title": f"{start.declaration} · {Path(start.file).name}:{start.line}",
        "excerpt": start.excerpt,
        "status": f"{ending.status} {ending.reason}" if ending else "unfinished",
        "depends": f"{rests_on(ending.depends_on)}." if ending and ending.depends_on else "",
        "proof": ending.proof if ending else "",
        "legend": " · ".join(f"{mark} {meaning}" for mark, meaning in MARKS.values()),
    }
    page = Template(Path(__file__).with_name("export.html").read_text("utf-8"))
    html = page.substitute(
        {n: escape(text) for n, text in texts.items()}, tree="".join(_tree(view))
    )
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(html)
    except OSError as error:
        raise ProofgroveError(
            f"Cannot write {path}: {error.strerror}.", "Choose another name."
        ) from error
