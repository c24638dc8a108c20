"""Finds the cases."""

from dataclasses import dataclass
from pathlib import Path

BENCH = Path(__file__).resolve().parent.parent
HARNESS = BENCH / "harness"
PROBES = BENCH / "probes"
SUITES = ("cases", "more")


@dataclass(frozen=True)
class Case:
    name: str
    host: Path
    kernels: Path
    """The kernels' path without `.cl` or `.cu`."""
    host_flags: tuple[str, ...] = ()

    @property
    def suite(self) -> str:
        return self.host.parent.name


def case_at(host: Path) -> Case:
    return Case(host.stem, host, host.with_suffix(""))


def all_cases() -> dict[str, Case]:
    return {host.stem: case_at(host) for suite in SUITES for host in sorted((BENCH / suite).glob("*.c"))}


LAUNCH = case_at(HARNESS / "launch.c")
