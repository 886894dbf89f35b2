"""Summaries and leave-one-out cross-validation, against ArviZ on the same draws."""

import json
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from arviz_stats.base import array_stats

from ..case import Array
from ..settings import CHAINS, Settings
from ..tables import Row, Table
from ..timing import Command, RunFailed, execute, least_cost
from ..workloads import HIERARCHY, LINE, simulated_table

Figures = dict[str, Array]  # by their keys in bmi's JSON

REPEATS = 3
TOLERANCE = 1e-6
SHRINK = 625  # how many times fewer rows it takes than --rows, to stay quick

COUNTS = f"data group, count, time\n{HIERARCHY}count ~ poisson(time * exp(m[group]))\n"
REGRESSIONS = {
    predictor: f"data {predictor}, y\n{LINE}s ~ half_normal(2)\ny ~ normal(a + b * {predictor}, s)\n"
    for predictor in ("x", "time")
}


def write(path: Path, text: str) -> Path:
    path.write_text(text, "utf-8")
    return path


def fit(bmi: Path, model: Path, data: Path) -> Path:
    """The file of draws. The default seed makes them those of any other command on this model."""
    draws = model.with_suffix(".draws.csv")
    execute([bmi, "run", model, data, "--out", draws])
    return draws


def read_draws(file: Path, names: Sequence[str]) -> Array:
    """Quantities x chains x draws."""
    table = pd.read_csv(file, usecols=names, float_precision="round_trip")
    return np.ascontiguousarray(table[names].to_numpy().T).reshape(len(names), CHAINS, -1)


def arviz_summaries(draws: Array) -> Figures:
    pooled = draws.reshape(len(draws), -1)
    lower, median, upper = array_stats.quantile(pooled, [0.025, 0.5, 0.975]).T
    return {
        "mean": pooled.mean(axis=1),
        "sd": pooled.std(axis=1, ddof=1),
        "lower": lower,
        "median": median,
        "upper": upper,
        "mcse": array_stats.mcse(draws),
        "ess_bulk": array_stats.ess(draws, method="bulk"),
        "ess_tail": array_stats.ess(draws, method="tail", prob=(0.05, 0.95)),
        "rhat": array_stats.rhat(draws),
    }


def arviz_loo(fits: Sequence[tuple[Array, Array]]) -> Figures:
    """Each fit is the draws of its parameters, and the log likelihood of each row at those draws."""
    totals = []
    for parameters, log_likelihood in fits:
        efficiency = array_stats.ess(parameters, method="bulk", relative=True).mean()
        elpd, _, effective_parameters = array_stats.loo(log_likelihood, r_eff=efficiency)
        totals.append(array_stats.loo_summary(elpd, effective_parameters)[:3])
    return dict(zip(("elpd_loo", "elpd_loo_se", "p_loo"), np.transpose(totals), strict=True))


def largest_difference(ours: Sequence[Mapping[str, Any]], theirs: Figures) -> float:
    """The largest relative difference in any figure, which must be within the tolerance."""
    differences = {
        key: float(np.abs(np.array([entry[key] for entry in ours], float) / values - 1).max())
        for key, values in theirs.items()
    }
    for key, difference in differences.items():
        if not difference <= TOLERANCE:
            raise RunFailed(f"bmi's {key} differs from ArviZ's by {difference:.2g} of its size")
    return max(differences.values())


def race(task: str, command: Command, key: str, arviz: Callable[[], Figures]) -> Row:
    """Times both tools, and checks the entries under `key` in the command's JSON."""
    difference = largest_difference(json.loads(execute(command))[key], arviz())
    ours, theirs = least_cost(partial(execute, command), REPEATS), least_cost(arviz, REPEATS)
    return {
        "Task": task,
        "bmi, seconds": ours.seconds,
        "ArviZ, seconds": theirs.seconds,
        "× faster": theirs.seconds / ours.seconds,
        "× less CPU": theirs.cpu_seconds / ours.cpu_seconds,
        "Largest difference": f"{difference:.0e}",
    }


def race_summaries(bmi: Path, data: Path) -> Row:
    model = write(data.with_name("counts.bm"), COUNTS)
    file = fit(bmi, model, data)
    command: Command = [bmi, "run", model, data, "--fit", file, "--json"]
    draws = read_draws(file, [quantity["name"] for quantity in json.loads(execute(command))["quantities"]])
    task = f"Summaries of {len(draws):,} quantities"
    return race(task, command, "quantities", partial(arviz_summaries, draws))


def race_loo(bmi: Path, data: Path) -> Row:
    table = pd.read_csv(data)
    models, fits = [], []
    for predictor, text in REGRESSIONS.items():
        models.append(write(data.with_name(f"{predictor}.bm"), text))
        a, b, s = parameters = read_draws(fit(bmi, models[-1], data), ["a", "b", "s"])
        x, y = (table[name].to_numpy()[:, None, None] for name in (predictor, "y"))
        fits.append((parameters, -0.5 * ((y - a - b * x) / s) ** 2 - np.log(s * np.sqrt(2 * np.pi))))
    task = f"LOO of {len(models)} models on {len(table):,} rows"
    return race(task, [bmi, "compare", *models, data, "--json"], "models", partial(arviz_loo, fits))


def run(settings: Settings) -> Iterator[Table]:
    rows = max(settings.rows // SHRINK, 100)
    with tempfile.TemporaryDirectory() as scratch:
        data = write(Path(scratch, "data.csv"), simulated_table(["group", "count", "time", "x", "y"], rows))
        results = [race_summaries(settings.bmi, data), race_loo(settings.bmi, data)]
    yield Table(
        "Summaries and cross-validation, beside ArviZ",
        results,
        [
            "The summaries are the mean, sd, three quantiles, MCSE, bulk and tail ESS, and R-hat. "
            f"Each time is the best of {REPEATS}, and differences are relative.",
            "bmi's times are whole commands, on all cores. `run --fit` also reads the model, the data and "
            "the file of draws. `compare` also fits both models, finds their evidence and computes the log "
            "likelihoods. ArviZ runs its NumPy functions on one core. It is already imported, and is given "
            "the draws and the log likelihoods as arrays.",
        ],
    )
