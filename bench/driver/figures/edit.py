"""The wait between saving a small CUDA program and seeing its output."""

import os
import statistics
import time
from collections import defaultdict

from ..cases import PROBES
from ..process import BenchError, Command, progress, run_tool
from ..session import Session
from ..table import MILLISECONDS, RATIO, Table

EDITED = "warploom run, after an edit"
UNCHANGED = "warploom run, unchanged"


def measure(session: Session) -> Table:
    commands: dict[str, Command] = dict.fromkeys((EDITED, UNCHANGED), (session.warploom, "run", "hello.cu"))
    if session.nvcc:
        commands["nvcc, compile only"] = (*session.nvcc, "-c", "hello.cu")
        commands["nvcc, compile and link"] = (*session.nvcc, "hello.cu")
    table = Table("From an edit to the result", "command", {"time": MILLISECONDS, "against the edited run": RATIO})
    progress("edit")
    with session.attempt("edit"):
        medians = _time_edits(session, commands)
        for label, seconds in medians.items():
            table.rows[label] = {"time": seconds, "against the edited run": seconds / medians[EDITED]}
    return table


def _time_edits(session: Session, commands: dict[str, Command]) -> dict[str, float]:
    """The first version only warms the caches, as the run before any edit would have."""
    folder = session.new_home()
    environment = os.environ | {"XDG_CACHE_HOME": str(folder), "WARPLOOM_DEVICE": session.conditions.device}
    template = (PROBES / "hello.cu").read_text()
    times = defaultdict(list)
    for version in range(1 + session.rounds):
        (folder / "hello.cu").write_text(template.replace("EDIT_NUMBER", str(version)))
        for label, command in commands.items():
            start = time.perf_counter()
            output = run_tool(command, cwd=folder, environment=environment)
            times[label].append(time.perf_counter() - start)
            if label in (EDITED, UNCHANGED) and output != f"Hello, edit {version}\n":
                raise BenchError(f"wrong result: version {version} printed {output!r}")
    return {label: statistics.median(runs[1:]) for label, runs in times.items()}
