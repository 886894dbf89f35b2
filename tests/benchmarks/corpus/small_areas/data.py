"""Prints the expected and observed cases of a disease in 1,000 areas."""

import sys

import numpy as np
import pandas as pd

rng = np.random.RandomState(7)
expected = rng.lognormal(2.3, 0.7, size=1000)
deprivation = rng.normal(size=1000)
cases = rng.poisson(expected * rng.lognormal(-0.1 + 0.25 * deprivation, 0.5))
table = pd.DataFrame(
    {"area": range(1, 1001), "expected": expected, "deprivation": deprivation, "cases": cases}
)
table.round(4).to_csv(sys.stdout, index=False)
