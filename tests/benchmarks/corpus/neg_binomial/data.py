"""Prints the visits of 600 patients to 15 clinics."""

import sys

import numpy as np
import pandas as pd

rng = np.random.RandomState(2)
clinic = rng.randint(15, size=600)
X = rng.normal(size=(600, 3))
years = rng.uniform(0.5, 3, size=600)
mean = years * np.exp(rng.normal(1, 0.6, size=15)[clinic] + X @ [0.4, -0.2, 0.1])
table = pd.DataFrame(X, columns=["x1", "x2", "x3"])
table = table.assign(clinic=clinic + 1, years=years, visits=rng.poisson(rng.gamma(2.5, mean / 2.5)))
table.round(4).to_csv(sys.stdout, index=False)
