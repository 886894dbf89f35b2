"""Runs bmi and the peers for a wide section, each within the time-out."""

import multiprocessing
import os
import signal
import sys
import tempfile
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from ..settings import Settings
from ..timing import Command, Cost, RunFailed, TimedOut, execute, least_cost

T = TypeVar("T")

REPEAT_SECONDS = 0.1  # at full scale; a quicker job is tried again for this long


class Worker:
    """A process for calls that may hang or crash. It is replaced when one does."""

    def __init__(self, timeout: float, cores: Collection[int]) -> None:
        self.timeout = timeout
        self.cores = cores
        self.pool: ProcessPoolExecutor | None = None

    def call(self, function: Callable[..., T], *arguments: object) -> T:
        if not self.pool:
            self.pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
            # A child inherits its cores, and libraries count them when they are loaded.
            own_cores = os.sched_getaffinity(0)
            os.sched_setaffinity(0, self.cores)
            started = self.pool.submit(os.getpid)
            os.sched_setaffinity(0, own_cores)
            self.pid = started.result()
        try:
            return self.pool.submit(describing_faults, function, *arguments).result(self.timeout)
        except TimeoutError:
            os.kill(self.pid, signal.SIGKILL)
            self.close()
            raise TimedOut(self.timeout) from None
        except BrokenExecutor:
            self.close()
            raise RunFailed("it crashed") from None

    def close(self) -> None:
        if self.pool:
            self.pool.shutdown()
        self.pool = None


def describing_faults(function: Callable[..., T], *arguments: object) -> T:
    try:
        return function(*arguments)
    except Exception as fault:  # A peer may raise anything, and it may not survive pickling.
        raise RunFailed(str(fault).strip().partition("\n")[0] or type(fault).__name__) from None


@dataclass(frozen=True, eq=False)
class Bench:
    settings: Settings
    scratch: Path
    worker: Worker

    @property
    def repeat_seconds(self) -> float:
        return REPEAT_SECONDS * self.settings.scale

    def scaled(self, size: int, least: int) -> int:
        return max(round(size * self.settings.scale / 10) * 10, least)

    def time(self, action: Callable[[], T]) -> tuple[Cost, T]:
        """Its least cost, and what it gave."""
        results: list[T] = []

        def keep_last() -> None:
            results[:] = [action()]

        return least_cost(keep_last, seconds=self.repeat_seconds), results[0]

    def bmi(self, *arguments: str | Path, good_exits: Collection[int] = (0,)) -> tuple[Cost, str]:
        return self.time(lambda: self.execute([self.settings.bmi, *arguments], good_exits))

    def execute(self, command: Command, good_exits: Collection[int] = (0,)) -> str:
        return execute(command, good_exits=good_exits, timeout=self.settings.timeout)

    def built(self, name: str) -> Path:
        """A file of the build that the program is in."""
        if not (path := self.settings.bmi.parent / name).exists():
            raise RunFailed(f"there is no {path}; build the target `benchmark`")
        return path


@contextmanager
def open_bench(settings: Settings, worker_cores: int | None = None) -> Iterator[Bench]:
    sys.path.insert(0, str(settings.bmi.parent / "python"))  # the build's package; workers inherit the path
    worker = Worker(settings.timeout, sorted(os.sched_getaffinity(0))[:worker_cores])
    try:
        with tempfile.TemporaryDirectory() as scratch:
            yield Bench(settings, Path(scratch), worker)
    finally:
        worker.close()
