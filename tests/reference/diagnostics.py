"""Chains and their diagnostics according to ArviZ 1: python3 tests/reference/diagnostics.py

Writes diagnostics.txt beside this file. Each case is three lines: its name, chains and draws per chain; its
figures; its draws, chain after chain.
"""

from pathlib import Path

import arviz as az
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

rng = np.random.default_rng(1)


def autoregressive(correlation: float, chains: int = 4, draws: int = 100) -> Array:
    values = rng.normal(size=(chains, draws))
    for t in range(1, draws):
        values[:, t] = correlation * values[:, t - 1] + np.sqrt(1 - correlation**2) * values[:, t]
    return values


def figures(draws: Array) -> list[float]:
    return [
        float(figure)
        for figure in (
            draws.mean(),
            draws.std(ddof=1),
            *np.quantile(draws, [0.5, 0.025, 0.975]),
            *az.hdi(draws.ravel(), prob=0.95),
            az.mcse(draws, method="mean"),
            az.ess(draws, method="bulk"),
            az.ess(draws, method="tail", prob=(0.05, 0.95)),
            az.rhat(draws),
        )
    ]


def main() -> None:
    cases = {
        "independent": autoregressive(0),
        "sticky": autoregressive(0.8),
        "alternating": autoregressive(-0.6),
        "very_sticky": autoregressive(0.995, chains=2, draws=700),
        "odd_length": autoregressive(0.5, chains=3, draws=101),
        "short": autoregressive(0.3, draws=12),
        "one_chain_shifted": autoregressive(0.3) + np.array([[0], [0], [0], [1]]),
        "one_chain_wider": autoregressive(0.3) * np.array([[1], [1], [1], [3]]),
        "heavy_tailed": autoregressive(0.5) / autoregressive(0.5),
        "tied": np.floor(np.exp(autoregressive(0.5))),
    }
    with Path(__file__).with_suffix(".txt").open("w") as table:
        for name, exact in cases.items():
            draws = exact.round(4)
            print(name, *draws.shape, file=table)
            print(*(f"{figure:.12g}" for figure in figures(draws)), file=table)
            print(*draws.ravel(), file=table)


if __name__ == "__main__":
    main()
