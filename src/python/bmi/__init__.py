"""Bayesian models, written as on a whiteboard and fitted with no compile step.

>>> model = bmi.Model("data y\\nmu ~ normal(1, 3)\\ny ~ normal(mu, 2)")
>>> fit = model.run({"y": [4.9, 5.6, 4.2]}, seed=7)
>>> fit["mu"].mean
"""

from . import _core
from ._data import Data, DataLike
from ._density import Density
from ._errors import Error, InputError, InternalError, Location, Note, UntrustedWarning, UsageError
from ._figures import Figures, Quantity
from ._fit import Fit, Prediction, Simulation
from ._groups import Groups
from ._model import Model, compare
from ._results import Calibration, Comparison, Evaluation, Explanation, Html, Result, SimulatedData

__version__ = _core.version()

__all__ = [
    "Calibration",
    "Comparison",
    "Data",
    "DataLike",
    "Density",
    "Error",
    "Evaluation",
    "Explanation",
    "Figures",
    "Fit",
    "Groups",
    "Html",
    "InputError",
    "InternalError",
    "Location",
    "Model",
    "Note",
    "Prediction",
    "Quantity",
    "Result",
    "SimulatedData",
    "Simulation",
    "UntrustedWarning",
    "UsageError",
    "compare",
]

# Pickles and tracebacks then name `bmi.Fit`, whichever private module holds it.
for _name in __all__:
    if isinstance(globals()[_name], type):
        globals()[_name].__module__ = __name__
