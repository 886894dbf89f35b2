"""Prints the concentration of a drug in 20 subjects, at 10 times after one dose."""

import sys

import numpy as np
import pandas as pd

rng = np.random.RandomState(6)
subject = np.repeat(np.arange(20), 10)
time = np.tile([0.25, 0.5, 1, 2, 3, 5, 7, 9, 12, 24], 20)
ka, ke, volume = rng.lognormal([0.4, -2.3, 3.4], [0.4, 0.25, 0.25], size=(20, 3))[subject].T
expected = 300 / volume * ka / (ka - ke) * (np.exp(-ke * time) - np.exp(-ka * time))
concentration = rng.lognormal(np.log(expected), 0.12)
table = pd.DataFrame({"subject": subject + 1, "dose": 300, "time": time, "concentration": concentration})
table.round(4).to_csv(sys.stdout, index=False)
