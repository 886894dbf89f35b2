"""Prints 250 returns whose log variance is an autoregression."""

import sys

import numpy as np
import pandas as pd

rng = np.random.RandomState(8)
h = np.zeros(250)
for t in range(1, 250):
    h[t] = rng.normal(0.92 * h[t - 1], 0.35)
pd.DataFrame({"y": rng.normal(0, np.exp((h - 0.5) / 2))}).round(4).to_csv(sys.stdout, index=False)
