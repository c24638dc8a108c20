"""What a program waits for besides its kernels: launches, start-up and builds."""

import statistics
from dataclasses import replace
from pathlib import Path

from ..cases import LAUNCH, Case, all_cases
from ..platforms import OpenCL
from ..process import progress
from ..session import Session
from ..table import Table
from ..worker import FirstResult


def launch(session: Session) -> Table:
    medians = {name: statistics.median(runs) for name, runs in session.race(LAUNCH).items()}
    return session.contest.table("Launch and finish of an empty kernel", "step", {"launch": medians})


def build(session: Session) -> Table:
    """CUDA is left out: most of its build happens before the program starts."""
    cases = session.cases or list(all_cases().values())
    platforms = [platform for platform in session.platforms if isinstance(platform, OpenCL)]
    cold: dict[str, list[FirstResult]] = {platform.name: [] for platform in platforms}
    warm: dict[str, list[FirstResult]] = {platform.name: [] for platform in platforms}
    for case in cases:
        progress(f"build of {case.name}")
        for platform in platforms:
            with session.attempt(f"build of {case.name} on {platform.name}"):
                home = session.new_home()
                cold[platform.name].append(_first_result(session, case, platform, home))
                warm[platform.name].append(_first_result(session, case, platform, home))
    complete = [name for name, results in warm.items() if len(results) == len(cases)]
    rows = {
        "start-up": {name: statistics.median(result.start_up for result in warm[name]) for name in complete},
        "cold-build": {name: statistics.median(result.build for result in cold[name]) for name in complete},
        "warm-build": {name: statistics.median(result.build for result in warm[name]) for name in complete},
    }
    contest = replace(session.contest, ours=[name for name in session.contest.ours if name in cold])
    return contest.table(f"Start-up and builds, median of {len(cases)} cases", "step", rows)


def _first_result(session: Session, case: Case, platform: OpenCL, home: Path) -> FirstResult:
    with session.start(case, platform, replace(session.conditions, sizes="small", clock="wall"), home) as worker:
        result = worker.first_result()
        worker.finish()
        return result
