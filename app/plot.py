"""Draws a benchmark's results."""

from collections.abc import Sequence
from xml.sax.saxutils import escape

from proofgrove.engine.bench.report import Summary

_COLOURS = ("#777777", "#e69f00", "#009e73", "#cc79a7", "#0072b2")


def plot(summaries: Sequence[Summary], seconds: float) -> str:
    """The share that is proved against time, as SVG."""
    left, top, width, height = 50, 20, 480, 280

    def point(time: float, share: float) -> str:
        return f"{left + width * min(time / seconds, 1):.1f},{top + height * (1 - share):.1f}"

    def label(at: str, text: str, style: str) -> str:
        x, y = at.split(",")
        return f'<text x="{x}" y="{y}" {style}>{escape(text)}</text>'

    parts = ['<rect width="100%" height="100%" fill="white"/>']
    for quarter in range(5):
        share = quarter / 4
        parts += [
            f'<polyline points="{point(0, share)} {point(seconds, share)}" stroke="#ddd"/>',
            label(point(0, share), f"{share:.0%}", 'dx="-6" dy="4" text-anchor="end"'),
            label(
                point(seconds * share, 0), f"{seconds * share:g} s", 'dy="18" text-anchor="middle"'
            ),
        ]
    for row, (summary, colour) in enumerate(zip(summaries, _COLOURS, strict=False)):
        total = summary.stated or 1
        steps = [point(t, (n + up) / total) for n, t in enumerate(summary.times) for up in (0, 1)]
        line = " ".join([point(0, 0), *steps, point(seconds, summary.proved / total)])
        parts += [
            f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>',
            label(point(seconds, 1 - row / 14), summary.method, f'dx="10" dy="4" fill="{colour}"'),
        ]
    opening = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 610 330" font-family="sans-serif" font-size="12">'  # noqa: E501
    return "\n".join([opening, "<title>Proved against time</title>", *parts, "</svg>\n"])
