"""What the benchmark needs of bmi and of each peer."""

import ctypes
from collections.abc import Callable, Mapping
from importlib import metadata
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from ..case import Case
from ..scoring import Draws
from ..timing import Cost

Sampler = Callable[[int], tuple[Cost, Draws]]  # takes a seed

# A favour to the peers: glibc otherwise hands Stan's temporaries back to the kernel after every gradient,
# which on a virtual machine can triple the time.
TRIM_THRESHOLD = 1 << 30
MMAP_THRESHOLD = 1 << 25
PEER_ENVIRONMENT = {
    "MALLOC_TRIM_THRESHOLD_": str(TRIM_THRESHOLD),
    "MALLOC_MMAP_THRESHOLD_": str(MMAP_THRESHOLD),
}

# Up to this many parameters, 1000 steps of warm-up can estimate a dense metric, and it costs little.
DENSE_METRIC_LIMIT = 30


class Tool(Protocol):
    name: str
    source: str  # its file in a model's folder

    def version(self) -> str | None:
        """None if it is not installed."""

    def prepare(self, case: Case, work: Path) -> Sampler:
        """Does all that is not timed. `work` is an empty folder that outlives the sampler."""


def keep_freed_memory() -> None:
    """Does for a peer inside this process what PEER_ENVIRONMENT does for a child."""
    m_trim_threshold, m_mmap_threshold = -1, -3
    mallopt = ctypes.CDLL(None).mallopt
    mallopt(m_trim_threshold, TRIM_THRESHOLD)
    mallopt(m_mmap_threshold, MMAP_THRESHOLD)


def package_version(name: str) -> str | None:
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return None


def pandas_engines() -> list[str]:
    return ["c", "pyarrow"] if package_version("pyarrow") else ["c"]


def reference_draws(variables: Mapping[str, Any], case: Case) -> Draws:
    """Picks elements such as `u[9,1]` from arrays whose first axes are the chain and the draw."""
    draws = {}
    for name, theirs in case.peer_names.items():
        variable, _, index = theirs.rstrip("]").partition("[")
        positions = [int(position) - 1 for position in index.split(",") if position]
        draws[name] = np.asarray(variables[variable][:, :, *positions], float)
    return draws
