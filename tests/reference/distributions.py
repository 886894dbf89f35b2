"""Reference values for every distribution, computed without bmi: python3 tests/reference/distributions.py

Ordinary cases come from scipy, and extreme ones from mpmath. Writes distributions.txt beside this file:

    case DISTRIBUTION                 or `extreme`, where finite differences cannot check a derivative
    at X LOG_DENSITY [LOG_CDF LOG_CCDF]
    quantile P X
    outside X                         an outcome that no value of a continuous argument allows
    moments MEANS MEAN_SQUARES        of each element of a vector or a matrix
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import mpmath as mp
import numpy as np
from scipy import integrate, special, stats

mp.mp.dps = 60
LEVELS = (0.001, 0.3, 0.55, 0.97)
INF = math.inf


def text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if np.ndim(value) > 0:
        return "[ " + " ".join(map(text, value)) + " ]"
    return f"{float(value):.15g}"


def line(*values: Any) -> str:
    return " ".join(map(text, values))


def call(name: str, *parts: str, **arguments: Any) -> str:
    return line(name, "(", *(line(key, value) for key, value in arguments.items()), *parts, ")")


@dataclass
class Scalar:
    """A distribution of single numbers, with the names that scipy gives its functions."""

    pdf: Callable[[float], float]
    cdf: Callable[[float], float]
    sf: Callable[[float], float]
    discrete: bool = False

    def ppf(self, p: float) -> float:
        low, high = -4096.0, 4096.0
        for _ in range(100):
            middle = (low + high) / 2
            low, high = (low, middle) if self.cdf(middle) >= p else (middle, high)
        return round(high) if self.discrete else high


def scipy_law(frozen: Any) -> Scalar:
    discrete = hasattr(frozen, "pmf")
    if discrete:
        return Scalar(frozen.pmf, lambda x: frozen.cdf(np.floor(x)), lambda x: frozen.sf(np.floor(x)), True)
    return Scalar(frozen.pdf, frozen.cdf, frozen.sf)


def categories(p: Sequence[float]) -> Any:
    return stats.rv_discrete(values=(range(1, len(p) + 1), p))


def von_mises(mean: float, kappa: float) -> Scalar:
    """By quadrature, since scipy's cdf is good to fewer digits."""
    pdf = stats.vonmises(kappa, loc=mean).pdf

    def cdf(x: float) -> float:
        end = np.clip(x, mean - np.pi, mean + np.pi)
        return float(integrate.fixed_quad(pdf, mean - np.pi, end, n=100)[0])

    return Scalar(pdf, cdf, lambda x: cdf(2 * mean - x))


def kumaraswamy(a: float, b: float) -> Scalar:
    """As the a-th root of a beta variable."""
    power = stats.beta(1, b)
    return Scalar(
        lambda x: power.pdf(x**a) * a * x ** (a - 1),
        lambda x: power.cdf(max(x, 0) ** a),
        lambda x: power.sf(max(x, 0) ** a),
    )


def truncated(frozen: Any, lower: float = -INF, upper: float = INF) -> Scalar:
    d = scipy_law(frozen)
    start = math.ceil(lower) - 1 if d.discrete else lower
    mass = d.cdf(upper) - d.cdf(start)
    return Scalar(
        lambda x: d.pdf(x) / mass,
        lambda x: (d.cdf(np.clip(x, start, upper)) - d.cdf(start)) / mass,
        lambda x: (d.sf(np.clip(x, start, upper)) - d.sf(upper)) / mass,
        d.discrete,
    )


def censored(frozen: Any, lower: float = -INF, upper: float = INF) -> Scalar:
    d = scipy_law(frozen)
    return Scalar(
        lambda x: d.cdf(x) if x == lower else d.sf(x - d.discrete) if x == upper else d.pdf(x),
        lambda x: 0 if x < lower else 1 if x >= upper else d.cdf(x),
        lambda x: 1 if x < lower else 0 if x >= upper else d.sf(x),
        d.discrete,
    )


def mixture(weights: Sequence[float], *frozen: Any) -> Scalar:
    parts = [scipy_law(each) for each in frozen]

    def mixed(name: str) -> Callable[[float], float]:
        return lambda x: float(np.dot(weights, [getattr(part, name)(x) for part in parts]))

    return Scalar(mixed("pdf"), mixed("cdf"), mixed("sf"), parts[0].discrete)


def zero_inflated(p: float, frozen: Any) -> Scalar:
    d = scipy_law(frozen)
    return Scalar(
        lambda x: p if x == 0 and not d.discrete else p * (x == 0) + (1 - p) * d.pdf(x),
        lambda x: p * (x >= 0) + (1 - p) * d.cdf(x),
        lambda x: p * (x < 0) + (1 - p) * d.sf(x),
        d.discrete,
    )


def scalar(name: str, law: Any, points: Sequence[float], outside: Sequence[float] = ()) -> Iterator[str]:
    d = law if isinstance(law, Scalar) else scipy_law(law)
    yield line("case", name)
    for x in points:
        yield line("at", x, *(mp.log(float(function(x))) for function in (d.pdf, d.cdf, d.sf)))
    for p in LEVELS:
        yield line("quantile", p, round(float(law.ppf(p)), 25))
    for x in outside:
        yield line("outside", x)


def continuous() -> Iterator[str]:
    real, positive = (-4.3, 0.25, 2.9), (0.02, 1.2, 9.1)
    place = {"location": 0.2, "scale": 1.4}
    yield from scalar(call("normal", mean=0.3, sd=1.7), stats.norm(0.3, 1.7), real, [INF])
    yield from scalar(call("normal", mean=0.3, var=4), stats.norm(0.3, 2), real)
    yield from scalar(call("normal", mean=0.3, precision=0.25), stats.norm(0.3, 2), real)
    yield from scalar(call("student_t", df=3.4, **place), stats.t(3.4, 0.2, 1.4), (*real, 0.2))
    yield from scalar(call("cauchy", **place), stats.cauchy(0.2, 1.4), (*real, 0.2))
    yield from scalar(call("laplace", **place), stats.laplace(0.2, 1.4), real)
    yield from scalar(call("logistic", **place), stats.logistic(0.2, 1.4), real)
    yield from scalar(call("gumbel", **place), stats.gumbel_r(0.2, 1.4), real)
    yield from scalar(call("skew_normal", **place, shape=-1.8), stats.skewnorm(-1.8, 0.2, 1.4), real)
    yield from scalar(call("von_mises", mean=0.2, kappa=2.6), von_mises(0.2, 2.6), (-2.5, 0.4, 1.1))

    def half_line(name: str, law: Any, outside: float) -> Iterator[str]:
        return scalar(name, law, positive, [-1.0, outside])

    t = stats.t(2.7, scale=0.9)
    yield from half_line(call("half_normal", scale=2.6), stats.halfnorm(scale=2.6), INF)
    yield from half_line(call("half_cauchy", scale=1.6), stats.halfcauchy(scale=1.6), INF)
    yield from half_line(call("half_student_t", df=2.7, scale=0.9), truncated(t, lower=0), INF)
    yield from half_line(call("exponential", rate=1.6), stats.expon(scale=1 / 1.6), INF)
    yield from half_line(call("exponential", mean=2.6), stats.expon(scale=2.6), INF)
    yield from half_line(call("gamma", shape=2.7, rate=1.9), stats.gamma(2.7, scale=1 / 1.9), 0)
    yield from half_line(call("gamma", shape=0.4, scale=1.9), stats.gamma(0.4, scale=1.9), 0)
    yield from half_line(call("gamma", shape=2.7, mean=1.9), stats.gamma(2.7, scale=1.9 / 2.7), 0)
    yield from half_line(call("inv_gamma", shape=2.7, scale=1.9), stats.invgamma(2.7, scale=1.9), 0)
    yield from half_line(call("chi_square", df=3.6), stats.chi2(3.6), 0)
    yield from half_line(call("lognormal", meanlog=-0.4, sdlog=0.7), stats.lognorm(0.7, 0, np.exp(-0.4)), 0)
    yield from half_line(call("weibull", shape=1.7, scale=2.4), stats.weibull_min(1.7, scale=2.4), 0)
    yield from half_line(call("log_logistic", shape=1.7, scale=2.4), stats.fisk(1.7, scale=2.4), 0)
    yield from half_line(call("pareto", minimum=0.01, shape=0.8), stats.pareto(0.8, scale=0.01), 0.005)

    yield from scalar(call("uniform", lower=-5, upper=4.2), stats.uniform(-5, 9.2), real, [-6, 4.3])
    yield from scalar(call("log_uniform", lower=0.015, upper=35), stats.loguniform(0.015, 35), positive, [36])
    yield from scalar(call("beta", a=2.3, b=0.7), stats.beta(2.3, 0.7), (0.08, 0.55, 0.93), [-1, 0, 1, 2])
    for a, b in (2.3, 0.7), (0.6, 2), (1.4, 5.5):
        yield from scalar(call("kumaraswamy", a=a, b=b), kumaraswamy(a, b), (0.08, 0.55, 0.93), [-1, 0, 1, 2])


def discrete() -> Iterator[str]:
    counts, bad = (0, 3, 11), (-1, 2.5)
    yield from scalar(call("bernoulli", p=0.35), stats.bernoulli(0.35), (0, 1), [-1, 0.5, 2])
    yield from scalar(call("binomial", n=11, p=0.35), stats.binom(11, 0.35), counts, [*bad, 12])
    yield from scalar(call("binomial", n=400, p=0.8), stats.binom(400, 0.8), (300, 320, 333))
    yield from scalar(call("beta_binomial", n=11, a=1.4, b=3.2), stats.betabinom(11, 1.4, 3.2), counts, [12])
    yield from scalar(call("poisson", rate=2.7), stats.poisson(2.7), counts, bad)
    yield from scalar(call("poisson", rate=240), stats.poisson(240), (220, 240, 270))
    yield from scalar(
        call("neg_binomial", mean=2.7, dispersion=1.6), stats.nbinom(1.6, 1.6 / 4.3), counts, bad
    )
    yield from scalar(call("geometric", p=0.35), stats.geom(0.35, loc=-1), counts, bad)
    urn = call("hypergeometric", draws=15, successes=8, failures=12)
    yield from scalar(urn, stats.hypergeom(20, 8, 15), (3, 6, 8), [2, 9])
    yield from scalar(
        call("discrete_uniform", lower=-2, upper=11), stats.randint(-2, 12), (-2, *counts), [-3]
    )
    p = [0.2, 0.45, 0.35]
    yield from scalar(call("categorical", p=p), categories(p), (1, 2, 3), [0, 1.5, 4])
    cuts = np.array([-1, 0.25, 2])
    ordinal = categories(list(np.diff([0, *special.expit(cuts - 0.6), 1])))
    yield from scalar(call("ordered_logistic", eta=0.6, cutpoints=cuts), ordinal, (1, 2, 3, 4), [0, 5])


NORMAL, GAMMA = call("normal", mean=0.3, sd=1.7), call("gamma", shape=2.7, rate=1.9)
POISSON = call("poisson", rate=2.7)


def composite() -> Iterator[str]:
    normal, gamma, poisson = stats.norm(0.3, 1.7), stats.gamma(2.7, scale=1 / 1.9), stats.poisson(2.7)
    for name, law in ("truncated", truncated), ("censored", censored):
        edges = name == "censored"
        cases: list[tuple[str, Any, dict[str, float], list[float], list[float]]] = [
            (NORMAL, normal, {"lower": -1.5, "upper": 3.4}, [-1.3, 0.4, 2.9], [-1.6, 3.5]),
            (NORMAL, normal, {"lower": 4, "upper": 5}, [4.2, 4.9], [3.9]),
            (GAMMA, gamma, {"upper": 2}, [0.35, 1.2], [0, 2.1]),
            (GAMMA, gamma, {"lower": 0.3}, [0.35, 4.1], [0.2]),
            (POISSON, poisson, {"lower": 1}, [2, 11], [0, 1.5]),
            (POISSON, poisson, {"lower": 2, "upper": 6}, [3, 5], [1, 7]),
        ]
        for part, frozen, bounds, points, outside in cases:
            on_bounds = list(bounds.values()) if edges or frozen is poisson else []
            yield from scalar(call(name, part, **bounds), law(frozen, **bounds), points + on_bounds, outside)
    yield from scalar(call("truncated", POISSON, lower=1.5), truncated(poisson, lower=1.5), (2, 5), [1])

    weights, uniform = [0.2, 0.45, 0.35], call("uniform", lower=-3, upper=-1)
    blend = mixture(weights, gamma, stats.uniform(-3, 2), stats.expon(scale=2))
    name = call("mixture", GAMMA, uniform, call("exponential", mean=2), weights=weights)
    yield from scalar(name, blend, (-2.2, 0.4, 2.9), [-4, -0.5])
    name = call("mixture", POISSON, call("binomial", n=5, p=0.9), weights=[0.6, 0.4])
    yield from scalar(name, mixture([0.6, 0.4], poisson, stats.binom(5, 0.9)), (0, 5, 9), [-1, 0.5])
    yield from scalar(
        call("zero_inflated", POISSON, p_zero=0.35), zero_inflated(0.35, poisson), (0, 1, 6), [-1]
    )
    yield from scalar(call("zero_inflated", GAMMA, p_zero=0.35), zero_inflated(0.35, gamma), (0, 1.3), [-1])


def density(name: str, x: Any, log_density: Any, *outside: Any) -> Iterator[str]:
    yield line("case", name)
    yield line("at", x, log_density)
    for value in outside:
        yield line("outside", value)


def moments(mean: Any, variance: Any) -> str:
    return line("moments", mean, np.square(mean) + variance)


def multivariate() -> Iterator[str]:
    mean, x = np.array([0.1, -0.5, 1.2]), [0.7, -1.2, 2.1]
    cov = np.array([[2, 0.6, -0.4], [0.6, 1.5, 0.9], [-0.4, 0.9, 3.1]])
    normal = stats.multivariate_normal(mean, cov)
    for key, matrix in ("cov", cov), ("precision", np.linalg.inv(cov)), ("cholesky", np.linalg.cholesky(cov)):
        yield from density(call("mv_normal", mean=mean, **{key: matrix}), x, normal.logpdf(x), [0, INF, 0])
        yield moments(mean, np.diag(cov))
    t = stats.multivariate_t(mean, cov, df=9.5)
    yield from density(call("mv_student_t", df=9.5, location=mean, scale=cov), x, t.logpdf(x))
    yield moments(mean, np.diag(cov) * 9.5 / 7.5)
    first, second = call("mv_normal", mean=mean, cov=cov), call("mv_normal", mean=-mean, cov=cov)
    both = np.log(0.3 * normal.pdf(x) + 0.7 * stats.multivariate_normal(-mean, cov).pdf(x))
    yield from density(call("mixture", first, second, weights=[0.3, 0.7]), x, both)
    yield line("moments", -0.4 * mean, mean**2 + np.diag(cov))

    alpha, shares, counts = [0.6, 2.5, 1.4], np.array([0.5, 0.125, 0.375]), [5, 0, 7]
    d = stats.dirichlet(alpha)
    yield from density(
        call("dirichlet", alpha=alpha), shares, d.logpdf(shares), [0.5, 0.2, 0.4], [0.5, 0, 0.5]
    )
    yield moments(d.mean(), d.var())
    log_mass = stats.multinomial(12, shares).logpmf(counts)
    yield from density(call("multinomial", p=shares), counts, log_mass, [1, -1, 2], [1, 0.5, 2])
    yield moments(12 * shares, 12 * shares * (1 - shares))

    w = np.array([[3.2, 0.7, -0.5], [0.7, 1.9, 0.4], [-0.5, 0.4, 2.6]])
    indefinite = [[1, 0.9, -0.9], [0.9, 1, 0.9], [-0.9, 0.9, 1]]
    for name, df, law in ("wishart", 5.5, stats.wishart), ("inv_wishart", 16.5, stats.invwishart):
        d = law(df, cov)
        yield from density(call(name, df=df, scale=cov), w, d.logpdf(w), np.tril(w), indefinite)
        yield moments(d.mean(), d.var())

    # In partial correlations, det(R) = (1 - a²)(1 - b²)(1 - c²), and the Jacobian is sqrt((1 - a²)(1 - b²)).
    eta, r = 2.3, np.array([[1, 0.3, -0.2], [0.3, 1, 0.5], [-0.2, 0.5, 1]])
    outer, inner = (mp.quad(lambda a, k=k: (1 - a * a) ** k, [-1, 1]) for k in (eta - 0.5, eta - 1))
    log_density = (eta - 1) * np.log(np.linalg.det(r)) - mp.log(outer**2 * inner)
    yield from density(call("lkj", size=3, eta=eta), r, log_density, 2 * r, indefinite)
    yield moments(np.eye(3), (1 - np.eye(3)) / (2 * eta + 2))

    # The order statistics of exponentials are sums of independent ones (Rényi).
    x, gaps = [0.2, 0.9, 2.4], 2 / np.array([3, 2, 1])
    name = call("ordered", call("exponential", mean=[2, 2, 2]))
    yield from density(name, x, np.log(6) + stats.expon(scale=2).logpdf(x).sum(), [1, 3, 2], [-1, 2, 3])
    yield moments(np.cumsum(gaps), np.cumsum(gaps**2))
    name = call("ordered", call("normal", mean=[0, 1, 2], sd=1.5))
    yield from density(name, x, stats.norm([0, 1, 2], 1.5).logpdf(x).sum())


def ignorance() -> Iterator[str]:
    yield from density(call("flat"), -3.5, 0)
    yield from density(call("flat", lower=1), 3.5, 0, 0.5)
    yield from scalar(call("flat", lower=-2, upper=5), stats.uniform(-2, 7), (0.3,), [5.5])
    yield from density(call("log_flat"), 1.3, -np.log(1.3), 0, -1)


def extreme(name: str, x: float, *probabilities: Any) -> Iterator[str]:
    """The density and, if they are given, the mass of either tail."""
    yield line("extreme", name)
    yield line("at", x, *map(mp.log, probabilities))


def upper_tail(mass: Any) -> tuple[Any, Any]:
    return 1 - mass, mass


def lower_tail(mass: Any) -> tuple[Any, Any]:
    return mass, 1 - mass


def t_density(df: Any, x: float) -> Any:
    return (1 + mp.mpf(x) ** 2 / df) ** (-(df + 1) / 2) / (mp.sqrt(df) * mp.beta(0.5, df / 2))


def gamma_density(shape: Any, x: Any) -> Any:
    return mp.exp((shape - 1) * mp.log(x) - x - mp.loggamma(shape))


def binomial_mass(n: Any, p: Any, k: Any) -> Any:
    return mp.binomial(n, k) * mp.power(p, k) * mp.power(1 - mp.mpf(p), n - k)


def neg_binomial_mass(mean: float, dispersion: float, k: float) -> Any:
    p = mp.mpf(dispersion) / (mp.mpf(dispersion) + mean)
    return mp.binomial(mp.mpf(dispersion) + k - 1, k) * p**dispersion * (1 - p) ** k


def far_tails() -> Iterator[str]:
    unit, standard = {"location": 0, "scale": 1}, call("normal", mean=0, sd=1)
    yield from extreme(standard, 60, mp.npdf(60), *upper_tail(mp.ncdf(-60)))
    tail = mp.betainc(1.75, 0.5, 0, 3.5 / (3.5 + mp.mpf(1e20)), regularized=True) / 2
    yield from extreme(
        call("student_t", df=3.5, **unit), -1e10, t_density(mp.mpf(3.5), 1e10), *lower_tail(tail)
    )
    df = mp.mpf(1e14)
    tail = mp.quad(lambda x: t_density(df, x), [2.5, 5, 10, 40])
    yield from extreme(call("student_t", df=df, **unit), 2.5, t_density(df, 2.5), *upper_tail(tail))
    yield from extreme(
        call("cauchy", **unit), -1e18, t_density(mp.mpf(1), 1e18), *lower_tail(mp.acot(1e18) / mp.pi)
    )
    tiny = mp.exp(-800)
    yield from extreme(call("laplace", **unit), 800, tiny / 2, *upper_tail(tiny / 2))
    yield from extreme(call("logistic", **unit), -800, tiny, *lower_tail(tiny))
    yield from extreme(call("gumbel", **unit), 800, tiny, *upper_tail(tiny))
    yield from extreme(call("skew_normal", **unit, shape=20), -3, 2 * mp.npdf(3) * mp.ncdf(-60))
    bessel = 2 * mp.pi * mp.besseli(0, 4000)
    yield from extreme(call("von_mises", mean=1, kappa=4000), 1.125, mp.exp(4000 * mp.cos(0.125)) / bessel)
    yield from extreme(call("half_normal", scale=1), 1e-30, 2 * mp.npdf(0), *lower_tail(2e-30 * mp.npdf(0)))
    tail = mp.gammainc(2.5, 900, regularized=True)
    yield from extreme(call("gamma", shape=2.5, rate=1), 900, gamma_density(2.5, 900), *upper_tail(tail))
    yield from extreme(
        call("weibull", shape=100, scale=1), 1e-5, mp.mpf("1e-493"), *lower_tail(mp.mpf("1e-500"))
    )
    name = call("kumaraswamy", a=100, b=3)
    yield from extreme(name, 1e-5, mp.mpf("3e-493"), *lower_tail(mp.mpf("3e-500")))
    for lower, upper, x in (45, INF, 45.01), (-43, -42, -42.02), (13, 14, 13.1):
        side = -1 if lower > 0 else 1
        below, above = (abs(mp.ncdf(side * x) - mp.ncdf(side * end)) for end in (lower, upper))
        name, mass = call("truncated", standard, lower=lower, upper=upper), below + above
        yield from extreme(name, x, mp.npdf(x) / mass, below / mass, above / mass)
    name = call("mixture", standard, call("normal", mean=3, sd=1), weights=[0.3, 0.7])
    yield from extreme(name, 95, 0.3 * mp.npdf(95) + 0.7 * mp.npdf(92))
    name = call("ordered_logistic", eta=-760, cutpoints=[-1, 0.25, 2])
    yield from extreme(name, 2, mp.exp(-759) - mp.exp(-760.25), *upper_tail(mp.exp(-760.25)))


def huge_and_degenerate() -> Iterator[str]:
    big = mp.mpf(4e10)
    yield from extreme(call("gamma", shape=big, rate=1), 4e10 + 1e5, gamma_density(big, big + 1e5))
    yield from extreme(call("beta", a=big, b=3 * big), 0.25, 4 * big * binomial_mass(4 * big, 0.25, big))
    yield from extreme(call("poisson", rate=big), 4e10 + 1e5, gamma_density(big + 1e5 + 1, big))
    yield from extreme(call("binomial", n=6e9, p=0.25), 1500040000, binomial_mass(6e9, 0.25, 1500040000))
    for mean, dispersion, k in (9.5, 1e15, 31), (3e9, 2.5, 4e9):
        name = call("neg_binomial", mean=mean, dispersion=dispersion)
        yield from extreme(name, k, neg_binomial_mass(mean, dispersion, k))
    mass = mp.binomial(big, 1e10) * mp.beta(1e10 + 2, 3e10 + 3) / mp.beta(2, 3)
    yield from extreme(call("beta_binomial", n=big, a=2, b=3), 1e10, mass)
    mass = mp.binomial(big, 1e10) ** 2 / mp.binomial(2 * big, 2e10)
    yield from extreme(call("hypergeometric", draws=2e10, successes=big, failures=big), 1e10, mass)
    yield line("extreme", call("multinomial", p=[0.25, 0, 0.75]))
    yield line("at", [1e10, 0, 3e10], mp.log(binomial_mass(big, 0.25, 1e10)))

    for name, x in [
        (call("bernoulli", p=0), 0),
        (call("bernoulli", p=1), 1),
        (call("binomial", n=6, p=0), 0),
        (call("binomial", n=6, p=1), 6),
        (call("binomial", n=0, p=0.4), 0),
        (call("poisson", rate=0), 0),
        (call("neg_binomial", mean=0, dispersion=2), 0),
        (call("geometric", p=1), 0),
        (call("categorical", p=[0, 1, 0]), 2),
    ]:
        yield from extreme(name, x, 1, 1, 0)
        yield line("quantile", 0.4, x)
    yield from extreme(call("von_mises", mean=1, kappa=0), 2, 1 / (2 * mp.pi), *lower_tail(0.5 + 0.5 / mp.pi))


def main() -> None:
    sections = (continuous, discrete, composite, multivariate, ignorance, far_tails, huge_and_degenerate)
    Path(__file__).with_suffix(".txt").write_text("".join(f"{row}\n" for rows in sections for row in rows()))


if __name__ == "__main__":
    main()
