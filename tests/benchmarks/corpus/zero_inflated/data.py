"""Prints the catches of 1,000 visitors, with three predictors."""

import sys

import numpy as np
import pandas as pd

rng = np.random.RandomState(10)
X = rng.normal(size=(1000, 3))
fished = rng.logistic(size=1000) > -0.6 + X @ [0.9, 0.0, -0.5]
table = pd.DataFrame(X, columns=["x1", "x2", "x3"])
table["caught"] = fished * rng.poisson(np.exp(0.8 + X @ [0.2, 0.5, -0.3]))
table.round(4).to_csv(sys.stdout, index=False)
