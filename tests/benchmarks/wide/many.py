"""Many small closed forms through Python's `run_many`, beside a few runs of CmdStan."""

import json

import numpy as np

from ..case import Case
from ..scoring import check_draws
from ..timing import RunFailed, least_cost
from ..tools import PEERS
from .bench import Bench
from .commands import coins
from .races import Race, Rival

FITS = 10_000
FITS_FOR_A_RUN = 500  # so many should take no longer than one run of CmdStan
ROWS = 20

STAN = f"""data {{ array[{ROWS}] int y; }}
parameters {{ real<lower=0, upper=1> p; }}
model {{ sum(y) ~ binomial({ROWS}, p); }}
"""


def run_many(count: int, seconds: float) -> float:
    import bmi

    model = bmi.Model(coins(ROWS).model)
    flips = np.random.RandomState(1).binomial(1, 0.3, (count, ROWS))
    datasets = [{"y": y} for y in flips]
    means = [fit["p"].mean for fit in model.run_many(datasets) if isinstance(fit, bmi.Fit)]
    if len(means) != count or not np.allclose(means, (flips.sum(axis=1) + 1) / (ROWS + 2)):
        raise RunFailed("the fits are not those of the beta posteriors")
    return least_cost(lambda: model.run_many(datasets), 3, seconds).seconds


def cmdstan_runs(bench: Bench, runs: int) -> Rival:
    problem, folder = coins(ROWS), bench.scratch / "coins"
    _, output = bench.bmi("run", *problem.files(), "--json")
    problem.write_case(folder, json.loads(output)["quantities"], {"y": "y"})
    (folder / "model.stan").write_text(STAN)
    case = Case(folder)
    sample = PEERS["cmdstan"].prepare(case, folder)
    results = [sample(seed) for seed in range(1, runs + 1)]
    check_draws(results[0][1], case)
    return Rival(f"{runs} runs of CmdStan", runs * min(cost.seconds for cost, _ in results), 1.0)


def race_many(bench: Bench, fits: int) -> Race:
    seconds = bench.worker.call(run_many, fits, bench.repeat_seconds)
    has_cmdstan = "cmdstan" in bench.settings.peers
    return Race(seconds, cmdstan_runs(bench, round(fits / FITS_FOR_A_RUN)) if has_cmdstan else None)
