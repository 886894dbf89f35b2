"""JAGS with its glm module, a process for each chain, and 1000 steps each of adaptation and burn-in."""

import re
import shutil
from pathlib import Path

import numpy as np

from ..case import Array, Case
from ..scoring import Draws
from ..settings import CHAINS, DRAWS
from ..timing import Cost, execute, execute_all
from .tool import PEER_ENVIRONMENT, Sampler

SCRIPT = """\
load glm
model in "model.jags"
data in "data.R"
compile
parameters in "seed{chain}.R"
initialize
adapt 1000
update 1000
{monitors}
update {draws}
coda *, stem("draws{chain}")
exit
"""


class Jags:
    name = "JAGS"
    source = "model.jags"

    def version(self) -> str | None:
        if not shutil.which("jags"):
            return None
        found = re.search(r"JAGS (\S+)", execute(["jags"]))
        return found[1] if found else "unknown"

    def prepare(self, case: Case, work: Path) -> Sampler:
        shutil.copy(case.folder / self.source, work)
        (work / "data.R").write_text("".join(f"{k} <- {r_literal(v)}\n" for k, v in case.peer_data.items()))
        variables = sorted({name.partition("[")[0] for name in case.peer_names.values()})
        monitors = "\n".join(f"monitor {variable}" for variable in variables)
        for chain in range(CHAINS):
            (work / f"chain{chain}.cmd").write_text(
                SCRIPT.format(chain=chain, monitors=monitors, draws=DRAWS)
            )

        def sample(seed: int) -> tuple[Cost, Draws]:
            for chain in range(CHAINS):
                state = f'".RNG.name" <- "base::Mersenne-Twister"\n".RNG.seed" <- {seed * CHAINS + chain}\n'
                (work / f"seed{chain}.R").write_text(state)
            cost = execute_all([["jags", f"chain{c}.cmd"] for c in range(CHAINS)], work, PEER_ENVIRONMENT)
            return cost, read_coda(work, case)

        return sample


def r_literal(array: Array) -> str:
    vector = f"c({','.join(map(str, array.ravel('F').tolist()))})"
    return f"structure({vector}, .Dim = c{array.shape})" if array.ndim > 1 else vector


def read_coda(work: Path, case: Case) -> Draws:
    index = [line.split() for line in (work / "draws0index.txt").read_text().splitlines()]
    rows = {name: slice(int(first) - 1, int(last)) for name, first, last in index}
    values = np.array([np.loadtxt(work / f"draws{chain}chain1.txt", usecols=1) for chain in range(CHAINS)])
    return {name: values[:, rows[theirs]] for name, theirs in case.peer_names.items()}
