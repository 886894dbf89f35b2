"""CmdStan, found through $CMDSTAN: built for speed, and run at its defaults with a process for each chain."""

import json
import os
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd

from ..case import Array, Case
from ..scoring import Draws
from ..settings import CACHE, CHAINS, DRAWS, digest
from ..tables import progress
from ..timing import Cost, execute, execute_all
from .tool import PEER_ENVIRONMENT, Sampler

FLAGS = (
    "O=3",
    "STAN_CPP_OPTIMS=true",
    "STAN_NO_RANGE_CHECKS=true",
    "CXXFLAGS=-march=native",
    "CPPFLAGS=-DNDEBUG",  # conda's own ends in -O2
    "CXXFLAGS_FLTO=",  # link-time optimisation would add over a minute to every build
    "PRECOMPILED_HEADERS=true",
)


class CmdStan:
    name = "CmdStan"
    source = "model.stan"

    def __init__(self, *sample_options: str) -> None:
        self.sample_options = sample_options or (f"num_samples={DRAWS}",)

    def version(self) -> str | None:
        if "CMDSTAN" not in os.environ:
            return None
        found = re.search(r"CMDSTAN_VERSION := (\S+)", Path(os.environ["CMDSTAN"], "makefile").read_text())
        return found[1] if found else "unknown"

    def prepare(self, case: Case, work: Path) -> Sampler:
        program = compiled(case.folder / self.source)
        (work / "data.json").write_text(json.dumps(case.stan_data()))

        def sample(seed: int) -> tuple[Cost, Draws]:
            common = [str(program), "sample", *self.sample_options, "random", f"seed={seed}"]
            commands = [
                [*common, f"id={chain + 1}", "data", "file=data.json", "output", f"file=draws{chain}.csv"]
                for chain in range(CHAINS)
            ]
            cost = execute_all(commands, work, PEER_ENVIRONMENT)
            headings = [re.sub(r"[\[,]", ".", theirs).rstrip("]") for theirs in case.peer_names.values()]
            return cost, dict(zip(case.peer_names, read_columns(work, headings), strict=True))

        return sample


def read_columns(work: Path, headings: list[str]) -> list[Array]:
    tables = [pd.read_csv(work / f"draws{c}.csv", comment="#", usecols=headings) for c in range(CHAINS)]
    return [np.array([table[heading] for table in tables], float) for heading in headings]


def compiled(source: Path) -> Path:
    # It builds in a copy of CmdStan: objects made with another -march align Eigen's arrays differently.
    original = Path(os.environ["CMDSTAN"])
    home = (CACHE / f"cmdstan-{digest((original / 'makefile').read_text(), *FLAGS)}").resolve()
    text = source.read_text("utf-8")
    program = home / "models" / f"m{digest(text)}"
    if program.exists():
        return program
    progress(f"Compiling {source} with CmdStan")
    if not program.parent.exists():
        shutil.copytree(original, home, ignore=shutil.ignore_patterns("main*.o", "*.gch"), dirs_exist_ok=True)
        program.parent.mkdir()
    program.with_suffix(".stan").write_text(text, "utf-8")
    # CmdStan ignores STAN_CPP_OPTIMS unless it recognises the compiler, and it misses conda's.
    kind = "clang" if "clang" in execute([os.environ.get("CXX", "c++"), "--version"]) else "gcc"
    execute(["make", "-s", "-C", home, *FLAGS, f"CXX_TYPE={kind}", program])
    return program
