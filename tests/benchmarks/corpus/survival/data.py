"""Prints 2,000 survival times, many of them censored."""

import sys

import numpy as np
import pandas as pd

rng = np.random.RandomState(3)
X = np.column_stack([rng.randint(2, size=2000), rng.normal(size=(2000, 2))])
death = np.exp(1.5 + X @ [0.5, -0.4, 0.15]) * rng.weibull(1.4, size=2000)
follow_up = rng.uniform(2, 12, size=2000)
table = pd.DataFrame(X, columns=["x1", "x2", "x3"])
table = table.assign(time=np.minimum(death, follow_up), died=1 * (death < follow_up))
table.round(4).to_csv(sys.stdout, index=False)
