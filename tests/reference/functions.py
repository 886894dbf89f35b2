"""Write functions.txt: each elementwise function at ordinary and extreme arguments, from mpmath.

A line is a name, the arguments and the value.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import Any

import mpmath as mp

Real = Any
Formula = Callable[..., Real]
Points = Sequence[tuple[float, ...]]

LARGE_SHAPE = 900


def grid(*axes: Sequence[float]) -> Points:
    return list(product(*axes))


def partial(f: Formula, which: int) -> Formula:
    """Differentiate by a central difference, whose step is tiny beside a double's precision."""

    def derivative(*at: Real) -> Real:
        step = abs(at[which]) * mp.mpf("1e-20")
        above, below = (f(*at[:which], at[which] + s, *at[which + 1 :]) for s in (step, -step))
        return (above - below) / (2 * step)

    return derivative


def log_integral(log_f: Formula, end: Real, unit: Real) -> Real:
    """Integrate a bell-shaped exp(log_f) from `end` away from its peak, in steps of about `unit`."""
    top = log_f(end)
    mass = mp.quad(lambda s: mp.exp(log_f(end + unit * s) - top), [0, 4, 16, 128], method="gauss-legendre")
    return top + mp.log(mass * abs(unit))


def log_sides(log_f: Formula, end: Real, slope: Real, curvature: Real) -> tuple[Real, Real]:
    """Give the log masses below and above `end`, where a log density has this slope and curvature."""
    unit = 1 / (abs(slope) + mp.sqrt(curvature))
    tail = log_integral(log_f, end, -unit if slope > 0 else unit)
    rest = mp.log1p(-mp.exp(tail))
    return (tail, rest) if slope > 0 else (rest, tail)


def gamma_sides(a: Real, x: Real) -> tuple[Real, Real]:
    if a > LARGE_SHAPE:
        constant = mp.loggamma(a)
        return log_sides(lambda u: a * u - mp.exp(u) - constant, mp.log(x), a - x, x)
    if x < a:
        below = mp.gammainc(a, 0, x, regularized=True)
        return mp.log(below), mp.log1p(-below)
    above = mp.gammainc(a, x, regularized=True)
    return mp.log1p(-above), mp.log(above)


def log_beta_inc(a: Real, b: Real, x: Real) -> Real:
    if min(a, b) > LARGE_SHAPE:
        constant = mp.log(mp.beta(a, b))

        def log_density(u: Real) -> Real:
            return a * u - (a + b) * mp.log1p(mp.exp(u)) - constant

        return log_sides(log_density, mp.log(x / (1 - x)), a - (a + b) * x, (a + b) * x * (1 - x))[0]
    with mp.workdps(250):
        if x <= 0.5:
            return mp.log(mp.betainc(a, b, 0, x, regularized=True))
        return mp.log1p(-mp.betainc(b, a, 0, 1 - x, regularized=True))


def root(f: Formula, low: float, high: float) -> Real:
    """Find where an increasing function is 0, by bisection."""
    below, above = mp.mpf(low), mp.mpf(high)
    for _ in range(62):
        middle = (below + above) / 2
        below, above = (middle, above) if f(middle) < 0 else (below, middle)
    return below


def gamma_quantile(a: Real, p: Real) -> Real:
    return mp.exp(root(lambda u: gamma_sides(a, mp.exp(u))[0] - mp.log(p), -800, 50))


def beta_quantile(a: Real, b: Real, p: Real) -> Real:
    reach = 800 if min(a, b) < 1 else 40
    return mp.sigmoid(root(lambda u: log_beta_inc(a, b, mp.sigmoid(u)) - mp.log(p), -reach, 30))


def log_skew_normal_cdf(z: Real, shape: Real) -> Real:
    """Use Owen's T: the mass below -|z| is an integral over all greater shapes."""
    if z > 0:
        return mp.log1p(-mp.exp(log_skew_normal_cdf(-z, -shape)))
    if shape < 0:
        return mp.log(2 * mp.ncdf(z) - mp.exp(log_skew_normal_cdf(z, -shape)))
    unit = 1 / (z * z * shape + abs(z) + 1 / (1 + shape))
    ends = [shape + unit * k for k in (0, 1, 10, 100, 1e3, 1e4, mp.inf)]
    mass = mp.quad(lambda t: mp.exp(-z * z * (t * t - shape * shape) / 2) / (1 + t * t), ends)
    return mp.log(mass / mp.pi) - z * z * (1 + shape * shape) / 2


def von_mises_cdf(angle: Real, kappa: Real) -> Real:
    end = -abs(angle)
    ends = [-mp.pi] + [end - (end + mp.pi) / k for k in (4, 16, 64, 256, 1e3, 1e4, 1e5)] + [end]
    mass = mp.quad(lambda t: mp.exp(kappa * (mp.cos(t) - mp.cos(end))), ends, method="gauss-legendre")
    tail = mass * mp.exp(kappa * mp.cos(end)) / (2 * mp.pi * mp.besseli(0, kappa))
    return tail if angle < 0 else 1 - tail


def stirling_error(x: Real) -> Real:
    return mp.loggamma(x + 1) - (x + 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2


def stirling_error_derivative(order: Real, x: Real) -> Real:
    with mp.workdps(120):
        return mp.diff(stirling_error, x, int(order))


def log_bessel_i0e(x: Real) -> Real:
    return mp.log(mp.besseli(0, x)) - x


def log_gamma_p(a: Real, x: Real) -> Real:
    return gamma_sides(a, x)[0]


def log_gamma_q(a: Real, x: Real) -> Real:
    return gamma_sides(a, x)[1]


SIGNED = grid([-2.5, 0.3])
PAIRS = [(-2.5, 0.75), (3.0, 3.0), (0.5, -4.0)]
TRUTHS = grid([0, -2], [0, 1])
WIDE = grid([-800, -37, -1.5, -1e-12, 0.4, 30, 800])
NORMAL = grid([-1e8, -60, -15.1, -14.9, -3, 0, 0.7, 9, 14.9, 15.1, 37])
POSITIVE = [1e-30, 0.02, 1.3, 9.9, 10.1, 14.5, 350, 1e15]
PROBABILITIES = grid([1e-40, 0.02, 0.5 + 1e-12, 0.7, 1 - 1e-15])
STEPS = [(x, s) for x in (1e-9, 0.7, 9.5, 42, 1e15) for s in (1e-12, 0.05, 0.5, 7, 31, 1e9)]
STEPS += [(3.5, -0.2), (3.5, -3), (1e6, -999980), (1e15, -7)]
BESSEL = grid([1e-9, 0.5, 8, 24.9, 25.1, 4000, 1e12])
GAMMA = [(a, x) for a in (1e-10, 0.5, 2.5, 60) for x in (1e-200, 0.9, 1.1, 3.6, 55, 900)]
GAMMA += [(3, 7), (999, 990), (1001, 501), (1001, 1001), (1001, 2001), (2e5, 9e4), (2e5, 5e5)]
GAMMA += [(1e12, 1e12 + z * 1e6) for z in (-30, -0.5, 2, 1e5)]
BETA = [
    (a, b, x)
    for a, b in ((1e-9, 2.5), (0.5, 0.5), (1.75, 0.5), (3, 4), (45, 30))
    for x in (1e-60, 0.3, 0.62, 0.999)
]
BETA += [(2.5, 1e-9, 0.9), (0.5, 1e13, 4e-13), (8, 1e15, 3e-15), (8, 1e15, 2e-14), (1e9, 0.5, 1 - 4e-9)]
BETA += [(990, 995, 0.5), (1001, 1e9, 1e-6), (1001, 1001, 0.499), (2000, 1500, 0.01), (2000, 1500, 0.7)]
BETA += [(2e11, 7.8e12, 0.025 + z * 5.5e-8) for z in (-50, -1, 0.3)]
VON_MISES = [*grid([-3.1, -1.2, -0.02, 0.3], [1e-6, 2, 22, 300]), (-0.05, 4000), (-1e-5, 1e10)]

FUNCTIONS: dict[str, tuple[Formula, Points]] = {
    "add": (lambda a, b: a + b, PAIRS),
    "subtract": (lambda a, b: a - b, PAIRS),
    "multiply": (lambda a, b: a * b, PAIRS),
    "divide": (lambda a, b: a / b, PAIRS),
    "negate": (lambda a: -a, SIGNED),
    "square": (lambda a: a * a, SIGNED),
    "sqrt": (mp.sqrt, grid([2, 1e-300])),
    "pow": (mp.power, [(2.5, -0.3), (-3, 3), (0, 0.7)]),
    "abs": (abs, SIGNED),
    "sign": (mp.sign, [*SIGNED, (0,)]),
    "min": (min, PAIRS),
    "max": (max, PAIRS),
    "floor": (mp.floor, SIGNED),
    "ceil": (mp.ceil, SIGNED),
    "round": (lambda a: mp.sign(a) * mp.floor(abs(a) + 0.5), [*SIGNED, (0.5,)]),
    "chain": (lambda a, b: a * b, PAIRS),
    "frozen": (lambda a: a, SIGNED),
    "less": (lambda a, b: a < b, PAIRS),
    "less_equal": (lambda a, b: a <= b, PAIRS),
    "equal": (lambda a, b: a == b, PAIRS),
    "not_equal": (lambda a, b: a != b, PAIRS),
    "logical_and": (lambda a, b: bool(a and b), TRUTHS),
    "logical_or": (lambda a, b: bool(a or b), TRUTHS),
    "logical_not": (lambda a: not a, grid([0, -2])),
    "select": (lambda a, b, c: b if a else c, grid([0, -2], [3], [4])),
    "exp": (mp.exp, [*SIGNED, (-700,)]),
    "expm1": (mp.expm1, [*SIGNED, (1e-20,)]),
    "log": (mp.log, grid([2, 1e-300])),
    "log1p": (mp.log1p, grid([-0.9, 1e-20])),
    "log2": (lambda a: mp.log(a, 2), grid([8, 1e-300])),
    "log10": (mp.log10, grid([1000, 1e-300])),
    "sin": (mp.sin, SIGNED),
    "cos": (mp.cos, SIGNED),
    "tan": (mp.tan, SIGNED),
    "asin": (mp.asin, grid([-1, 0.3])),
    "acos": (mp.acos, grid([-1, 0.3])),
    "atan": (mp.atan, SIGNED),
    "atan2": (mp.atan2, PAIRS),
    "tanh": (mp.tanh, SIGNED),
    "logit": (lambda p: mp.log(p / (1 - p)), PROBABILITIES),
    "inv_logit": (mp.sigmoid, WIDE),
    "softplus": (lambda a: mp.log1p(mp.exp(a)), WIDE),
    "log1mexp": (lambda a: mp.log1p(-mp.exp(a)), grid([-300, -0.7, -0.6, -1e-20])),
    "log_add_exp": (lambda a, b: mp.log(mp.exp(a) + mp.exp(b)), [*PAIRS, (-5000, -5001), (900, 0), (0, -50)]),
    "log_diff_exp": (lambda a, b: mp.log(mp.exp(a) - mp.exp(b)), [(-5000, -5001), (0, -50), (2 + 1e-12, 2)]),
    "xlogy": (lambda a, b: a * mp.log(b), [(2.5, 0.3), (-1, 1e-300)]),
    "deviance": (
        lambda a, b: a * mp.log(a / b) + b - a,
        [
            (3, 7),
            (10, 12.2),
            (10, 12.3),
            (1.50004e9, 1.5e9),
            (1e15 + 1, 1e15),
            (1e-200, 1e200),
            (1e200, 1e-200),
        ],
    ),
    "erf": (mp.erf, [*SIGNED, (1e-20,)]),
    "probit": (lambda p: mp.sqrt(2) * mp.erfinv(2 * p - 1), PROBABILITIES),
    "inv_probit": (mp.ncdf, NORMAL),
    "log_inv_probit": (lambda z: mp.log1p(-mp.ncdf(-z)) if z > 0 else mp.log(mp.ncdf(z)), NORMAL),
    "normal_hazard": (lambda z: mp.npdf(z) / mp.ncdf(-z), [*NORMAL, (60,), (1e8,)]),
    "log_skew_normal_cdf": (
        log_skew_normal_cdf,
        grid([-45, -2, -1e-4, 1e-7, 0.8, 7], [-30, -0.6, 0, 2, 1e5]),
    ),
    "lgamma": (lambda x: mp.loggamma(x).real, grid([*POSITIVE, -2.5, 1 + 1e-12])),
    "polygamma": (mp.psi, grid([0, 1, 2, 3], [-2.3, 1e-30, 1.3, 14.5, 1e15])),
    "stirling_error": (stirling_error, grid(POSITIVE)),
    "stirling_error_derivative": (stirling_error_derivative, grid([1, 2, 3], POSITIVE[1:])),
    "log_rising": (lambda x, s: mp.loggamma(x + s) - mp.loggamma(x), STEPS),
    "polygamma_difference": (
        lambda n, x, s: mp.psi(n, x + s) - mp.psi(n, x),
        [(n, *at) for n in (0, 1) for at in STEPS],
    ),
    "lbeta": (lambda a, b: mp.log(mp.beta(a, b)), grid([1e-20, 0.5, 3, 2e11], [0.7, 25, 5e13])),
    "lchoose": (
        lambda n, k: mp.log(mp.binomial(n, k)),
        [(9, 0), (9, 9), (14, 4), (5.5, 1e-12), (5.5, 6.2), (200, 90), (6e9, 1.5e9), (1e15, 1e15 - 2)],
    ),
    "log_bessel_i0e": (log_bessel_i0e, BESSEL),
    "log_bessel_i0e_dx": (partial(log_bessel_i0e, 0), BESSEL),
    "von_mises_cdf": (von_mises_cdf, VON_MISES),
    "von_mises_cdf_db": (partial(von_mises_cdf, 1), VON_MISES),
    "log_gamma_p": (log_gamma_p, GAMMA),
    "log_gamma_p_da": (partial(log_gamma_p, 0), GAMMA),
    "log_gamma_p_dx": (partial(log_gamma_p, 1), GAMMA),
    "log_gamma_q": (log_gamma_q, GAMMA),
    "log_gamma_q_da": (partial(log_gamma_q, 0), GAMMA),
    "log_gamma_q_dx": (partial(log_gamma_q, 1), GAMMA),
    "log_beta_inc": (log_beta_inc, BETA),
    "log_beta_inc_da": (partial(log_beta_inc, 0), BETA),
    "log_beta_inc_db": (partial(log_beta_inc, 1), BETA),
    "log_beta_inc_dx": (partial(log_beta_inc, 2), BETA),
    "gamma_quantile": (
        gamma_quantile,
        [*grid([0.001, 0.7, 40], [1e-30, 0.5, 0.975, 1 - 1e-15]), (1e12, 0.025)],
    ),
    "beta_quantile": (
        beta_quantile,
        [(0.001, 9, 0.6), (0.5, 0.5, 0.975), (3, 40, 1e-30), (3, 40, 1 - 1e-15), (2e11, 7.8e12, 0.025)],
    ),
}


def lines() -> Iterator[str]:
    for name, (formula, points) in FUNCTIONS.items():
        for at in points:
            value = float(formula(*map(mp.mpf, at)))
            yield " ".join([name, *(repr(x).removesuffix(".0") for x in (*at, value))]) + "\n"


if __name__ == "__main__":
    mp.mp.dps = 60
    Path(__file__).with_suffix(".txt").write_text("".join(lines()))
