"""The panel with the search's result, and the details of the row under the cursor."""

from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from proofgrove.app.tui.components.row_details import row_details
from proofgrove.app.tui.components.summary import summary
from proofgrove.app.tui.view_model import ViewModel


class Inspector(VerticalScroll):
    BORDER_TITLE = "Inspector"

    def __init__(self, model: ViewModel) -> None:
        self._model = model
        self._shown = Content()
        self._page = Static()
        super().__init__(self._page)

    def redraw(self) -> None:
        cursor = self._model.cursor
        is_reading_tree = cursor.row and not cursor.is_following
        above = () if is_reading_tree else summary(self._model)
        details = row_details(cursor.view, cursor.row) if cursor.row else ()
        content = Content("\n").join([*above, *details])
        content = content[1:] if content.plain.startswith("\n") else content
        if not content.is_same(self._shown):
            self._shown = content
            self._page.update(content)
