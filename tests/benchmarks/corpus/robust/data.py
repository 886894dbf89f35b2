"""Prints 1,000 rows of a regression with heavy-tailed errors and five correlated predictors."""

import sys

import numpy as np
import pandas as pd

rng = np.random.RandomState(11)
X = rng.normal(size=(1000, 5)) + rng.normal(size=(1000, 1))
table = pd.DataFrame(X, columns=["x1", "x2", "x3", "x4", "x5"])
table["y"] = 2 + X @ [1.5, -1.0, 0.5, 0.0, 0.2] + 1.2 * rng.standard_t(3, size=1000)
table.round(4).to_csv(sys.stdout, index=False)
