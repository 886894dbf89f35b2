"""Counts a run's effective draws, and checks them. ArviZ judges every tool alike."""

import numpy as np
from arviz_stats.base import array_stats

from .case import Array, Case
from .timing import RunFailed

Draws = dict[str, Array]  # by reference name: chains x draws

# Chains that are stuck apart have so wide a Monte Carlo error that any mean would pass.
RHAT_LIMIT = 1.1


def least_ess(draws: Draws) -> float:
    """The smallest bulk or tail ESS of any quantity."""
    bulk = [array_stats.ess(x, method="bulk") for x in draws.values()]
    tail = [array_stats.ess(x, method="tail", prob=(0.05, 0.95)) for x in draws.values()]
    return float(min(bulk + tail))


def check_draws(draws: Draws, case: Case) -> None:
    for name, reference in case.reference.items():
        x = draws[name]
        if not np.isfinite(x).all() or np.ptp(x) == 0:
            raise RunFailed(f"the draws of {name} are constant or not finite")
        if (rhat := float(array_stats.rhat(x))) > RHAT_LIMIT:
            raise RunFailed(f"the chains disagree about {name}, with an R-hat of {rhat:.2f}")
        if abs(x.mean() - reference["mean"]) > max(0.2 * reference["sd"], 4.5 * array_stats.mcse(x)):
            raise RunFailed(f"the mean of {name} is {x.mean():.4g}, and should be {reference['mean']:.4g}")
