"""Prints 1,000 ratings from 1 to 5, with four predictors."""

import sys

import numpy as np
import pandas as pd

rng = np.random.RandomState(1)
X = rng.normal(size=(1000, 4)) + 0.7 * rng.normal(size=(1000, 1))
opinion = X @ [0.8, -0.5, 0.3, 0.0] + rng.logistic(size=1000)
table = pd.DataFrame(X, columns=["x1", "x2", "x3", "x4"])
table["rating"] = 1 + np.digitize(opinion, [-2.0, -0.7, 0.4, 1.9])
table.round(4).to_csv(sys.stdout, index=False)
