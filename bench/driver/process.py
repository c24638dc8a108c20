"""Runs the tools that the benchmark needs, and says why one failed."""

import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

Command = Sequence[str | Path]


class BenchError(Exception):
    """Something could not be built or run, or gave a wrong result."""


def run_tool(command: Command, *, cwd: Path | None = None, environment: Mapping[str, str] | None = None) -> str:
    """Return the command's stdout. Its stderr is the user's."""
    name = Path(command[0]).name
    try:
        done = subprocess.run(
            command, cwd=cwd, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True
        )
    except OSError as error:
        raise BenchError(f"cannot run {command[0]}: {error.strerror}") from None
    if done.returncode:
        sys.stderr.write(done.stdout)
        raise BenchError(f"{name} ended with status {done.returncode}")
    return done.stdout


def progress(text: str) -> None:
    if sys.stderr.isatty():
        print(text, file=sys.stderr)
