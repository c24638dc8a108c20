"""The form in which every figure is reported: a table that prints as Markdown and as JSON."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field


def three_digits(value: float) -> str:
    decimals = max(0, 2 - math.floor(math.log10(abs(value)))) if value else 0
    return f"{value:.{decimals}f}"


@dataclass(frozen=True)
class Unit:
    name: str
    """The unit of the values themselves, which is what JSON holds."""
    show: Callable[[float], str]


MILLISECONDS = Unit("seconds", lambda seconds: f"{three_digits(seconds * 1e3)} ms")
MEGABYTES = Unit("bytes", lambda count: f"{count / 1e6:.0f} MB")
PERCENT = Unit("fraction", lambda fraction: f"{fraction:.2%}")
RATIO = Unit("ratio", lambda ratio: f"{ratio:.2f}x")


@dataclass
class Table:
    title: str
    corner: str
    columns: dict[str, Unit]
    rows: dict[str, Mapping[str, float]] = field(default_factory=dict)
    """Each row's values by column. One that failed, or does not apply, is absent."""
    note: str = ""

    def markdown(self) -> str:
        header = [self.corner, *self.columns]
        body = [[label, *self._cells(values)] for label, values in self.rows.items()]
        widths = [max(3, *map(len, column)) for column in zip(header, *body, strict=True)]
        rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
        grid = "\n".join(_line(cells, widths) for cells in (header, rule, *body))
        return "\n\n".join(part for part in (f"## {self.title}", grid, self.note) if part)

    def json(self) -> dict[str, object]:
        return {
            "units": {column: unit.name for column, unit in self.columns.items()},
            "rows": {label: {column: row.get(column) for column in self.columns} for label, row in self.rows.items()},
            "note": self.note,
        }

    def _cells(self, values: Mapping[str, float]) -> Iterable[str]:
        return (unit.show(values[column]) if column in values else "-" for column, unit in self.columns.items())


def _line(cells: list[str], widths: list[int]) -> str:
    numbers = (cell.rjust(width) for cell, width in zip(cells[1:], widths[1:], strict=True))
    return f"| {' | '.join([cells[0].ljust(widths[0]), *numbers])} |"
