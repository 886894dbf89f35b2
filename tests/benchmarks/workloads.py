"""Models whose simulated data can be made any size, and what they cost at a size."""

import inspect
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from .settings import CHAINS, DRAWS, cached_file
from .tables import progress
from .timing import Cost, cost_and_peak

ROWS_PER_GROUP = 10


@dataclass(frozen=True)
class Workload:
    name: str
    columns: str
    statements: str
    sampled: bool = False
    shrink: int = 1  # how many times fewer rows it takes than --rows, to stay quick
    options: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        return f"{self.name}, sampled" if self.sampled else self.name

    @property
    def grouped(self) -> bool:
        return "group" in self.columns

    def numbers_held(self, rows: int) -> int:
        """The cells of the data and the draws. The draws of a few scalars are too few to count."""
        groups_drawn = rows // ROWS_PER_GROUP if self.grouped and self.sampled else 0
        return rows * len(self.columns.split(", ")) + CHAINS * DRAWS * groups_drawn


GAMMAS = "r[group] ~ gamma(2, 1)\ncount ~ poisson(r[group] * time)"
LINE = "a ~ normal(0, 5)\nb ~ normal(0, 5)\n"
HIERARCHY = "mu ~ normal(0, 5)\ntau ~ half_normal(1)\nm[group] ~ normal(mu, tau)\n"

WORKLOADS = [
    Workload("Summing a column", "y", "report total = sum(y)"),
    Workload("Beta-Bernoulli", "won", "p ~ beta(1, 1)\nwon ~ bernoulli(p)"),
    Workload("Gamma-Poisson", "count, time", "rate ~ gamma(2, 1)\ncount ~ poisson(rate * time)"),
    Workload("Normal mean", "y", "mu ~ normal(0, 10)\ny ~ normal(mu, 1)"),
    Workload("Normal variance", "y", "v ~ inv_gamma(2, 1)\ny ~ normal(0, var = v)"),
    Workload("Pareto-uniform", "time", "end ~ pareto(0.1, 1)\ntime ~ uniform(0, end)"),
    Workload("Dirichlet", "count", "p ~ dirichlet(ones(10))\nmin(count, 9) + 1 ~ categorical(p)"),
    Workload("Regression", "x, y", "a ~ flat()\nb ~ flat()\ns ~ log_flat()\ny ~ normal(a + b * x, s)"),
    Workload("Inverse Wishart", "x, y", "S ~ inv_wishart(4, identity(2))\n[x, y] ~ mv_normal(zeros(2), S)"),
    Workload("A beta for each group", "group, won", "p[group] ~ beta(1, 1)\nwon ~ bernoulli(p[group])"),
    Workload("A gamma for each group", "group, count, time", GAMMAS),
    Workload("The same, with `--hdi`", "group, count, time", GAMMAS, options=("--hdi",)),
    Workload("An sd for each group", "group, y", "s[group] ~ uniform(0, 10)\ny ~ normal(0, s[group])"),
    Workload(
        "Normal hierarchy", "group, y", "mu ~ flat()\nm[group] ~ normal(mu, 1)\ny ~ normal(m[group], 1)"
    ),
    Workload("Regression", "x, y", LINE + "s ~ half_normal(2)\ny ~ normal(a + b * x, s)", sampled=True),
    Workload(
        "Logistic regression",
        "x, won",
        LINE + "won ~ bernoulli(inv_logit(a + b * x))",
        sampled=True,
        shrink=10,
    ),
    Workload(
        "Normal hierarchy",
        "group, y",
        HIERARCHY + "s ~ half_normal(2)\ny ~ normal(m[group], s)",
        sampled=True,
        shrink=20,
    ),
    Workload(
        "Poisson hierarchy",
        "group, count, time",
        HIERARCHY + "count ~ poisson(time * exp(m[group]))",
        sampled=True,
        shrink=20,
    ),
]


def simulated_table(columns: Sequence[str], rows: int) -> str:
    rng = np.random.RandomState(1)
    group = np.arange(rows) // ROWS_PER_GROUP
    effect = rng.normal(0, 0.5, size=rows)[group]
    x = rng.normal(size=rows)
    time = rng.uniform(0.5, 1.5, size=rows)
    table = {
        "group": group,
        "x": x,
        "time": time,
        "y": rng.normal(effect + x, 1),
        "won": 1 * (rng.logistic(effect + x) > 0),
        "count": rng.poisson(time * np.exp(1 + effect)),
    }
    return str(pd.DataFrame(table)[list(columns)].round(3).to_csv(index=False))


@cache
def measure(bmi: Path, workload: Workload, rows: int) -> tuple[Cost, float]:
    """The cost of the whole command, and its peak memory in MB."""
    progress(f"{workload.label}, {rows:,} rows")
    recipe = f"{inspect.getsource(simulated_table)} {workload.columns} {rows}"
    table = cached_file(recipe, lambda: simulated_table(workload.columns.split(", "), rows))
    method = ["--draws", str(DRAWS)] if workload.sampled else ["--method", "exact"]
    with tempfile.NamedTemporaryFile("w", suffix=".bm") as model:
        print(f"data {workload.columns}\n{workload.statements}", file=model, flush=True)
        return cost_and_peak([bmi, "run", model.name, table, *method, *workload.options])
