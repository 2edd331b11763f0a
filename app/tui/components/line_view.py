"""A scrolling list that draws only the lines in sight."""

from rich.text import Text
from textual.scroll_view import ScrollView
from textual.strip import Strip

from proofgrove.engine.runtime.display import printable


class LineView(ScrollView, can_focus=True):
    def line_at(self, index: int) -> Text:
        raise NotImplementedError

    def styled(self, text: str, component: str) -> Text:
        """`component` names a class of the stylesheet, whose colours come from the theme."""
        return Text(printable(text), self.get_component_rich_style(component, partial=True), end="")

    def render_line(self, y: int) -> Strip:
        left, top = self.scroll_offset
        width, style = self.scrollable_content_region.width, self.rich_style
        if top + y >= self.virtual_size.height:
            return Strip.blank(width, style)
        text = self.line_at(top + y)
        console = self.app.console
        strip = Strip(text.render(console)).apply_style(style + console.get_style(text.style))
        return strip.crop_extend(left, left + width, style + console.get_style(text.style))
