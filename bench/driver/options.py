"""The command line."""

import argparse
import shlex
import shutil
from collections.abc import Collection
from pathlib import Path

from .cases import SUITES, all_cases

DESCRIPTION = """Times Warploom, as OpenCL and as CUDA, beside PoCL and Intel's CPU runtime, and prints Markdown tables.
A ratio is the faster peer's time over Warploom's: above 1 is faster."""
EPILOG = "Exit status: 0 if everything ran correctly, 1 if not, 2 if the benchmark could not start."


class Options(argparse.Namespace):
    chosen: list[str]
    warploom: Path | None
    nvcc: tuple[str, ...] | None
    no_peers: bool
    small: bool
    one_core: bool
    gpu: bool
    seconds: float
    rounds: int
    json: Path | None
    svg: Path | None


def parse(figures: Collection[str]) -> Options:
    parser = _parser(figures)
    options = parser.parse_args(namespace=Options())
    known = [*SUITES, *figures, *all_cases()]
    for name in options.chosen:
        if name not in known:
            parser.error(f"unknown name {name}; choose from {', '.join(known)}")
    if options.rounds < 1 or not 0 <= options.seconds <= 60:
        parser.error("--rounds must be at least 1, and --seconds from 0 to 60")
    if options.gpu and not (options.nvcc or options.no_peers):
        parser.error("--gpu needs --nvcc or --no-peers")
    if options.gpu and not set(options.chosen).isdisjoint(set(figures) - {"launch"}):
        parser.error("--gpu measures only cases and launch")
    options.chosen = options.chosen or [*SUITES, *(["launch"] if options.gpu else figures)]
    if options.svg and (options.no_peers or set(options.chosen) <= set(figures)):
        parser.error("--svg needs the peers and at least one case")
    return options


def _parser(figures: Collection[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=DESCRIPTION, epilog=EPILOG)
    add = parser.add_argument
    choices = f"a case, a folder of cases ({', '.join(SUITES)}) or a figure ({', '.join(figures)}); default: all"
    add("chosen", nargs="*", metavar="NAME", help=choices)
    add("--warploom", type=_executable, metavar="FILE", help="use this binary, and do not build one")
    add("--nvcc", type=_command, metavar="COMMAND", help="NVIDIA's compiler and its flags, for `edit` and --gpu")
    add("--no-peers", action="store_true", help="run Warploom alone")
    add("--small", action="store_true", help="tiny sizes, to test correctness")
    add("--one-core", action="store_true", help="use one core and count CPU time, for a busy machine")
    add("--gpu", action="store_true", help="run CUDA on the GPU at large sizes, with nvcc as the peer")
    add("--seconds", type=float, default=1.2, help="timing budget of a case on a platform (%(default)s)")
    add("--rounds", type=int, default=6, help="turns that the budget is split into (%(default)s)")
    add("--json", type=_output, metavar="FILE", help="also write the figures as JSON")
    add("--svg", type=_output, metavar="FILE", help="also draw the cases' ratios")
    return parser


def _executable(text: str) -> Path:
    found = shutil.which(text)
    if not found:
        raise argparse.ArgumentTypeError(f"cannot run {text!r}")
    return Path(found).absolute()


def _command(text: str) -> tuple[str, ...]:
    program, *flags = shlex.split(text) or [""]
    return (str(_executable(program)), *flags)


def _output(text: str) -> Path:
    """Refuse now what would otherwise fail after minutes of measuring."""
    path = Path(text)
    if path.is_dir() or not path.parent.is_dir():
        raise argparse.ArgumentTypeError(f"cannot write a file at {text!r}")
    return path
