"""Prints the operations and complications of 300 hospitals."""

import sys

import numpy as np
import pandas as pd

rng = np.random.RandomState(9)
operations = rng.randint(5, 200, size=300)
complications = rng.binomial(operations, rng.beta(3, 27, size=300))
table = pd.DataFrame({"hospital": range(1, 301), "operations": operations, "complications": complications})
table.to_csv(sys.stdout, index=False)
