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
FULL_ROWS = 10**6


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
    tasks: list[str]  # parts of their names
    timeout: float  # seconds

    @property
    def scale(self) -> float:
        return self.rows / FULL_ROWS

    def wants(self, task: str) -> bool:
        return not self.tasks or any(part in task.lower() for part in self.tasks)


def digest(*parts: str | bytes) -> str:
    """A name in the cache for what these parts make."""
    contents = b"\0".join(part.encode() if isinstance(part, str) else part for part in parts)
    return hashlib.sha256(contents).hexdigest()[:16]


def cached_file(recipe: str, make_text: Callable[[], str], suffix: str = ".csv") -> Path:
    """An input file, made once for each recipe."""
    path = CACHE / "data" / f"{digest(recipe)}{suffix}"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        unfinished = path.with_suffix(f".{os.getpid()}")
        unfinished.write_text(make_text(), "utf-8")
        unfinished.rename(path)
    return path
