"""What every measurement shares: the platforms, the conditions, and the way that workers take turns."""

import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from .cases import Case
from .platforms import Platform, build
from .process import BenchError, progress
from .ratios import Contest
from .worker import Conditions, Worker


@dataclass
class Session:
    warploom: Path
    nvcc: tuple[str, ...] | None
    ours: list[Platform]
    peers: list[Platform]
    cases: list[Case]
    conditions: Conditions
    seconds: float
    rounds: int
    scratch: Path
    devices: dict[str, str] = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)

    @property
    def platforms(self) -> list[Platform]:
        return [*self.ours, *self.peers]

    @property
    def contest(self) -> Contest:
        return Contest([platform.name for platform in self.ours], [platform.name for platform in self.peers])

    @contextmanager
    def attempt(self, subject: str) -> Iterator[None]:
        """Note a failure and carry on, so that one platform's fault does not hide the other figures."""
        try:
            yield
        except BenchError as error:
            self.failures.append(f"{subject}: {error}")

    def new_home(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def start(
        self, case: Case, platform: Platform, conditions: Conditions | None = None, home: Path | None = None
    ) -> Worker:
        return Worker(build(case, platform, self.scratch), conditions or self.conditions, home or self.new_home())

    def race(self, case: Case) -> dict[str, list[float]]:
        """Time a case on every platform."""
        return self.take_turns(case.name, {each.name: partial(self.start, case, each) for each in self.platforms})

    def take_turns(self, subject: str, entrants: Mapping[str, Callable[[], Worker]]) -> dict[str, list[float]]:
        """Return the run times of each entrant that was right. Only one runs at a time, in a rotating order."""
        progress(subject)
        with ExitStack() as cleanup:
            workers: dict[str, Worker] = {}
            for name, start in entrants.items():
                with self.attempt(f"{subject} on {name}"):
                    worker = cleanup.enter_context(start())
                    self._note_device(name, worker.first_result().device)
                    worker.pause()
                    workers[name] = worker
            times = self._run_rounds(subject, workers)
            checked = {}
            for name, runs in times.items():
                with self.attempt(f"{subject} on {name}"):
                    workers[name].finish()
                    checked[name] = runs
            return checked

    def _note_device(self, name: str, device: str) -> None:
        if any(platform.name == name for platform in self.platforms):
            self.devices[name] = device

    def _run_rounds(self, subject: str, workers: Mapping[str, Worker]) -> dict[str, list[float]]:
        times: dict[str, list[float]] = {name: [] for name in workers}
        for _ in range(self.rounds):
            order, before = list(times), times
            times = {}
            for name in order[1:] + order[:1]:
                with self.attempt(f"{subject} on {name}"):
                    times[name] = before[name] + workers[name].round(self.seconds / self.rounds)
                workers[name].pause()
        return times
