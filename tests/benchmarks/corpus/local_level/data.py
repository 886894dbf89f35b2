"""Prints 500 noisy readings of a random walk."""

import sys

import numpy as np
import pandas as pd

rng = np.random.RandomState(4)
level = 5 + np.cumsum(rng.normal(0, 0.3, size=500))
pd.DataFrame({"y": rng.normal(level, 1)}).round(4).to_csv(sys.stdout, index=False)
