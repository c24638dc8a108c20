"""Prints each table as it is finished, and describes the run as a whole."""

import json
import os
from pathlib import Path

from .session import Session
from .table import Table

JSON_VERSION = 1


class Report:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._tables: dict[str, Table] = {}
        self._load_before = os.getloadavg()[0]

    def add(self, name: str, table: Table) -> None:
        self._tables[name] = table
        print(table.markdown(), end="\n\n", flush=True)

    def print_conditions(self) -> None:
        conditions = self._session.conditions
        print("## Conditions\n")
        print(f"- {len(conditions.cores)} core(s) of {_processor()}; load {self._load_before:.1f} at the start")
        print(f"- {conditions.sizes} sizes, {conditions.clock} clock")
        for name, device in self._session.devices.items():
            print(f"- {name}: {device}")
        if self._session.failures:
            print("\n## Failures\n")
            print("\n".join(f"- {failure}" for failure in self._session.failures))

    def json(self) -> str:
        conditions = self._session.conditions
        document = {
            "version": JSON_VERSION,
            "processor": _processor(),
            "cores": len(conditions.cores),
            "load_before": self._load_before,
            "sizes": conditions.sizes,
            "clock": conditions.clock,
            "devices": self._session.devices,
            "failures": self._session.failures,
            "tables": {name: table.json() for name, table in self._tables.items()},
        }
        return json.dumps(document, indent=2) + "\n"


def _processor() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    return next((line.partition(":")[2].strip() for line in lines if line.startswith("model name")), "unknown")
