"""The rows of the tree that are unfolded, and the one under the cursor."""

from proofgrove.app.tui.rows import Folds, Row, SearchView
from proofgrove.engine.recording.history import History


class TreeCursor:
    def __init__(self) -> None:
        self.view = SearchView(History())
        """What `rows` were made from."""
        self.rows: list[Row] = []
        self.index = 0
        self.folds = Folds()
        self.is_following = True
        """The cursor goes wherever the search is at work, until the user moves it."""
        self.only_proof = False

    @property
    def row(self) -> Row | None:
        return self.rows[self.index] if self.rows else None

    def update(self, view: SearchView, target: Row | None = None) -> None:
        if view.history is not self.view.history:
            self.folds, self.is_following, self.only_proof = Folds(), True, False
        self.view = view
        active = view.history.active_nodes.last(view.moment)
        target = target or (Row(active) if self.is_following and active else self.row)
        self.rows = view.rows(self.folds, only_proof=self.only_proof and bool(view.proof_path))
        self.index = self._index_of(target)

    def _index_of(self, target: Row | None) -> int:
        """The row, or the nearest above it that is shown."""
        while target:
            try:
                return self.rows.index(target)
            except ValueError:
                above = target.node if target.error_class else target.node.parent
                target = Row(above) if above else None
        return 0

    def go_to(self, row: Row) -> None:
        self.is_following = False
        self.update(self.view, row)

    def move(self, rows: int) -> None:
        self.is_following = False
        self.index = max(min(self.index + rows, len(self.rows) - 1), 0)

    def toggle_failures(self, row: Row) -> None:
        self.folds.opened ^= {row}
        self.go_to(row)

    def unfold(self, row: Row) -> None:
        if row.node in self.folds.closed and not row.error_class:
            self.folds.closed.remove(row.node)
        else:
            self.folds.opened.add(row)
        self.go_to(row)

    def fold(self, row: Row) -> None:
        """From a row with nothing to fold, it goes up."""
        if row in self.folds.opened:
            self.folds.opened.remove(row)
        elif row.error_class:
            row = Row(row.node, row.error_class if row.attempt is not None else "")
        elif row.node.children and row.node not in self.folds.closed:
            self.folds.closed.add(row.node)
        else:
            row = Row(row.node.parent or row.node)
        self.go_to(row)

    def go_to_cause(self, row: Row) -> None:
        if cause := self.view.cause_of_retry(row):
            node = self.view.history.nodes[cause.node]
            self.folds.opened |= {Row(node), Row(node, cause.error_class)}
            self.go_to(Row(node, cause.error_class, cause.attempt))
