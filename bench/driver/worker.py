"""One case on one platform, in a process of its own. harness/bench.c describes the protocol."""

import ctypes
import os
import select
import signal
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from .platforms import Program
from .process import BenchError

PATIENCE_SECONDS = 120


@dataclass(frozen=True)
class Conditions:
    sizes: Literal["full", "small", "large"]
    clock: Literal["wall", "cpu"]
    device: Literal["cpu", "gpu"]
    cores: tuple[int, ...]


@dataclass(frozen=True)
class FirstResult:
    start_up: float
    build: float
    device: str


class Worker:
    def __init__(self, program: Program, conditions: Conditions, home: Path) -> None:
        """Every cache that the platform may keep goes under `home`."""
        caches = ("HOME", "XDG_CACHE_HOME", "POCL_CACHE_DIR", "CUDA_CACHE_PATH")
        environment = os.environ | program.environment | dict.fromkeys(caches, str(home))
        environment["WARPLOOM_DEVICE"] = conditions.device
        environment["POCL_CPU_MAX_CU_COUNT"] = str(len(conditions.cores))  # PoCL ignores affinity.
        pinned = ["taskset", "--cpu-list", ",".join(map(str, conditions.cores))]
        arguments = [conditions.sizes, conditions.clock, conditions.device, *map(str, program.last_arguments)]
        command = [*pinned, str(program.executable), *arguments]
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment, cwd=home, bufsize=0)
        assert self._process.stdin and self._process.stdout
        self._requests, self._answers = self._process.stdin, self._process.stdout

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.wait()
        self._requests.close()
        self._answers.close()

    def first_result(self) -> FirstResult:
        """Wait until the case has been built, run once and checked."""
        start_up, build, device = self._answer().split(" ", 2)
        return FirstResult(float(start_up), float(build), device)

    def round(self, seconds: float) -> list[float]:
        """Run the case at least once and for about `seconds`, and return each run's time."""
        self._process.send_signal(signal.SIGCONT)
        try:
            self._requests.write(f"{seconds}\n".encode())
        except BrokenPipeError:
            raise self._ended() from None
        return [float(word) for word in self._answer().split()]

    def pause(self) -> None:
        """Keep this platform's spinning threads from slowing the others, until its next request."""
        self._process.send_signal(signal.SIGSTOP)

    def finish(self) -> None:
        """Check the last run's output, and wait for the exit, when a platform may write its cache."""
        self._process.send_signal(signal.SIGCONT)
        self._requests.close()
        self._answer()
        try:
            status = self._process.wait(PATIENCE_SECONDS)
        except subprocess.TimeoutExpired:
            raise BenchError("the process did not exit") from None
        if status:
            raise self._ended()

    def cpu_seconds(self) -> float:
        clock = ctypes.c_int()
        if ctypes.CDLL(None).clock_getcpuclockid(self._process.pid, ctypes.byref(clock)):
            raise self._ended()
        return time.clock_gettime(clock.value)

    def peak_resident_bytes(self) -> int:
        for line in Path(f"/proc/{self._process.pid}/status").read_text().splitlines():
            if line.startswith("VmHWM:"):
                return int(line.split()[1]) * 1024
        raise self._ended()

    def _ended(self) -> BenchError:
        return BenchError(f"the process ended with status {self._process.wait()}")

    def _answer(self) -> str:
        line = b""
        while not line.endswith(b"\n"):
            if not select.select([self._answers], [], [], PATIENCE_SECONDS)[0]:
                raise BenchError(f"no answer in {PATIENCE_SECONDS} s")
            chunk = self._answers.read(1 << 16)
            if not chunk:
                raise self._ended()
            line += chunk
        verdict, _, rest = line.decode(errors="replace").strip().partition(" ")
        if verdict == "wrong":
            raise BenchError(f"wrong result: {rest}")
        if verdict == "error":
            raise BenchError(rest)
        return rest
