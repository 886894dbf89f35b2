"""Leave-one-out according to ArviZ 1: python3 tests/reference/loo.py

Writes loo.txt beside this file. Its first line has the number of draws. Each unit is then two lines: the
relative efficiency, elpd, Pareto k and effective parameters; and its log likelihood at each draw.
"""

from pathlib import Path

import arviz as az
import numpy as np
from scipy import stats

DRAWS = 600


def main() -> None:
    rng = np.random.default_rng(1)
    mean = rng.normal(0, 0.5, DRAWS)
    sd = np.exp(rng.normal(0, 0.2, DRAWS))
    # From an ordinary value to an outlier, whose ratios have no mean.
    cases = [(0.0, 1.0), (1.5, 0.5), (3.0, 1.3), (5.0, 1.0), (12.0, 0.8)]
    with Path(__file__).with_suffix(".txt").open("w") as table:
        print(DRAWS, file=table)
        for outcome, efficiency in cases:
            values = stats.norm.logpdf(outcome, mean, sd).round(5)
            groups = {"posterior": {"mean": mean[None]}, "log_likelihood": {"y": values[None, :, None]}}
            loo = az.loo(az.from_dict(groups), pointwise=True, reff=efficiency)
            figures = (efficiency, loo.elpd, loo.pareto_k.item(), loo.p)
            print(*(f"{figure:.12g}" for figure in figures), file=table)
            print(*values, file=table)


if __name__ == "__main__":
    main()
