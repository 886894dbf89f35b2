"""Are the stated errors of the evidence honest? python3 tests/benchmarks/evidence_errors.py [SEEDS]

Runs each estimator, forced, on models whose evidence is known, and fails unless the truth lies within two
stated errors at 90% of the seeds, and the mean stated error is under 1.5 times the observed one.
The program is $BMI, or else build/bmi. It needs NumPy and SciPy.
"""

import itertools
import json
import math
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import integrate, special, stats

BMI = Path(os.environ.get("BMI", Path(__file__).resolve().parents[2] / "build/bmi"))


@dataclass(frozen=True)
class Case:
    name: str
    model: str
    log_evidence: float
    options: tuple[str, ...] = ()


def log_integral(density: Callable[[float], float], *breaks: float) -> float:
    pieces = itertools.pairwise(breaks)
    return math.log(sum(integrate.quad(density, a, b, epsabs=0, epsrel=1e-10)[0] for a, b in pieces))


def regression() -> Case:
    x = np.arange(1.0, 9)
    y = [1.7, 2.6, 2.9, 3.1, 4.1, 4.4, 6.0, 7.7]
    shape = (np.eye(8) + 25 * (1 + np.outer(x, x))) / 2
    model = f"""data x = {x.tolist()}
        data y = {y}
        v ~ inv_gamma(2, 1)
        a ~ normal(0, var = 25 * v)
        b ~ normal(0, var = 25 * v)
        y ~ normal(a + b * x, var = v)"""
    truth = stats.multivariate_t(np.zeros(8), shape, df=4).logpdf(y)
    return Case("regression", model, truth, ("--no-rewrite", "all"))


def hierarchy() -> Case:
    y = [28, 8, -3, 7, -1, 1, 18, 12]
    se = [15, 10, 16, 11, 9, 11, 10, 18]

    def density(tau: float) -> float:
        covariance = np.diag(np.square(se) + tau**2) + 25
        return float(stats.multivariate_normal(cov=covariance).pdf(y) * stats.halfcauchy(scale=5).pdf(tau))

    model = f"""data y = {y}
        data se = {se}
        mu ~ normal(0, 5)
        tau ~ half_cauchy(5)
        theta[1..8] ~ normal(mu, tau)
        y ~ normal(theta, se)"""
    return Case("hierarchy", model, log_integral(density, 0, 30, 3000), ("--no-rewrite", "integrating"))


def two_modes() -> Case:
    def density(x: float) -> float:
        return float(stats.norm(1, 3).pdf(x) * stats.norm(x * x, 0.5).pdf(16))

    model = "data y = 16\nx ~ normal(1, 3)\ny ~ normal(x^2, 0.5)"
    return Case("two modes", model, log_integral(density, -5, -4, 0, 4, 5))


def wall() -> Case:
    # Within the unit disc, a standard normal in two dimensions has mass 1 - exp(-1/2).
    model = "x ~ normal(0, 1)\ny ~ normal(0, 1)\nfactor if(x^2 + y^2 < 1, 0, -inf)"
    return Case("wall", model, math.log(-math.expm1(-0.5)))


def sampled_count() -> Case:
    counts = np.array([16, 18, 22])
    n = np.arange(22, 200)
    terms = (
        stats.poisson(40).logpmf(n)
        + np.log(special.comb(n[:, None], counts)).sum(axis=1)
        + special.betaln(2 + counts.sum(), 2 + 3 * n - counts.sum())
        - special.betaln(2, 2)
    )
    model = f"data y = {counts.tolist()}\nn ~ poisson(40)\np ~ beta(2, 2)\ny ~ binomial(n, p)"
    return Case("sampled count", model, float(special.logsumexp(terms)), ("--no-rewrite", "all"))


def switching_labels() -> Case:
    y = np.array([-3.1, -2.4, -2.9, 2.2, 3.0, 2.7])
    terms = [
        stats.multivariate_normal(cov=np.eye(6) / 4 + 9 * np.equal.outer(z, z)).logpdf(y)
        for z in itertools.product((0, 1), repeat=6)
    ]
    model = f"""data y = {y.tolist()}
        m[1..2] ~ normal(0, 3)
        y ~ mixture([0.5, 0.5], normal(m[1], 0.5), normal(m[2], 0.5))"""
    return Case("switching labels", model, float(special.logsumexp(terms)) - 6 * math.log(2))


def estimates(case: Case, method: str, seeds: int) -> Iterator[tuple[float, float]]:
    for seed in range(1, seeds + 1):
        command = [str(BMI), "run", "-", "--json", "--evidence-method", method, "--seed", str(seed)]
        done = subprocess.run([*command, *case.options], input=case.model, capture_output=True, text=True)
        result = json.loads(done.stdout)
        if result["log_evidence"] is None:
            sys.exit(f"{case.name}, {method}, seed {seed}: {result['warnings']}")
        yield result["log_evidence"], result["log_evidence_error"]


def main() -> None:
    seeds = int(sys.argv[1]) if len(sys.argv) > 1 else 100
    cases = [regression(), hierarchy(), two_modes(), wall(), sampled_count(), switching_labels()]
    print(f"{'model':17}{'estimator':10} within 2   stated observed     bias")
    passes = True
    for case, method in itertools.product(cases, ("bridge", "tempering")):
        values, errors = np.array(list(estimates(case, method, seeds))).T
        misses = values - case.log_evidence
        covered = int(np.sum(np.abs(misses) <= 2 * errors))
        observed = math.sqrt(np.mean(misses**2))
        figures = f"{covered:9} {errors.mean():8.4f} {observed:8.4f} {misses.mean():8.4f}"
        print(f"{case.name:17}{method:10}{figures}", flush=True)
        passes = passes and covered >= 0.9 * seeds and errors.mean() < 1.5 * observed
    sys.exit(0 if passes else 1)


if __name__ == "__main__":
    main()
