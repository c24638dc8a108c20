"""What Warploom takes from the machine: CPU time while idle, and time and memory as the data grows."""

import time

from ..cases import PROBES, Case, all_cases
from ..platforms import Platform
from ..process import progress
from ..session import Session
from ..table import MEGABYTES, MILLISECONDS, PERCENT, RATIO, Table

SETTLE_SECONDS = 0.1
IDLE_SECONDS = 1.0
SIZED_VADD_BYTES_PER_ELEMENT = 4 * 4
"""probes/sized-vadd.c holds four arrays of int at its peak."""


def idle(session: Session) -> Table:
    table = Table("An idle process", "platform", {"use of one core": PERCENT})
    progress("idle")
    for platform in session.platforms:
        table.rows[platform.name] = {}
        with session.attempt(f"idle on {platform.name}"):
            table.rows[platform.name] = {"use of one core": _idle_use(session, platform)}
    return table


def _idle_use(session: Session, platform: Platform) -> float:
    with session.start(all_cases()["stencil"], platform) as worker:
        worker.first_result()
        worker.round(session.seconds / session.rounds)
        time.sleep(SETTLE_SECONDS)
        before = worker.cpu_seconds()
        time.sleep(IDLE_SECONDS)
        used = worker.cpu_seconds() - before
        worker.finish()
        return used / IDLE_SECONDS


def size(session: Session) -> Table:
    elements = 50_000 if session.conditions.sizes == "small" else 10_000_000
    columns = {"usual": MILLISECONDS, "tenfold": MILLISECONDS, "growth": RATIO, "peak beyond buffers": MEGABYTES}
    table = Table(f"vadd of {elements:,} elements, and of ten times as many", "platform", columns)
    progress("size")
    for platform in session.ours:
        table.rows[platform.name] = {}
        with session.attempt(f"size on {platform.name}"):
            usual, _ = _sized_vadd(session, platform, elements)
            tenfold, beyond = _sized_vadd(session, platform, 10 * elements)
            table.rows[platform.name] = dict(zip(columns, (usual, tenfold, tenfold / usual, beyond), strict=True))
    return table


def _sized_vadd(session: Session, platform: Platform, elements: int) -> tuple[float, int]:
    """Return the best time, and the peak of resident memory less the program's own arrays."""
    case = Case(f"vadd-{elements}", PROBES / "sized-vadd.c", all_cases()["vadd"].kernels, (f"-DELEMENTS={elements}",))
    with session.start(case, platform) as worker:
        worker.first_result()
        best = min(worker.round(session.seconds))
        beyond = worker.peak_resident_bytes() - elements * SIZED_VADD_BYTES_PER_ELEMENT
        worker.finish()
        return best, beyond
