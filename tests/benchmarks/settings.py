"""What a run of the benchmark was asked for, and where it keeps things between runs."""

import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "bmi-bench"
CORES = len(os.sched_getaffinity(0))
CHAINS = 4
DRAWS = 1000


@dataclass(frozen=True)
class Settings:
    sections: list[str]
    bmi: Path
    models: list[Path]  # their folders
    peers: list[str]
    skip: list[tuple[str, str]]  # a peer and a model
    seeds: int
    repeat_under: float  # seconds
    rows: int


def digest(*texts: str) -> str:
    """A name in the cache for what these texts make."""
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]


def cached_file(recipe: str, make_text: Callable[[], str]) -> Path:
    """A file of data, made once for each recipe."""
    path = CACHE / "data" / f"{digest(recipe)}.csv"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_suffix(f".{os.getpid()}")
        unfinished.write_text(make_text(), "utf-8")
        unfinished.rename(path)
    return path
