"""Each scalar distribution at extreme arguments, by mpmath: python3 tests/reference/extremes.py

Writes extremes.txt beside this file. A `case` line names a distribution. Each line after it is

    FUNCTION X VALUE SLOPES

where FUNCTION is density, cdf or ccdf, VALUE is its logarithm, and SLOPES are the derivatives of that
in the log of each continuous argument's size, and then in that of X if it is continuous.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import mpmath as mp

mp.mp.dps = 80
Formula = Callable[..., Any]  # Of the arguments, and then x.


@dataclass
class Family:
    name: str
    parameters: str
    cases: Sequence[tuple[Sequence[float], Sequence[float]]]  # Arguments, and the outcomes to try with them.
    density: Formula
    cdf: Formula | None = None
    ccdf: Formula | None = None
    discrete: bool = False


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


def counts() -> Iterator[Family]:
    yield Family(
        "poisson",
        "rate",
        [((rate,), [0, 3, 2000]) for rate in (1e-90, 1900.0, 1e12)],
        lambda rate, k: gamma_density(k + 1, rate),
        lambda rate, k: gamma_q(k + 1, rate),
        lambda rate, k: gamma_p(k + 1, rate),
        discrete=True,
    )
    yield Family(
        "binomial",
        "n p",
        [((3000, p), [0, 1400, 2999]) for p in (1e-90, 0.5, 1 - 1e-6)] + [((4e9, 1e-9), [0, 30])],
        lambda n, p, k: mp.binomial(n, k) * p**k * (1 - p) ** (n - k),
        lambda n, p, k: beta_p(n - k, k + 1, 1 - p, p),
        lambda n, p, k: beta_p(k + 1, n - k, p, 1 - p),
        discrete=True,
    )
    yield Family(
        "geometric",
        "p",
        [((p,), [0, 4e9]) for p in (1e-40, 1e-9, 1 - 1e-6)],
        lambda p, k: p * (1 - p) ** k,
        lambda p, k: -mp.expm1((k + 1) * mp.log1p(-p)),
        lambda p, k: (1 - p) ** (k + 1),
        discrete=True,
    )
    yield Family(
        "neg_binomial",
        "mean dispersion",
        [((m, r), [0, 7, 900]) for m, r in ((1e-30, 2.0), (5.0, 1e-8), (5.0, 1e12), (4e9, 0.5))],
        lambda m, r, k: mp.rf(r, k) / mp.factorial(k) * (r / (r + m)) ** r * (m / (r + m)) ** k,
        lambda m, r, k: beta_p(r, k + 1, r / (r + m), m / (r + m)),
        lambda m, r, k: beta_p(k + 1, r, m / (r + m), r / (r + m)),
        discrete=True,
    )
    yield Family(
        "beta_binomial",
        "n a b",
        [((50, a, b), [0, 20, 50]) for a, b in ((1e-12, 1e-9), (1e-6, 1e9), (2e12, 3e12))],
        lambda n, a, b, k: mp.binomial(n, k) * mp.beta(k + a, n - k + b) / mp.beta(a, b),
        discrete=True,
    )


def figures(family: Family, formula: Formula, point: Sequence[float]) -> Iterator[Any]:
    at = [mp.mpf(x) for x in point]
    value = mp.log(formula(*at))
    yield value
    step = mp.mpf(10) ** -35
    for i, name in enumerate([*family.parameters.split(), "x"]):
        if name != "n" and not (name == "x" and family.discrete):
            yield (mp.log(formula(*at[:i], at[i] * (1 + step), *at[i + 1 :])) - value) / step


def lines(family: Family) -> Iterator[str]:
    for arguments, outcomes in family.cases:
        named = " ".join(
            f"{name} {value!r}" for name, value in zip(family.parameters.split(), arguments, strict=True)
        )
        yield f"case {family.name} ( {named} )"
        for x in outcomes:
            for name, formula in (("density", family.density), ("cdf", family.cdf), ("ccdf", family.ccdf)):
                if formula:
                    found = figures(family, formula, [*arguments, x])
                    yield f"{name} {x!r} " + " ".join(
                        f"{float(y) if abs(y) > 1e-30 else 0:.13g}" for y in found
                    )


def main() -> None:
    table = [line for family in (*on_the_line(), *positive(), *counts()) for line in lines(family)]
    Path(__file__).with_suffix(".txt").write_text("\n".join(table) + "\n")


if __name__ == "__main__":
    main()
