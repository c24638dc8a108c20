"""How fast the cases' kernels run beside the peers."""

import statistics
from dataclasses import dataclass, replace

from ..cases import SUITES
from ..ratios import Times
from ..session import Session
from ..table import RATIO, Table


@dataclass(frozen=True)
class KernelTimes:
    best: dict[str, Times]
    noise: list[float]
    """The median over the minimum, for each case on each platform."""


def measure(session: Session) -> KernelTimes:
    result = KernelTimes({}, [])
    for case in session.cases:
        times = session.race(case)
        result.best[case.name] = {name: min(runs) for name, runs in times.items()}
        result.noise.extend(statistics.median(runs) / min(runs) for runs in times.values())
    return result


def by_case(session: Session, times: KernelTimes) -> Table:
    table = session.contest.table("Kernels", "case", times.best)
    if times.noise:
        table.note = f"Noise (median over minimum): {statistics.geometric_mean(times.noise):.2f}."
    return table


def summary(session: Session, times: KernelTimes) -> Table:
    contest, everything = session.contest, times.best.values()
    table = Table("Over the faster peer", "figure", dict.fromkeys(contest.ours, RATIO))
    table.rows["geomean"] = contest.geomeans(everything)
    table.rows["lowest"] = contest.lowest(everything)
    for suite in SUITES:
        members = [times.best[case.name] for case in session.cases if case.suite == suite]
        if 0 < len(members) < len(everything):
            table.rows[f"geomean of {suite}/"] = contest.geomeans(members)
            table.rows[f"lowest of {suite}/"] = contest.lowest(members)
    for peer in contest.peers:
        table.rows[f"geomean over {peer} alone"] = replace(contest, peers=[peer]).geomeans(everything)
    return table
