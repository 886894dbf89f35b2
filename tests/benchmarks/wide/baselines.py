"""The least that a job should take, where no peer does it. Each is in seconds, measured on this machine."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from ..case import Array
from ..settings import CHAINS, CORES, DRAWS
from ..timing import execute
from ..tools.tool import pandas_engines
from .bench import Bench

BLOCK = (16, CHAINS * DRAWS)  # rows by draws, which stay in the cache
RNG = np.random.default_rng(1)


def starting(bench: Bench) -> float:
    return bench.time(partial(execute, ["true"]))[0].seconds


def reading(bench: Bench, file: Path) -> float:
    """By pandas' quickest engine."""
    return min(
        bench.time(partial(pd.read_csv, file, engine=engine))[0].seconds for engine in pandas_engines()
    )


def writing(bench: Bench, file: Path) -> float:
    """The same bytes, already formatted, into the page cache."""
    contents, copy = file.read_bytes(), bench.scratch / "copy"

    def write() -> None:
        copy.write_bytes(contents)
        os.unlink(copy)

    return bench.time(write)[0].seconds


def arithmetic(bench: Bench, cells: int, work: Callable[[Array], object]) -> float:
    """So many cells at the rate of NumPy's `work` in the cache, spread perfectly over the cores."""
    block = RNG.normal(size=BLOCK)
    return bench.time(partial(work, block))[0].seconds * cells / block.size / CORES


def sorting(draws: Array) -> None:
    np.sort(draws)


def drawing_and_sorting(means: Array) -> None:
    (means + RNG.standard_normal(means.shape)).sort()


def weighting(residuals: Array) -> None:
    """The part of leave-one-out that visits every draw: a log likelihood, a weight, and finding the tail."""
    log_weights = 0.5 * residuals * residuals
    np.exp(log_weights).sum(axis=1)
    log_weights.partition(-200)
