"""Draws each case's ratios as bars that start at 1 on a logarithmic axis."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from html import escape

from .table import RATIO

Ratios = Mapping[str, float]

WIDTH = 760
MARGIN = 20
PLOT_LEFT, PLOT_RIGHT, PLOT_TOP = 175, WIDTH - 55, 92
BAR, ROW_GAP = 11, 8
LEGEND_ENTRY = 160

# The chart brings its own background, so it stays readable where the page's theme is not the system's.
STYLE = """
text { font: 12px system-ui, sans-serif; fill: #1f2328 }
.title { font-size: 15px; font-weight: 600 } .value { font-size: 10px }
.page { fill: #fff } .grid { stroke: #d8dee4 } .parity { stroke: #59636e }
.series0 { fill: #0969da } .series1 { fill: #e8871e }
@media (prefers-color-scheme: dark) {
text { fill: #e6edf3 }
.page { fill: #0d1117 } .grid { stroke: #30363d } .parity { stroke: #9198a1 }
.series0 { fill: #4493f8 } .series1 { fill: #f0a24a }
}
"""


@dataclass(frozen=True)
class Axis:
    powers: range
    """The powers of two that get a grid line."""

    @classmethod
    def spanning(cls, ratios: Sequence[float]) -> "Axis":
        lowest, highest = min([0.5, *ratios]), max([2, *ratios])
        return cls(range(math.floor(math.log2(lowest)), math.ceil(math.log2(highest)) + 1))

    def x(self, ratio: float) -> float:
        return PLOT_LEFT + (math.log2(ratio) - self.powers[0]) / (len(self.powers) - 1) * (PLOT_RIGHT - PLOT_LEFT)


def draw(title: str, series: Sequence[str], cases: Mapping[str, Ratios], geomeans: Ratios) -> str:
    """The geomean comes first, then the cases from best to worst."""
    ranked = sorted(cases.items(), key=lambda case: -min(case[1].values(), default=0))
    rows = [("geomean", geomeans), ("", {}), *ranked]
    axis = Axis.spanning([ratio for _, ratios in rows for ratio in ratios.values()])
    pitch = BAR * len(series) + ROW_GAP
    bottom = PLOT_TOP + pitch * len(rows)
    height = bottom + 2 * MARGIN
    elements = [
        f"<title>{escape(title)}</title><style>{STYLE}</style>",
        f'<rect class="page" width="{WIDTH}" height="{height}" rx="6"/>',
        _text(MARGIN, 26, title, "start", "title"),
        *_legend(series),
        *_grid(axis, bottom),
    ]
    for index, (label, ratios) in enumerate(rows):
        if label:
            elements += _row(axis, PLOT_TOP + index * pitch + ROW_GAP / 2, label, series, ratios)
    size = f'width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" role="img" {size}>', *elements, "</svg>\n"])


def _legend(series: Sequence[str]) -> Iterator[str]:
    for index, name in enumerate(series):
        left = MARGIN + index * LEGEND_ENTRY
        yield _bar(index, left, left + BAR, 47)
        yield _text(left + BAR + 6, 52, f"Warploom as {name}", "start")


def _grid(axis: Axis, bottom: float) -> Iterator[str]:
    for power in axis.powers:
        x, style = axis.x(2.0**power), "grid" if power else "parity"
        yield f'<line class="{style}" x1="{x:.1f}" x2="{x:.1f}" y1="{PLOT_TOP}" y2="{bottom}"/>'
        for y in (PLOT_TOP - 12, bottom + 12):
            yield _text(x, y, f"{2**power}x" if power >= 0 else f"1/{2**-power}", "middle")


def _row(axis: Axis, top: float, label: str, series: Sequence[str], ratios: Ratios) -> Iterator[str]:
    yield _text(MARGIN, top + BAR * len(series) / 2, label, "start")
    parity = axis.x(1)
    for index, name in enumerate(series):
        y = top + index * BAR
        if name not in ratios:
            yield _text(parity + 4, y + BAR / 2, "failed", "start", "value")
            continue
        end = axis.x(ratios[name])
        yield _bar(index, min(parity, end), max(parity, end), y)
        x, anchor = (end + 4, "start") if end >= parity else (end - 4, "end")
        yield _text(x, y + BAR / 2, RATIO.show(ratios[name]), anchor, "value")


def _bar(series: int, left: float, right: float, top: float) -> str:
    return f'<rect class="series{series}" x="{left:.1f}" y="{top:g}" width="{right - left:.1f}" height="{BAR - 1}"/>'


def _text(x: float, middle: float, words: str, anchor: str, style: str = "label") -> str:
    return f'<text class="{style}" x="{x:.1f}" y="{middle:g}" dy="0.33em" text-anchor="{anchor}">{escape(words)}</text>'
