"""Judges Warploom's times against the peers'. A ratio above 1 means that Warploom is faster."""

import statistics
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from .table import MILLISECONDS, RATIO, Table

Times = Mapping[str, float]
"""Seconds by platform. A platform that failed is absent."""


def ratio_column(name: str) -> str:
    return f"{name} ratio"


@dataclass(frozen=True)
class Contest:
    ours: Sequence[str]
    peers: Sequence[str]

    def ratios(self, times: Times) -> dict[str, float]:
        """The fastest peer's time over each of ours."""
        fastest = min((times[peer] for peer in self.peers if peer in times), default=None)
        return {} if fastest is None else {name: fastest / times[name] for name in self.ours if name in times}

    def geomeans(self, cases: Iterable[Times]) -> dict[str, float]:
        return {name: statistics.geometric_mean(ratios) for name, ratios in self._complete(cases).items()}

    def lowest(self, cases: Iterable[Times]) -> dict[str, float]:
        return {name: min(ratios) for name, ratios in self._complete(cases).items()}

    def table(self, title: str, corner: str, rows: Mapping[str, Times]) -> Table:
        columns = dict.fromkeys([*self.ours, *self.peers], MILLISECONDS)
        if self.peers:
            columns |= {ratio_column(name): RATIO for name in self.ours}
        table = Table(title, corner, columns)
        for label, times in rows.items():
            table.rows[label] = {**times, **{ratio_column(name): ratio for name, ratio in self.ratios(times).items()}}
        return table

    def _complete(self, cases: Iterable[Times]) -> dict[str, list[float]]:
        """Leave out a platform that lacks any ratio: failing a case must not improve a score."""
        rows = [self.ratios(times) for times in cases]
        return {name: [row[name] for row in rows] for name in self.ours if rows and all(name in row for row in rows)}
