"""How much faster compute-bound cases run on two cores than on one."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from ..cases import all_cases
from ..session import Session
from ..table import MILLISECONDS, RATIO, Table

COMPUTE_BOUND = ("fractal-float", "fractal-double", "nbody", "matmul-tiled", "monte-carlo", "raytrace")


def measure(session: Session) -> Table:
    table = Table("Two cores against one", "case", {"one core": MILLISECONDS, "two cores": MILLISECONDS, "gain": RATIO})
    first, *others = session.conditions.cores
    if not others:
        table.note = "Only one core may be used."
        return table
    second = next((core for core in others if _siblings(core) != _siblings(first)), others[0])
    if _siblings(second) == _siblings(first):
        table.note = "The two are hardware threads of one physical core."
    settings = {
        "one core": replace(session.conditions, cores=(first,)),
        "two cores": replace(session.conditions, cores=(first, second)),
    }
    for case in map(all_cases().__getitem__, COMPUTE_BOUND):
        for platform in session.ours:
            label = f"{case.name}, {platform.name}"
            entrants = {name: partial(session.start, case, platform, setting) for name, setting in settings.items()}
            row = {name: min(runs) for name, runs in session.take_turns(label, entrants).items()}
            if len(row) == len(settings):
                row["gain"] = row["one core"] / row["two cores"]
            table.rows[label] = row
    return table


def _siblings(core: int) -> str:
    return Path(f"/sys/devices/system/cpu/cpu{core}/topology/thread_siblings_list").read_text()
