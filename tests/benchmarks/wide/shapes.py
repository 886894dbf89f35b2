"""Models that are large in one way each. The peers' versions are vectorised and summed out by hand."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ..case import Array
from .problem import Problem, coin_flips, predictors, seeded

STATES = 20

# For a model whose whole fit takes minutes. The steps are capped, so the growth is that of a step.
SHORT_RUN = ("--method=nuts", "--warmup=40", "--draws=20", "--max-depth=4")


@dataclass(frozen=True)
class Shape:
    name: str
    unit: str
    size: int  # the larger of the two
    make: Callable[[int], Problem]
    options: tuple[str, ...] = ()
    job_growth: int = 10  # of the arithmetic, with ten times the size
    bound_by_blas: bool = False
    fit_shrink: int = 1  # how many times smaller the whole fits are, to stay quick


def bernoulli_logit(jax: Any, y: Array, log_odds: Any) -> Any:
    return -jax.nn.softplus((1 - 2 * y) * log_odds).sum()


def normal(jax: Any, residuals: Any, log_sd: Any) -> Any:
    return -0.5 * (residuals**2).sum() * jax.numpy.exp(-2 * log_sd) - residuals.size * log_sd


def logistic(rows: int, width: int = 5) -> Problem:
    rng = seeded(rows + width)
    x = predictors(rng, rows, width)
    y = coin_flips(rng, x @ rng.normal(0, width**-0.5, width) - 0.4)
    return Problem(
        'data y\ndata X = columns("x*")\na ~ normal(0, 1)\nb[cols(X)] ~ normal(0, 1)\n'
        "y ~ bernoulli(inv_logit(a + X @ b))\n",
        {"y": y, "x": x},
        {"a": None, "b": width},
        "y ~ bernoulli_logit_glm(X, a, b);",
        {"y": y, "X": x},
        lambda jax, a, b: bernoulli_logit(jax, y, a + x @ b),
    )


def grouped(levels: int, counts: bool) -> Problem:
    """Five rows for each level, in no order."""
    rng = seeded(levels)
    g = rng.permutation(5 * levels) % levels
    effect = rng.normal(1, 0.6, levels)[g]
    y = rng.poisson(np.exp(effect)) if counts else rng.normal(effect, 0.8).round(4)

    def likelihood(jax: Any, a: Any, t: Any, z: Any, s: Any = None) -> Any:
        eta = (a + jax.numpy.exp(t) * z)[g]
        return (y * eta - jax.numpy.exp(eta)).sum() if counts else normal(jax, y - eta, s)

    stan_law = "poisson_log(m[g])" if counts else "normal(m[g], exp(s))"
    outcome = "y ~ poisson(exp(eta))" if counts else "s ~ normal(0, 1)\ny ~ normal(eta, exp(s))"
    return Problem(
        "data g, y\na ~ normal(0, 1)\nt ~ normal(0, 1)\nz[g] ~ normal(0, 1)\n"
        f"eta = a + exp(t) * z[g]\n{outcome}\n",
        {"g": g, "y": y},
        {"a": None, "t": None, "z": levels} | ({} if counts else {"s": None}),
        f"vector[{levels}] m = a + exp(t) * z; y ~ {stan_law};",
        {"g": g + 1, "y": y},
        likelihood,
    )


def crossed(rows: int) -> Problem:
    """Each person answers 20 items, and each item has 100 answers."""
    rng = seeded(rows)
    people, items = max(rows // 20, 2), max(rows // 100, 2)
    person, item = rng.permutation(rows) % people, rng.permutation(rows) % items
    y = coin_flips(rng, rng.normal(0.3, 1, people)[person] + rng.normal(0, 0.7, items)[item])
    return Problem(
        "data person, item, y\na ~ normal(0, 1)\ns ~ normal(0, 1)\nt ~ normal(0, 1)\n"
        "u[person] ~ normal(0, 1)\nv[item] ~ normal(0, 1)\n"
        "y ~ bernoulli(inv_logit(a + exp(s) * u[person] + exp(t) * v[item]))\n",
        {"person": person, "item": item, "y": y},
        {"a": None, "s": None, "t": None, "u": people, "v": items},
        "y ~ bernoulli_logit((a + exp(s) * u)[person] + (exp(t) * v)[item]);",
        {"person": person + 1, "item": item + 1, "y": y},
        lambda jax, a, s, t, u, v: bernoulli_logit(
            jax, y, (a + jax.numpy.exp(s) * u)[person] + (jax.numpy.exp(t) * v)[item]
        ),
    )


def recurrence(steps: int, saturating: bool) -> Problem:
    """A store that is filled by an input and leaks, measured with noise."""
    rng = seeded(steps)
    x = predictors(rng, steps)
    store = np.zeros(steps)
    for t in range(1, steps):
        store[t] = 0.7 * (np.tanh(store[t - 1]) if saturating else store[t - 1]) + 0.5 * x[t]
    y = rng.normal(store, 0.6).round(4)

    def likelihood(jax: Any, k: Any, b: Any, s: Any) -> Any:
        keep = jax.nn.sigmoid(k)

        def step(last: Any, inflow: Any) -> tuple[Any, Any]:
            now = keep * (jax.numpy.tanh(last) if saturating else last) + inflow
            return now, now

        return normal(jax, y - jax.numpy.append(0, jax.lax.scan(step, 0.0, b * x[1:])[1]), s)

    def update(last: str) -> str:
        return f"keep * {f'tanh({last})' if saturating else last} + b * x[t]"

    return Problem(
        "data x, y\nk ~ normal(0, 1)\nb ~ normal(0, 1)\ns ~ normal(0, 1)\nkeep = inv_logit(k)\nm[1] = 0\n"
        f"for t in 2..length(y) {{\n  m[t] = {update('m[t - 1]')}\n}}\ny ~ normal(m, exp(s))\n",
        {"x": x, "y": y},
        {"k": None, "b": None, "s": None},
        # With a vector for m, stanli's time to read this grows as the square of the steps.
        "real keep = inv_logit(k); real m = 0; real squares = square(y[1]);\n"
        f"for (t in 2:N) {{ m = {update('m')}; squares += square(y[t] - m); }}\n"
        "target += -0.5 * squares * exp(-2 * s) - N * s;",
        {"N": steps, "x": x, "y": y},
        likelihood,
    )


def hidden_chain(steps: int) -> Problem:
    """State k has a level near 4k, and moves to near states more often than to far ones."""
    rng = seeded(steps)
    ladder = np.arange(1.0, STATES + 1)
    distance = abs(ladder[:, None] - ladder)
    path = [rng.randint(STATES)]
    for _ in range(1, steps):
        weights = np.exp(-0.6 * distance[path[-1]])
        path.append(rng.choice(STATES, p=weights / weights.sum()))
    y = rng.normal(rng.normal(4 * ladder, 0.5)[path], 1.2).round(4)

    def likelihood(jax: Any, d: Any, s: Any, z: Any) -> Any:
        exp = jax.numpy.exp
        move = jax.nn.softmax(-exp(d) * distance)
        emissions = exp(-0.5 * ((y[:, None] - 4 * ladder - 0.5 * z) * exp(-s)) ** 2)

        def step(belief: Any, emission: Any) -> tuple[Any, Any]:
            joint = belief * emission
            return joint @ move / joint.sum(), joint.sum()

        return jax.numpy.log(jax.lax.scan(step, np.ones(STATES) / STATES, emissions)[1]).sum() - steps * s

    return Problem(
        f"data y\nK = {STATES}\nd ~ normal(0, 1)\ns ~ normal(0, 1)\nz[1..K] ~ normal(0, 1)\n"
        "level = 4 * (1..K) + 0.5 * z\nmove = softmax(-exp(d) * [abs(i - j) for i in 1..K, j in 1..K])\n"
        "state[1] ~ categorical(ones(K) / K)\n"
        "for t in 2..length(y) {\n  state[t] ~ categorical(move[state[t - 1]])\n}\n"
        "y ~ normal(level[state], exp(s))\n",
        {"y": y},
        {"d": None, "s": None, "z": STATES},
        """matrix[K, K] into;
        vector[K] level = (4 * ladder + 0.5 * z) * exp(-s);
        vector[N] scaled = y * exp(-s);
        vector[K] belief = rep_vector(1.0 / K, K);
        for (k in 1:K) into[:, k] = softmax(-exp(d) * distance[:, k]);
        for (t in 1:N) {
          vector[K] joint = belief .* exp(-0.5 * square(scaled[t] - level));
          real total = sum(joint);
          target += log(total);
          belief = into * joint / total;
        }
        target += -N * s;""",
        {"N": steps, "K": STATES, "y": y, "ladder": ladder, "distance": distance},
        likelihood,
    )


def gaussian_process(points: int) -> Problem:
    rng = seeded(points)
    x = np.sort(rng.uniform(0, 30, points)).round(4)
    y = rng.normal(np.sin(x) + 0.5 * np.cos(0.37 * x), 0.4).round(4)

    def likelihood(jax: Any, h: Any, r: Any, s: Any) -> Any:
        exp = jax.numpy.exp
        kernel = exp(2 * h - 0.5 * (x[:, None] - x) ** 2 * exp(-2 * r)) + exp(2 * s) * np.eye(points)
        return jax.scipy.stats.multivariate_normal.logpdf(y, np.zeros(points), kernel)

    return Problem(
        "data x, y\nn = length(x)\nh ~ normal(0, 1)\nr ~ normal(0, 1)\ns ~ normal(0, 1)\n"
        "K = [exp(h)^2 * exp(-0.5 * ((x[i] - x[j]) / exp(r))^2) for i in 1..n, j in 1..n]\n"
        "y ~ mv_normal(zeros(n), K + exp(s)^2 * identity(n))\n",
        {"x": x, "y": y},
        {"h": None, "r": None, "s": None},
        "matrix[N, N] K = add_diag(gp_exp_quad_cov(to_array_1d(x), exp(h), exp(r)), exp(2 * s));\n"
        "y ~ multi_normal_cholesky(rep_vector(0, N), cholesky_decompose(K));",
        {"N": points, "x": x, "y": y},
        likelihood,
    )


def network(statements: int) -> Problem:
    """For each node a prior, a formula in two earlier nodes and a measurement, as a program might write."""
    nodes = statements // 3
    rng = seeded(nodes)
    y = rng.normal(0, 1.3, nodes).round(4)
    ours, theirs = ["data y"], []
    for i in range(1, nodes + 1):
        j, k = rng.randint(1, max(i, 2), 2)
        links = [f"0.5 * tanh(m{j} - m{k})", f"0.4 * m{j} + 0.3 * m{k}", f"inv_logit(m{j}) * sin(m{k})"]
        formula = f"m{i} = p{i} + {rng.choice(links) if i > 1 else 0}"
        law = rng.choice([f"normal(m{i}, 0.8)", f"student_t(5, m{i}, 0.7)", f"logistic(m{i}, 0.5)"])
        ours += [f"p{i} ~ normal(0, 1)", formula, f"y[{i}] ~ {law}"]
        theirs += [f"real {formula};", f"y[{i}] ~ {law};"]
    parameters = dict.fromkeys(f"p{i}" for i in range(1, nodes + 1))
    return Problem("\n".join(ours) + "\n", {"y": y}, parameters, "\n".join(theirs), {"y": y})


BRANCHES = """data x, y
a ~ normal(0, 1)
b ~ normal(0, 1)
s ~ normal(0, 1)
{start}
for i in 1..length(y) {{
  if {condition} {{
    y[i] ~ student_t(4, a, exp(s))
    {high}
  }} else {{
    y[i] ~ normal(a + b * x[i], exp(s))
    {low}
  }}
}}
"""


def branches(passes: int, carried: bool) -> Problem:
    """Each pass picks its likelihood by its row, or else by a stock that earlier passes filled or emptied.

    The peers are given the rows of each branch.
    """
    rng = seeded(passes)
    x = predictors(rng, passes)
    high = x > 0.5
    model = BRANCHES.format(start="", condition="x[i] > 0.5", high="", low="")
    if carried:
        stock = 0.0
        for i in range(passes):
            high[i] = stock > 2
            stock = 0 if high[i] else stock + abs(x[i])
        updates = {"high": "stock[i + 1] = 0", "low": "stock[i + 1] = stock[i] + abs(x[i])"}
        model = BRANCHES.format(start="stock[1] = 0", condition="stock[i] > 2", **updates)
    y = (0.3 + 0.8 * np.where(high, rng.standard_t(4, passes), rng.normal(x))).round(4)
    return Problem(
        model,
        {"x": x, "y": y},
        {"a": None, "b": None, "s": None},
        "high ~ student_t(4, a, exp(s)); low ~ normal(a + b * x, exp(s));",
        {"high": y[high], "low": y[~high], "x": x[~high]},
        lambda jax, a, b, s: (
            jax.scipy.stats.t.logpdf(y[high], 4, a, jax.numpy.exp(s)).sum()
            + normal(jax, y[~high] - a - b * x[~high], s)
        ),
    )


SHAPES = [
    Shape("Logistic regression", "rows", 10**6, logistic),
    Shape("Normal hierarchy", "levels", 10**5, partial(grouped, counts=False), ("--keep=a,t,s",)),
    Shape("Poisson hierarchy", "levels", 10**5, partial(grouped, counts=True), SHORT_RUN),
    Shape("Crossed effects", "rows", 10**5, crossed, SHORT_RUN),
    Shape(
        "Wide regression of 5,000 rows",
        "predictors",
        500,
        partial(logistic, 5000),
        SHORT_RUN,
        bound_by_blas=True,
    ),
    Shape("Linear recurrence", "steps", 10**5, partial(recurrence, saturating=False)),
    Shape("Nonlinear recurrence", "steps", 10**5, partial(recurrence, saturating=True), SHORT_RUN),
    Shape(f"Hidden chain of {STATES} states", "steps", 10_000, hidden_chain, SHORT_RUN),
    Shape(
        "Gaussian process",
        "points",
        1000,
        gaussian_process,
        ("--method=map",),
        job_growth=1000,
        bound_by_blas=True,
    ),
    Shape("Generated network", "statements", 5000, network, SHORT_RUN),
    Shape("Loop with a condition on its row", "passes", 10**5, partial(branches, carried=False)),
    Shape("Loop with a condition on earlier passes", "passes", 20_000, partial(branches, carried=True)),
]
