"""Each distribution at extreme arguments, by mpmath: python3 tests/reference/extremes.py

Writes extremes.txt beside this file. A `case` line names a distribution, and so does a `saddle` line, for
its saddle-point form. Each line after either is

    FUNCTION X VALUE SLOPES

where FUNCTION is density, cdf or ccdf, VALUE is its logarithm, and SLOPES are the derivatives of that
in the log of each argument's size, and then in that of X. An array grows as a whole, and a `-` stands
for what cannot grow by a little.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import mpmath as mp

mp.mp.dps = 80
Formula = Callable[..., Any]  # Of the arguments, and then x.


@dataclass
class Family:
    name: str
    parameters: str
    cases: Sequence[tuple[Sequence[Any], Sequence[Any]]]  # Arguments, and the outcomes to try with them.
    density: Formula
    cdf: Formula | None = None
    ccdf: Formula | None = None
    held: str = ""  # The parameters, and x, that have no slope.
    parts: Sequence["Family"] = ()  # Their parameters follow these.
    saddle: bool = False

    def all_parameters(self) -> list[str]:
        return self.parameters.split() + [name for part in self.parts for name in part.all_parameters()]

    def text(self, arguments: Iterator[Any]) -> str:
        words = [f"{name} {written(next(arguments))}" for name in self.parameters.split()]
        words += [part.text(arguments) for part in self.parts]
        return f"{self.name} ( {' '.join(words)} )"


def written(value: Any) -> str:
    return f"[ {' '.join(map(written, value))} ]" if isinstance(value, list) else repr(value)


def located(name: str, parameters: str, far: float, density: Formula, cdf: Formula, ccdf: Formula) -> Family:
    """From the functions of the standard member, which are tried up to `far` from its centre."""
    cases = [
        ((m, s), [m + s * z for z in (-far, -9, 0.5, 9, far)])
        for m, s in ((3e-12, 1e-12), (4e9, 2.0), (1.0, 1e30))
    ]
    return Family(
        name,
        parameters,
        cases,
        lambda m, s, x: density((x - m) / s) / s,
        lambda m, s, x: cdf((x - m) / s),
        lambda m, s, x: ccdf((x - m) / s),
    )


def scaled(
    name: str, parameters: str, shapes: Sequence[float], ratios: Sequence[float], *standard: Formula
) -> Family:
    """The last argument is a scale, which may follow a shape."""
    firsts: list[tuple[float, ...]] = [(shape,) for shape in shapes] or [()]
    cases = [((*first, s), [s * z for z in ratios]) for first in firsts for s in (1e-12, 4e9)]

    def general(formula: Formula, power: int) -> Formula:
        return lambda *a: formula(*a[:-2], a[-1] / a[-2]) / a[-2] ** power

    return Family(
        name, parameters, cases, general(standard[0], 1), general(standard[1], 0), general(standard[2], 0)
    )


def gamma_p(a: Any, x: Any) -> Any:
    return mp.gammainc(a, 0, x, regularized=True) if x < a + 1 else 1 - gamma_q(a, x)


def gamma_q(a: Any, x: Any) -> Any:
    return 1 - gamma_p(a, x) if x < a + 1 else mp.gammainc(a, x, mp.inf, regularized=True)


def beta_p(a: Any, b: Any, x: Any, rest: Any) -> Any:
    """`rest` is 1 - x."""
    if x > (a + 1) / (a + b + 2):
        return 1 - beta_p(b, a, rest, x)
    return x**a * rest**b / (a * mp.beta(a, b)) * mp.hyp2f1(a + b, 1, a + 1, x, maxterms=10**6)


def t_density(df: Any, z: Any) -> Any:
    return (1 + z * z / df) ** (-(df + 1) / 2) / (mp.sqrt(df) * mp.beta(df / 2, 0.5))


def t_beyond(df: Any, z: Any) -> Any:
    return beta_p(df / 2, mp.mpf(0.5), df / (df + z * z), z * z / (df + z * z))


def t_within(df: Any, z: Any) -> Any:
    return beta_p(mp.mpf(0.5), df / 2, z * z / (df + z * z), df / (df + z * z))


def t_cdf(df: Any, z: Any) -> Any:
    return t_beyond(df, z) / 2 if z < 0 else 1 - t_beyond(df, z) / 2


def gamma_density(a: Any, z: Any) -> Any:
    return z ** (a - 1) * mp.exp(-z) / mp.gamma(a)


def laplace_cdf(z: Any) -> Any:
    return mp.exp(z) / 2 if z < 0 else 1 - mp.exp(-z) / 2


def on_the_line() -> Iterator[Family]:
    def symmetric(name: str, parameters: str, far: float, density: Formula, cdf: Formula) -> Family:
        return located(name, parameters, far, density, cdf, lambda z: cdf(-z))

    usual = "location scale"
    yield symmetric("normal", "mean sd", 1e5, mp.npdf, mp.ncdf)
    yield symmetric("cauchy", usual, 1e30, lambda z: t_density(1, z), lambda z: mp.atan2(1, -z) / mp.pi)
    yield symmetric("laplace", usual, 1e5, lambda z: mp.exp(-abs(z)) / 2, laplace_cdf)
    yield symmetric("logistic", usual, 1e5, lambda z: mp.sech(z / 2) ** 2 / 4, lambda z: 1 / (1 + mp.exp(-z)))
    yield located(
        "gumbel",
        usual,
        40,
        lambda z: mp.exp(-z - mp.exp(-z)),
        lambda z: mp.exp(-mp.exp(-z)),
        lambda z: -mp.expm1(-mp.exp(-z)),
    )
    yield Family(
        "student_t",
        "df location scale",
        [((df, 1.0, 2.0), [-1e40, -30, 1.000001, 7, 1e9]) for df in (1e-3, 2.5, 3e3)]
        + [((1e12, 1.0, 2.0), [-1e9, 3])],
        lambda df, m, s, x: t_density(df, (x - m) / s) / s,
        lambda df, m, s, x: t_cdf(df, (x - m) / s),
        lambda df, m, s, x: t_cdf(df, (m - x) / s),
    )
    yield Family(
        "skew_normal",
        "location scale shape",
        [((1.0, 2.0, shape), [-300, 0.5, 300]) for shape in (-1e4, 1e-9, 30)],
        lambda m, s, a, x: 2 * mp.npdf((x - m) / s) * mp.ncdf(a * (x - m) / s) / s,
    )
    yield Family(
        "von_mises",
        "mean kappa",
        [((0.5, kappa), [-3, 0.50001, 2]) for kappa in (1e-12, 800, 1e9)],
        lambda m, k, x: mp.exp(k * mp.cos(x - m)) / (2 * mp.pi * mp.besseli(0, k)),
    )


def positive() -> Iterator[Family]:
    wide = (1e-40, 1e-3, 5, 1e5)
    root = mp.sqrt(2)
    yield scaled(
        "half_normal",
        "scale",
        (),
        wide,
        lambda z: 2 * mp.npdf(z),
        lambda z: mp.erf(z / root),
        lambda z: mp.erfc(z / root),
    )
    yield scaled(
        "half_cauchy",
        "scale",
        (),
        (*wide, 1e40),
        lambda z: 2 * t_density(1, z),
        lambda z: 2 * mp.atan(z) / mp.pi,
        lambda z: 2 * mp.acot(z) / mp.pi,
    )
    yield scaled(
        "half_student_t",
        "df scale",
        (1e-2, 300),
        wide,
        lambda df, z: 2 * t_density(df, z),
        t_within,
        t_beyond,
    )
    yield scaled(
        "exponential", "mean", (), wide, lambda z: mp.exp(-z), lambda z: -mp.expm1(-z), lambda z: mp.exp(-z)
    )
    yield scaled("gamma", "shape scale", (1e-8, 0.4, 2e3), (*wide, 2050), gamma_density, gamma_p, gamma_q)
    yield scaled(
        "inv_gamma",
        "shape scale",
        (1e-3, 2e3),
        (1e-5, 5e-4, 3, 1e40),
        lambda a, z: gamma_density(a, 1 / z) / z**2,
        lambda a, z: gamma_q(a, 1 / z),
        lambda a, z: gamma_p(a, 1 / z),
    )
    yield scaled(
        "weibull",
        "shape scale",
        (1e-3, 40),
        (1e-40, 0.9, 1.2, 2),
        lambda k, z: k * z ** (k - 1) * mp.exp(-(z**k)),
        lambda k, z: -mp.expm1(-(z**k)),
        lambda k, z: mp.exp(-(z**k)),
    )
    yield Family(
        "chi_square",
        "df",
        [((df,), [1e-40, 3, 1e5]) for df in (1e-6, 500)],
        lambda df, x: gamma_density(df / 2, x / 2) / 2,
        lambda df, x: gamma_p(df / 2, x / 2),
        lambda df, x: gamma_q(df / 2, x / 2),
    )
    yield Family(
        "lognormal",
        "meanlog sdlog",
        [((m, s), [1e-90, 1.5, 1e90]) for m, s in ((0.4, 1e-3), (-30.0, 50.0))],
        lambda m, s, x: mp.npdf(mp.log(x), m, s) / x,
        lambda m, s, x: mp.ncdf((mp.log(x) - m) / s),
        lambda m, s, x: mp.ncdf((m - mp.log(x)) / s),
    )
    yield Family(
        "pareto",
        "minimum shape",
        [((low, a), [low * z for z in (1.0001, 3, 1e60)]) for low, a in ((1e-12, 1e-8), (4e9, 1e4))],
        lambda low, a, x: a / x * (low / x) ** a,
        lambda low, a, x: -mp.expm1(a * mp.log(low / x)),
        lambda low, a, x: (low / x) ** a,
    )
    yield Family(
        "beta",
        "a b",
        [((a, b), [1e-90, 0.01, 0.6, 1 - 1e-6]) for a, b in ((1e-8, 1e-6), (1e-3, 900.0), (3e3, 2e3))],
        lambda a, b, x: x ** (a - 1) * (1 - x) ** (b - 1) / mp.beta(a, b),
        lambda a, b, x: beta_p(a, b, x, 1 - x),
        lambda a, b, x: beta_p(b, a, 1 - x, x),
    )


def huge_shapes() -> Iterator[Family]:
    for name, arguments, centre in (
        ("gamma", (1e8, 3.0), 3e8),
        ("inv_gamma", (1e8, 3.0), 3e-8),
        ("beta", (1e7, 3e7), 0.25),
    ):
        cases = [(arguments, [centre * 1.0001, centre / 2])]
        yield replace(scalar(name), cases=cases, cdf=None, ccdf=None, saddle=True)


def counts() -> Iterator[Family]:
    yield Family(
        "poisson",
        "rate",
        [((rate,), [0, 3, 2000]) for rate in (1e-90, 1900.0, 1e12)],
        lambda rate, k: gamma_density(k + 1, rate),
        lambda rate, k: gamma_q(k + 1, rate),
        lambda rate, k: gamma_p(k + 1, rate),
        held="n x",
    )
    yield Family(
        "binomial",
        "n p",
        [((3000, p), [0, 1400, 2999]) for p in (1e-90, 0.5, 1 - 1e-6)] + [((4e9, 1e-9), [0, 30])],
        lambda n, p, k: mp.binomial(n, k) * p**k * (1 - p) ** (n - k),
        lambda n, p, k: beta_p(n - k, k + 1, 1 - p, p),
        lambda n, p, k: beta_p(k + 1, n - k, p, 1 - p),
        held="n x",
    )
    yield Family(
        "geometric",
        "p",
        [((p,), [0, 4e9]) for p in (1e-40, 1e-9, 1 - 1e-6)],
        lambda p, k: p * (1 - p) ** k,
        lambda p, k: -mp.expm1((k + 1) * mp.log1p(-p)),
        lambda p, k: (1 - p) ** (k + 1),
        held="n x",
    )
    yield Family(
        "neg_binomial",
        "mean dispersion",
        [((m, r), [0, 7, 900]) for m, r in ((1e-30, 2.0), (5.0, 1e-8), (5.0, 1e12), (4e9, 0.5))],
        lambda m, r, k: mp.rf(r, k) / mp.factorial(k) * (r / (r + m)) ** r * (m / (r + m)) ** k,
        lambda m, r, k: beta_p(r, k + 1, r / (r + m), m / (r + m)),
        lambda m, r, k: beta_p(k + 1, r, m / (r + m), r / (r + m)),
        held="n x",
    )
    yield Family(
        "beta_binomial",
        "n a b",
        [((50, a, b), [0, 20, 50]) for a, b in ((1e-12, 1e-9), (1e-6, 1e9), (2e12, 3e12))],
        lambda n, a, b, k: mp.binomial(n, k) * mp.beta(k + a, n - k + b) / mp.beta(a, b),
        held="n x",
    )


def scalar(name: str) -> Any:
    return next(family for family in (*on_the_line(), *positive(), *counts()) if family.name == name)


def truncated(name: str, *cases: tuple[Sequence[float], Sequence[float]]) -> Family:
    """The arguments are the bounds, and then the part's."""
    part = scalar(name)
    gap = 1 if part.held else 0

    def mass(start: Any, end: Any, own: Sequence[Any]) -> Any:
        if part.cdf(*own, start) < 0.5:
            return part.cdf(*own, end) - part.cdf(*own, start)
        return part.ccdf(*own, start) - part.ccdf(*own, end)

    return Family(
        "truncated",
        "lower upper",
        cases,
        lambda low, high, *a: part.density(*a) / mass(low - gap, high, a[:-1]),
        lambda low, high, *a: mass(low - gap, a[-1], a[:-1]) / mass(low - gap, high, a[:-1]),
        lambda low, high, *a: mass(a[-1], high, a[:-1]) / mass(low - gap, high, a[:-1]),
        held=part.held and f"lower upper {part.held}",
        parts=[part],
    )


def censored(name: str, *cases: Sequence[float]) -> Family:
    """The arguments are the bounds, which are also the outcomes, and then the part's."""
    part = scalar(name)
    gap = 1 if part.held else 0
    return Family(
        "censored",
        "lower upper",
        [(arguments, arguments[:2]) for arguments in cases],
        lambda low, high, *a: part.cdf(*a) if a[-1] == low else part.ccdf(*a[:-1], high - gap),
        held="lower upper n x",
        parts=[part],
    )


def zero_inflated(name: str, *cases: tuple[Sequence[float], Sequence[float]]) -> Family:
    part = scalar(name)

    def density(p: Any, *a: Any) -> Any:
        return (p if a[-1] == 0 else 0) + ((1 - p) * part.density(*a) if part.held or a[-1] != 0 else 0)

    def above(p: Any, *a: Any) -> Any:
        return (1 - p) * part.ccdf(*a)

    cdf, ccdf = (lambda p, *a: p + (1 - p) * part.cdf(*a), above) if part.held else (None, None)
    return Family("zero_inflated", "p_zero", cases, density, cdf, ccdf, held="n x", parts=[part])


def mixture(first: str, second: str, *cases: tuple[Sequence[Any], Sequence[float]]) -> Family:
    parts = [scalar(first), scalar(second)]
    split = len(parts[0].all_parameters())

    def mixed(function: str) -> Formula:
        one, other = (getattr(part, function) for part in parts)
        return lambda w, *a: w[0] * one(*a[:split], a[-1]) + w[1] * other(*a[split:])

    held = f"weights {parts[0].held}"
    return Family("mixture", "weights", cases, mixed("density"), mixed("cdf"), mixed("ccdf"), held, parts)


def ordered(name: str, *cases: tuple[Sequence[Any], Sequence[Sequence[float]]]) -> Family:
    """Elements with lists for arguments are unlike. Those that share theirs gain a constant, K!."""
    part = scalar(name)
    are_alike = not isinstance(cases[0][0][0], list)

    def density(*a: Any) -> Any:
        x = a[-1]
        own = ([arg if are_alike else arg[k] for arg in a[:-1]] for k in range(len(x)))
        product = mp.fprod(part.density(*arguments, each) for arguments, each in zip(own, x, strict=True))
        return product * (mp.factorial(len(x)) if are_alike else 1)

    return Family("ordered", "", cases, density, held=part.parameters if are_alike else "", parts=[part])


def composite() -> Iterator[Family]:
    yield truncated(
        "normal",
        ((300, 301, 1, 2), [300.001, 300.9]),
        ((-2e4, -1e4, 1, 2), [-10000.001]),
        ((1, 3, 2, 1e6), [1.5]),
        ((1, 3, 0.5, 1e15), [1.5]),
        ((4e9, 4e9 + 2, 4e9 + 1, 0.5), [4e9 + 0.5]),
    )
    yield truncated("student_t", ((1e9, 1e10, 2.5, 1, 2), [2e9]), ((1, 3, 4, 2, 1e15), [1.5]))
    yield truncated("cauchy", ((1e9, 2e9, 1, 2), [1.5e9]), ((1, 3, 1e15, 2), [1.5]))
    yield truncated("logistic", ((900, 901, 1, 1), [900.5]), ((1, 3, 2, 1e15), [1.5]))
    yield truncated("exponential", ((1, 3, 1e-3), [1.001]), ((1, 3, 1e15), [1.5]))
    yield truncated("gamma", ((1e-9, 2e-9, 300, 1), [1.999e-9]), ((1, 3, 1e-12, 1), [1.5]))
    yield truncated("lognormal", ((1e30, 1e31, 1, 0.5), [1.01e30]), ((1, 3, 1, 1e12), [1.5]))
    yield truncated("weibull", ((3, 4, 7, 1), [3.0001]), ((1, 3, 1e-12, 2), [1.5]))
    yield truncated("poisson", ((1, 9, 1e-30), [1, 3]), ((2, 9, 1e6), [2, 8]))
    yield truncated("neg_binomial", ((1, 900, 5, 1e-12), [1, 30]), ((1, 9, 1e-20, 2), [1, 3]))
    yield censored("normal", (-1e5, 1e5, 1, 2), (1e4, 2e4, 1, 2))
    yield censored("weibull", (1e-40, 9, 40, 2))
    yield censored("gamma", (1e-40, 1e5, 300, 2))
    yield censored("poisson", (1, 2000, 1e-30), (3, 9, 1e9))
    yield zero_inflated("poisson", ((1e-90, 900), [0, 3]), ((1 - 1e-6, 1e-30), [0, 3]))
    yield zero_inflated("neg_binomial", ((1e-30, 4e9, 9), [0, 7]))
    yield zero_inflated("lognormal", ((1e-90, 0.4, 1e-3), [0, 1e90]))
    yield mixture(
        "normal",
        "normal",
        (([1e-200, 1], 1, 1e3, 2, 1e-3), [2.001, 2.04, -1e7]),
        (([0.5, 0.5], -1e5, 1, 1e5, 1), [1e-5, 3e5]),
    )
    yield mixture("gamma", "lognormal", (([0.25, 0.75], 1e-8, 4e9, 0.4, 1e-3), [1e-40, 1.5, 1e14]))
    yield mixture("poisson", "geometric", (([0.25, 0.75], 1e-90, 1 - 1e-6), [0, 2000]))
    yield ordered(
        "normal",
        ((4e9, 2.0), [[4e9 - 2e5, 4e9 + 1, 4e9 + 1.000001]]),
        ((3e-12, 1e-12), [[-1e-7, 2e-12, 1e-7]]),
        ((1.0, 1e30), [[1e29 * k for k in range(-90, 90)]]),  # 180! overflows.
    )
    yield ordered("normal", (([1e-12, 4e9, -5], [1e-12, 2, 1e30]), [[2e-12, 4e9 + 1, 1e31], [-1e-7, 3, 4]]))
    yield ordered("cauchy", ((1.0, 1e-12), [[-1e30, 1.5, 1e30]]))
    yield ordered("gamma", ((1e-8, 4e9), [[1e-40, 1.5, 1e14]]), ((300, 1e-12), [[1e-40, 3e-10, 1e-7]]))
    yield ordered("gamma", (([1e-8, 300], [4e9, 1e-12]), [[1e-40, 3e-10], [1, 2]]))
    yield ordered("beta", ((1e-6, 900), [[1e-90, 1e-3, 1 - 2**-30]]))
    yield Family(
        "ordered_logistic",
        "eta cutpoints",
        [((eta, [-1, 1, 1 + 2**-20, 900]), [1, 3, 4]) for eta in (-1e5, 0.5, 1e5)],
        lambda eta, c, k: logistic_between([-mp.inf, *c][int(k) - 1] - eta, c[int(k) - 1] - eta),
        held="x",
    )


def logistic_between(a: Any, b: Any) -> Any:
    return logistic_between(-b, -a) if a > 0 else 1 / (1 + mp.exp(-b)) - 1 / (1 + mp.exp(-a))


def multivariate() -> Iterator[Family]:
    def distance(x: Any, mean: Any, cov: Any) -> Any:
        return ((x - mean).T * mp.inverse(cov) * (x - mean))[0]

    def normal(mean: Any, cov: Any, x: Any) -> Any:
        return mp.exp(-distance(x, mean, cov) / 2) / mp.sqrt(mp.det(2 * mp.pi * cov))

    def student_t(df: Any, mean: Any, cov: Any, x: Any) -> Any:
        return (1 + distance(x, mean, cov) / df) ** (-df / 2 - 1) / mp.sqrt(mp.det(2 * mp.pi * cov))

    def wishart(df: Any, scale: Any, x: Any) -> Any:
        ratio = mp.inverse(scale) * x
        constant = mp.sqrt(mp.pi) * mp.gamma(df / 2) * mp.gamma((df - 1) / 2) * mp.det(2 * scale) ** (df / 2)
        return mp.det(x) ** ((df - 3) / 2) * mp.exp(-(ratio[0, 0] + ratio[1, 1]) / 2) / constant

    def dirichlet(alpha: Any, x: Any) -> Any:
        terms = (share ** (a - 1) / mp.gamma(a) for a, share in zip(alpha, x, strict=True))
        return mp.gamma(sum(alpha)) * mp.fprod(terms)

    def multinomial(p: Any, x: Any) -> Any:
        terms = (share**k / mp.factorial(k) for share, k in zip(p, x, strict=True))
        return mp.factorial(sum(x)) * mp.fprod(terms)

    def matrix(a: float, b: float, correlation: float) -> list[list[float]]:
        return [[a * a, a * b * correlation], [a * b * correlation, b * b]]

    # All have two dimensions, or three categories.
    matrices = [matrix(1e-12, 4e9, 0.5), matrix(1, 2, 0.9999), matrix(1e-20, 1e-20, -0.5)]
    spreads = [(([1e-12, 4e9], m), [[2e-12, 4e9 + 1], [-1e3, 1e15]]) for m in matrices]
    yield Family("mv_normal", "mean cov", spreads, normal)
    yield Family("mv_normal", "mean precision", spreads, lambda m, p, x: normal(m, mp.inverse(p), x))
    yield Family(
        "mv_student_t",
        "df location scale",
        [((df, [1, 2], matrices[0]), [[1, 3], [1e60, -5]]) for df in (1e-3, 2.5, 1e12)],
        student_t,
    )
    dfs = (1.0001, 3e3)
    pairs = [((df, m), [matrices[0], matrix(50, 60, 0.1)]) for df in dfs for m in matrices[:2]]
    yield Family("wishart", "df scale", pairs, wishart)
    yield Family(
        "inv_wishart",
        "df scale",
        pairs,
        lambda df, scale, x: wishart(df, mp.inverse(scale), mp.inverse(x)) / mp.det(x) ** 3,
    )
    yield Family(
        "lkj",
        "size eta",
        [((2, eta), [matrix(1, 1, r) for r in (1e-3, -0.9999)]) for eta in (1e-9, 3, 1e5)],
        lambda _, eta, x: mp.det(x) ** (eta - 1) / mp.beta(0.5, eta),
        held="size x",
    )
    shares = [[0.125, 0.375, 0.5], [1e-90, 0.5, 0.5]]
    alphas = ([1e-12, 1e-9, 1e-6], [1e-3, 900, 2])
    yield Family("dirichlet", "alpha", [((alpha,), shares) for alpha in alphas], dirichlet, held="x")
    yield Family("dirichlet", "alpha", [(([1e7, 3e7, 4e7],), shares)], dirichlet, held="x", saddle=True)
    tallies = [[0, 3, 2000], [1e12, 3e12, 4e12]]
    yield Family("multinomial", "p", [((p,), tallies) for p in shares], multinomial, held="p x")
    yield Family("categorical", "p", [((shares[1],), [1, 3])], lambda p, k: p[int(k) - 1], held="p x")


def figures(family: Family, formula: Formula, point: Sequence[Any]) -> Iterator[str]:
    def figure(y: Any) -> str:
        return f"{float(y) if abs(y) > 1e-30 else 0:.13g}"

    at = [mp.matrix(x) if isinstance(x, list) else mp.mpf(x) for x in point]
    value = mp.log(formula(*at))
    yield figure(value)
    step = mp.mpf(10) ** -35
    for i, name in enumerate([*family.all_parameters(), "x"]):
        if name in family.held.split():
            yield "-"
        else:
            yield figure((mp.log(formula(*at[:i], at[i] * (1 + step), *at[i + 1 :])) - value) / step)


def lines(family: Family) -> Iterator[str]:
    for arguments, outcomes in family.cases:
        yield f"{'saddle' if family.saddle else 'case'} {family.text(iter(arguments))}"
        for x in outcomes:
            for name, formula in (("density", family.density), ("cdf", family.cdf), ("ccdf", family.ccdf)):
                if formula:
                    yield f"{name} {written(x)} " + " ".join(figures(family, formula, [*arguments, x]))


def main() -> None:
    families = (*on_the_line(), *positive(), *counts(), *huge_shapes(), *composite(), *multivariate())
    table = [line for family in families for line in lines(family)]
    Path(__file__).with_suffix(".txt").write_text("\n".join(table) + "\n")


if __name__ == "__main__":
    main()
