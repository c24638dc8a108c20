"""The speed of the OpenCL cases as SPIR-V from clang, against their source."""

import os
import statistics
from dataclasses import replace
from functools import partial

from ..cases import all_cases
from ..install import warploom_opencl
from ..session import Session
from ..table import MILLISECONDS, RATIO, Table

CLANG = os.environ.get("WARPLOOM_CLANG") or "clang-22"
COMPILER = (CLANG, "--target=spirv64", "-cl-std=CL1.2", "-O2", "-c")


def measure(session: Session) -> Table:
    table = Table("SPIR-V against source", "case", {"source": MILLISECONDS, "SPIR-V": MILLISECONDS, "speed": RATIO})
    source = warploom_opencl(session.warploom)
    platforms = {"source": source, "SPIR-V": replace(source, name="SPIR-V", spirv_compiler=COMPILER)}
    speeds = []
    for case in session.cases or all_cases().values():
        entrants = {name: partial(session.start, case, platform) for name, platform in platforms.items()}
        row = {name: min(runs) for name, runs in session.take_turns(case.name, entrants).items()}
        if len(row) == len(platforms):
            row["speed"] = row["source"] / row["SPIR-V"]
            speeds.append(row["speed"])
        table.rows[case.name] = row
    if speeds:
        table.rows["geometric mean"] = {"speed": statistics.geometric_mean(speeds)}
    return table
