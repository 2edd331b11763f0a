"""Live plots of a search."""

import itertools
from collections.abc import Iterator, Sequence

from textual.content import Content
from textual.widget import Widget

from proofgrove.app.tui.components.styled import text
from proofgrove.app.tui.rows import SearchView
from proofgrove.app.tui.view_model import ViewModel
from proofgrove.engine.recording.history import ERROR_PREFIX

_BARS = " ▁▂▃▄▅▆▇█"
_LABEL_WIDTH = 14
_VALUE_WIDTH = 9


def _sparkline(values: Sequence[float], top: float) -> str:
    return "".join(_BARS[-int(-8 * min(value / top, 1) // 1)] if top else " " for value in values)


def _line(label: str, plot: str, value: str, style: str, width: int) -> Content:
    name = text(f"{label:<{_LABEL_WIDTH}.{_LABEL_WIDTH - 1}}", "$text-muted")
    return name + text(f"{plot:<{width}}", style) + text(f"{value:>{_VALUE_WIDTH}}")


def _plots(view: SearchView, width: int) -> Iterator[Content]:
    history, moment = view.history, view.moment
    now = history.time_at(moment)
    span = max(now / width, 0.05)
    edges = [
        0,
        *(
            min(history.moment_at(span * (n + 1)), moment)
            for n in range(min(width, int(now / span) + 1))
        ),
    ]

    def per_span(name: str) -> list[float]:
        totals = [history.total(name, edge) for edge in edges]
        return [after - before for before, after in itertools.pairwise(totals)]

    if settings := history.settings.last(moment):
        phase = history.phases.last(moment) if settings.search == "veritas" else None
        yield text(f"{'search':<{_LABEL_WIDTH}}", "$text-muted") + text(
            settings.search + (f" · {phase.name}" if phase else "")
        )
        used = round(width * min(now / settings.limit, 1))
        bar = "━" * used + "┈" * (width - used)
        yield _line("budget", bar, f"{now:.0f}/{settings.limit:.0f} s", "$text-primary", width)
    rates = [
        r / n if n else 0 for r, n in zip(per_span("rewards"), per_span("expansions"), strict=True)
    ]
    share = history.total("rewards", moment) / (history.total("expansions", moment) or 1)
    yield _line("reward rate", _sparkline(rates, 1), f"{share:.0%}", "$text-accent", width)
    states = {name: per_span(name) for name in ("new", "repeated")}
    for (name, values), style in zip(
        states.items(), ("$text-success", "$text-warning"), strict=True
    ):
        plot = _sparkline(values, max(map(max, states.values())))
        yield _line(name, plot, f"{history.total(name, moment):,.0f}", style, width)
    for name in ("checks", "tokens"):
        values, rate = per_span(name), history.total(name, moment) / (now or 1)
        yield _line(
            f"{name}/s", _sparkline(values, max(values)), f"{rate:,.0f}", "$text-primary", width
        )
    names = [name for name in history.totals if name.startswith(ERROR_PREFIX)]
    errors = {name: history.total(name, moment) for name in names}
    for name in sorted(filter(errors.get, errors), key=errors.__getitem__, reverse=True):
        bar = "■" * -int(-width * errors[name] // max(errors.values()))
        yield _line(
            name.removeprefix(ERROR_PREFIX), bar, f"{errors[name]:,.0f}", "$text-error", width
        )


class Statistics(Widget):
    BORDER_TITLE = "Statistics"

    def __init__(self, model: ViewModel) -> None:
        super().__init__()
        self._model = model

    def redraw(self) -> None:
        self.refresh()

    def render(self) -> Content:
        if not self._model.view.history.start:
            return text("Plots appear here once a search runs.", "$text-muted")
        return Content("\n").join(
            _plots(self._model.view, max(self.size.width - _LABEL_WIDTH - _VALUE_WIDTH, 4))
        )
