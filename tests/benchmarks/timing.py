"""Times commands and calls."""

import os
import resource
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from .settings import CORES

Command = Sequence[str | Path]


class RunFailed(Exception):
    """A tool gave no answer, or a wrong one."""


class TimedOut(RunFailed):
    def __init__(self, seconds: float) -> None:
        super().__init__(f"it was stopped after {seconds:g} s")


@dataclass
class Cost:
    seconds: float = 0.0
    cpu_seconds: float = 0.0


def cpu_clock() -> float:
    """The CPU time of this process, and of the children that it has waited for."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


@contextmanager
def stopwatch() -> Iterator[Cost]:
    """Fills in its cost when the block ends."""
    cost = Cost()
    cpu_start, start = cpu_clock(), time.perf_counter()
    yield cost
    cost.seconds = time.perf_counter() - start
    cost.cpu_seconds = cpu_clock() - cpu_start


def least_cost(action: Callable[[], object], repeats: int = 1, seconds: float = 0) -> Cost:
    """The cost of the quickest try, which is the least disturbed. It tries at least so often and so long."""
    costs: list[Cost] = []
    end = time.perf_counter() + seconds
    while len(costs) < repeats or time.perf_counter() < end:
        with stopwatch() as cost:
            action()
        costs.append(cost)
    return min(costs, key=lambda cost: cost.seconds)


def execute(
    command: Command,
    folder: Path | None = None,
    environment: Mapping[str, str] | None = None,
    good_exits: Collection[int] = (0,),
    timeout: float = threading.TIMEOUT_MAX,
) -> str:
    """Runs a command to its end, and returns its standard output."""
    with subprocess.Popen(
        command,
        cwd=folder,
        env=environment and {**os.environ, **environment},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
    ) as process:
        # The time-out of `communicate` polls for the exit, which would add a millisecond to a short command.
        start, alarm = time.perf_counter(), threading.Timer(timeout, process.kill)
        alarm.daemon = True
        alarm.start()
        output, errors = process.communicate()
        alarm.cancel()
    if process.returncode in good_exits:
        return output
    if time.perf_counter() - start >= timeout:
        raise TimedOut(timeout)
    words = " ".join((errors[-300:] or output[:300]).split())
    raise RunFailed(f"{Path(command[0]).name} exited with {process.returncode}: {words}")


def execute_all(commands: Sequence[Command], folder: Path, environment: Mapping[str, str]) -> Cost:
    """Runs one command on each core at a time."""
    with ThreadPoolExecutor(CORES) as pool, stopwatch() as cost:
        list(pool.map(lambda command: execute(command, folder, environment), commands))
    return cost


def cost_and_peak(command: Command) -> tuple[Cost, float]:
    """A command's cost, and its peak memory in MB.

    GNU time starts it, because a child of this process would inherit this process's peak.
    """
    with tempfile.NamedTemporaryFile("r") as record:
        with stopwatch() as cost:
            execute(["time", "--format=%M", f"--output={record.name}", *command])
        return cost, int(record.read()) * 1024 / 1e6
