"""A regression for each distribution of likelihoods.toml, plain and censored."""

import re
import tomllib
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ..case import Array
from .problem import Problem, predictors, seeded
from .shapes import Shape

ROWS = 20_000
SHARE_CENSORED = 0.3

MODEL = """data y
data X = columns("x*")
a ~ normal(0, 1)
b[cols(X)] ~ normal(0, 1)
c ~ normal(0, 1)
eta = a + X @ b
m = exp(eta)
p = inv_logit(eta)
s = exp(c)
y ~ {}
"""

Forms = Mapping[str, Any]  # one distribution's entry


def stan_block(term: str, design: str, outcome: str) -> str:
    """Adds `term`, on these rows, and computes only what it uses."""
    term = re.sub(r"\by\b", outcome, re.sub(r"\bX\b", design, term))
    used = set(re.findall(r"\w+", term))
    used |= {"eta"} if used & {"m", "p"} else set()
    vectors = {"eta": f"a + {design} * b", "m": "exp(eta)", "p": "inv_logit(eta)"}
    lines = [f"vector[rows({design})] {name} = {value};" for name, value in vectors.items() if name in used]
    return f"{{ real s = exp(c); {' '.join(lines)} target += {term}; }}"


def stan_statements(forms: Forms, discrete: bool, censored: bool) -> str:
    name, _, arguments = forms.get("stan", "").partition("(")
    density = forms.get("stan_density", f"{name}_{'lupmf' if discrete else 'lupdf'}(y | {arguments}")
    tail = forms.get("stan_tail", f"{name}_lccdf(y - {int(discrete)} | {arguments}")
    if not censored:
        return stan_block(density, "X", "y")
    return tail and stan_block(density, "X", "y") + stan_block(tail, "beyond", "limit")


def numpyro_law(jax: Any, form: str, a: Any, b: Any, c: Any, x: Array) -> Any:
    import numpyro.distributions

    eta, exp = a + x @ b, jax.numpy.exp
    names = {"eta": eta, "m": exp(eta), "p": jax.nn.sigmoid(eta), "s": exp(c), "stack": jax.numpy.stack}
    return eval(form, vars(numpyro.distributions) | names)


def mass_below(jax: Any, law: Any, limit: float) -> Any:
    """Small counts are summed, which is quicker than their cdfs, and has a gradient where those have none."""
    if isinstance(limit, int):
        return jax.numpy.exp(law.log_prob(np.arange(limit)[:, None])).sum(axis=0)
    return law.cdf(limit)


def regression(forms: Forms, censored: bool, rows: int) -> Problem:
    rng = seeded(rows)
    x = predictors(rng, rows, 2)
    eta = 0.6 + x @ [0.3, -0.2]
    truth = {"eta": eta, "m": np.exp(eta), "p": 1 / (1 + np.exp(-eta)), "s": 1.8}
    y = eval(forms["draw"], {"rng": rng, "n": rows, **truth})
    discrete = y.dtype.kind == "i"
    # Above the least value, or every row of a small sample might be censored.
    limit = max(np.quantile(y, 1 - SHARE_CENSORED, method="higher"), np.unique(y)[1]).item()
    seen = y < limit if censored else np.full(rows, True)

    def likelihood(jax: Any, a: Any, b: Any, c: Any) -> Any:
        law = partial(numpyro_law, jax, forms["numpyro"], a, b, c)
        tail = jax.numpy.log1p(-mass_below(jax, law(x[~seen]), limit)).sum() if censored else 0
        return law(x[seen]).log_prob(y[seen]).sum() + tail

    return Problem(
        MODEL.format(f"censored({forms['bmi']}, upper = {limit!r})" if censored else forms["bmi"]),
        {"y": np.where(seen, y, limit), "x": x},
        {"a": None, "b": 2, "c": None},
        stan_statements(forms, discrete, censored),
        {"X": x[seen], "y": y[seen]} | ({"beyond": x[~seen], "limit": limit} if censored else {}),
        likelihood if "numpyro" in forms else None,
    )


REGRESSIONS = [
    Shape(
        f"`{name}`{', censored' * censored}",
        "rows",
        ROWS,
        partial(regression, forms, censored),
        fit_shrink=10,
    )
    for name, forms in tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8")).items()
    for censored in ([False, True] if forms.get("censor", True) else [False])
]
