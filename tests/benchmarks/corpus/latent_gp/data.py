"""Prints counts at 30 uneven places on a line."""

import sys

import numpy as np
import pandas as pd

rng = np.random.RandomState(5)
x = np.cumsum(rng.uniform(0.2, 0.8, size=30))
covariance = 0.8**2 * np.exp(-abs(x[:, None] - x) / 2.5)
f = 3 + np.linalg.cholesky(covariance) @ rng.normal(size=30)
pd.DataFrame({"x": x, "count": rng.poisson(np.exp(f))}).round(4).to_csv(sys.stdout, index=False)
