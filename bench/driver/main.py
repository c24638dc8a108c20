"""Sets up the platforms, takes the chosen measurements and reports them."""

import os
import signal
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from . import chart, install
from .cases import all_cases
from .figures import blas, edit, footprint, kernels, overheads, scaling, spirv
from .options import Options, parse
from .platforms import Cuda, Platform
from .process import BenchError
from .report import Report
from .session import Session
from .table import Table
from .worker import Conditions

FIGURES: dict[str, Callable[[Session], Table]] = {
    "launch": overheads.launch,
    "build": overheads.build,
    "scaling": scaling.measure,
    "idle": footprint.idle,
    "size": footprint.size,
    "edit": edit.measure,
    "blas": blas.measure,
    "spirv": spirv.measure,
}


def main() -> int:
    options = parse(FIGURES)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Unwinding ends the workers that are paused.
    try:
        with tempfile.TemporaryDirectory(prefix="warploom-bench-") as scratch:
            session = _open_session(options, Path(scratch))
            _measure(session, options)
    except (BenchError, OSError) as error:
        print(f"bench/run: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 1 if session.failures else 0


def _open_session(options: Options, scratch: Path) -> Session:
    warploom = options.warploom or install.build_warploom()
    cuda = install.warploom_cuda(warploom)
    cores = tuple(sorted(os.sched_getaffinity(0)))
    return Session(
        warploom=warploom,
        nvcc=options.nvcc,
        ours=[cuda] if options.gpu else [install.warploom_opencl(warploom), cuda],
        peers=_peers(options),
        cases=[case for case in all_cases().values() if case.name in options.chosen or case.suite in options.chosen],
        conditions=Conditions(
            sizes="small" if options.small else "large" if options.gpu else "full",
            clock="cpu" if options.one_core else "wall",
            device="gpu" if options.gpu else "cpu",
            cores=cores[-1:] if options.one_core else cores,
        ),
        seconds=options.seconds,
        rounds=options.rounds,
        scratch=scratch,
    )


def _peers(options: Options) -> list[Platform]:
    if options.no_peers:
        return []
    if options.gpu and options.nvcc:
        return [Cuda("nvcc", options.nvcc)]
    return list(install.cpu_peers())


def _measure(session: Session, options: Options) -> None:
    report = Report(session)
    if session.cases:
        times = kernels.measure(session)
        report.add("kernels", kernels.by_case(session, times))
        if session.peers:
            report.add("summary", kernels.summary(session, times))
        if options.svg:
            options.svg.write_text(_chart(session, times))
    for name, measure in FIGURES.items():
        if name in options.chosen:
            report.add(name, measure(session))
    report.print_conditions()
    if options.json:
        options.json.write_text(report.json())


def _chart(session: Session, times: kernels.KernelTimes) -> str:
    contest = session.contest
    rivals = " and ".join(contest.peers)
    title = f"Speed over the faster of {rivals}" if len(contest.peers) > 1 else f"Speed over {rivals}"
    ratios = {case: contest.ratios(best) for case, best in times.best.items()}
    return chart.draw(title, contest.ours, ratios, contest.geomeans(times.best.values()))
