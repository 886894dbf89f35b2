"""bmi at its defaults. All of its time counts, from reading the model to writing the draws."""

from pathlib import Path

import pandas as pd

from ..case import Case
from ..scoring import Draws
from ..settings import CHAINS, DRAWS
from ..timing import Command, Cost, execute, stopwatch
from .tool import Sampler

UNTRUSTED = 3  # The peers' own diagnostics are not consulted either.


class Bmi:
    name = "bmi"
    source = "model.bm"

    def __init__(self, program: Path) -> None:
        self.program = program

    def version(self) -> str:
        return execute([self.program, "--version"]).split()[-1]

    def prepare(self, case: Case, work: Path) -> Sampler:
        out = work / "draws.csv"
        command: Command = [self.program, "run", case.folder / self.source, *case.files, "--out", out]

        def sample(seed: int) -> tuple[Cost, Draws]:
            out.unlink(missing_ok=True)
            with stopwatch() as cost:
                execute([*command, "--draws", str(DRAWS), "--seed", str(seed)], good_exits=(0, UNTRUSTED))
            table = pd.read_csv(out, usecols=list(case.reference))
            return cost, {name: table[name].to_numpy(float).reshape(CHAINS, DRAWS) for name in case.reference}

        return sample
