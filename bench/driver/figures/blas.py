"""cuBLAS's product of two matrices of floats, beside NumPy's on the same cores."""

from .. import install
from ..cases import PROBES
from ..process import Command, progress, run_tool
from ..session import Session
from ..table import MILLISECONDS, RATIO, Table

RUNS_IN_A_ROUND = 4


def measure(session: Session) -> Table:
    side = 128 if session.conditions.sizes == "small" else 2048
    table = Table(f"SGEMM of side {side}", "library", {"time": MILLISECONDS, "relative speed": RATIO})
    progress("blas")
    with session.attempt("blas"):
        executable = session.scratch / "cublas-sgemm"
        run_tool([session.warploom, "cc", "-O2", PROBES / "cublas-sgemm.cu", "-lcublas", "-o", executable])
        commands: dict[str, Command] = {"Warploom's cuBLAS": [executable]}
        if session.peers:
            commands["NumPy"] = [install.python_with_numpy(), PROBES / "numpy_sgemm.py"]
        rounds = [[_best_time(session, command, side) for command in commands.values()] for _ in range(session.rounds)]
        best = [min(times) for times in zip(*rounds, strict=True)]
        for name, seconds in zip(commands, best, strict=True):
            table.rows[name] = {"time": seconds, "relative speed": best[-1] / seconds}
    return table


def _best_time(session: Session, command: Command, side: int) -> float:
    pinned = ["taskset", "--cpu-list", ",".join(map(str, session.conditions.cores))]
    return float(run_tool([*pinned, *command, str(side), session.conditions.clock, str(RUNS_IN_A_ROUND)]))
