"""Models and helpers that the tests of the package share."""

import math
from typing import Any

import numpy as np
from program import NORMAL_MEAN, ROOT

import bmi

MODELS = ROOT / "models"

MEAN = bmi.Model(NORMAL_MEAN)
SCHOOLS = bmi.Model.from_file(MODELS / "eight_schools.bm")
SCHOOLS_DATA = MODELS / "eight_schools.csv"


def posterior_of_mean(y: Any) -> tuple[float, float]:
    """The mean and sd of mu in MEAN."""
    return float(np.sum(y)) / (len(y) + 1), 1 / math.sqrt(len(y) + 1)


def figures(result: bmi.Result) -> dict[str, Any]:
    """Its JSON, less the names and hashes of the inputs."""
    return {key: value for key, value in result.to_dict().items() if key != "inputs"}


def fit_of(result: bmi.Fit | bmi.Error) -> bmi.Fit:
    if isinstance(result, bmi.Error):
        raise result
    return result


def outcome(result: bmi.Fit | bmi.Error) -> tuple[str, ...]:
    """All that a user can read of one result of run_many."""
    return (str(result), result.to_json() if isinstance(result, bmi.Fit) else type(result).__name__)
