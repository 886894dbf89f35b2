"""Every command and output of the program, each beside a peer or a baseline."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ..settings import CHAINS, CORES, DRAWS
from ..workloads import ROWS_PER_GROUP
from . import baselines, methods
from .bench import Bench
from .problem import Problem, coin_flips, predictors, seeded
from .races import BASELINE, Race, Rival
from .shapes import grouped, logistic

REPLICATES = 40
POINT = {"a": 0.1, "b": [0.1, 0.2, 0.3, 0.4, 0.5]}  # of the logistic regression

LINE = """data y
data X = columns("{}")
a ~ normal(0, {sd})
b[cols(X)] ~ normal(0, {sd})
y ~ normal(a + X @ b, s)
"""


def line(rows: int, conjugate: bool = False, columns: str = "x*", seed: int = 0) -> Problem:
    """A regression whose fit is cheap at any size, so that what follows the fit is what is timed."""
    rng = seeded(rows + seed)
    x = predictors(rng, rows, 4)
    y = rng.normal(0.5 + x @ [0.8, -0.4, 0.2, 0], 1.3).round(4)
    noise = "v ~ inv_gamma(2, 2)\ns = sqrt(v)\n" if conjugate else "s ~ half_normal(2)\n"
    return Problem(noise + LINE.format(columns, sd="2 * s" if conjugate else "2"), {"y": y, "x": x})


def coins(rows: int, model: str = "data y\np ~ beta(1, 1)\ny ~ bernoulli(p)\n") -> Problem:
    rng = seeded(rows)
    g = rng.permutation(rows) // ROWS_PER_GROUP
    return Problem(model, {"g": g, "y": coin_flips(rng, rng.normal(size=rows)[g])})


def hierarchy(rows: int) -> Problem:
    return grouped(rows // 5, counts=False)


def two_lines(rows: int) -> list[Path]:
    """The data, then a model with all the predictors and a model with one."""
    return [line(rows).table(), *(line(rows, columns=columns).files()[0] for columns in ("x*", "x1"))]


def beside_baseline(seconds: float, name: str, *parts: float) -> Race:
    return Race(seconds, Rival(name, sum(parts), BASELINE))


def beside_reading(make: Callable[[int], Problem], arguments: list[str], bench: Bench, rows: int) -> Race:
    model, table = make(rows).files()
    cost, _ = bench.bmi(*arguments, model, table)
    return beside_baseline(
        cost.seconds, "reading", baselines.starting(bench), baselines.reading(bench, table)
    )


def evidence(bench: Bench, rows: int) -> Race:
    inputs = logistic(rows).files()
    cost, _ = bench.bmi("run", *inputs, "--evidence")
    return beside_baseline(cost.seconds, "the fit", bench.bmi("run", *inputs)[0].seconds)


def html(bench: Bench, rows: int) -> Race:
    inputs = hierarchy(rows).files()
    cost, _ = bench.bmi("run", *inputs, "--html", bench.scratch / "report.html")
    return beside_baseline(cost.seconds, "the fit", bench.bmi("run", *inputs)[0].seconds)


def out(bench: Bench, rows: int) -> Race:
    inputs, draws = hierarchy(rows).files(), bench.scratch / "draws.csv"
    cost, _ = bench.bmi("run", *inputs, "--out", draws)
    fit, _ = bench.bmi("run", *inputs)
    return beside_baseline(cost.seconds, "the fit, writing", fit.seconds, baselines.writing(bench, draws))


def stored_fit(bench: Bench, rows: int) -> Race:
    problem, draws = hierarchy(rows), bench.scratch / "draws.csv"
    bench.bmi("run", *problem.files(), "--out", draws)
    cost, _ = bench.bmi("run", *problem.files(), "--fit", draws)
    sorting = baselines.arithmetic(bench, problem.point().size * CHAINS * DRAWS, baselines.sorting)
    parts = baselines.starting(bench), baselines.reading(bench, draws), sorting
    return beside_baseline(cost.seconds, "reading, sorting", *parts)


def by_group(bench: Bench, rows: int) -> Race:
    cost, _ = bench.bmi("run", *coins(rows).files(), "--by=g", "--json")
    joint = coins(rows, "data g, y\np[g] ~ beta(1, 1)\ny ~ bernoulli(p[g])\n")
    return beside_baseline(
        cost.seconds, "one model of all", bench.bmi("run", *joint.files(), "--json")[0].seconds
    )


def compare(bench: Bench, rows: int) -> Race:
    table, *models = two_lines(rows)
    cost, _ = bench.bmi("compare", *models, table, f"--draws={DRAWS}")
    fits = [bench.bmi("run", model, table)[0].seconds for model in models]
    weighting = baselines.arithmetic(bench, len(models) * rows * CHAINS * DRAWS, baselines.weighting)
    return beside_baseline(cost.seconds, "the fits, weighting", *fits, weighting)


def predict(new_rows: bool, bench: Bench, rows: int) -> Race:
    inputs = line(rows).files()
    on = [f"--on={line(rows, seed=1).table()}"] if new_rows else []
    cost, _ = bench.bmi("predict", *inputs, *on, f"--draws={DRAWS}")
    drawing = baselines.arithmetic(bench, rows * CHAINS * DRAWS, baselines.drawing_and_sorting)
    return beside_baseline(cost.seconds, "the fit, drawing", bench.bmi("run", *inputs)[0].seconds, drawing)


def simulate(bench: Bench, rows: int) -> Race:
    model, table = line(rows).files()
    cost, output = bench.bmi("simulate", model, table)
    draws = min(map(int, re.findall(r"(\d+)\s+independent\s+draws", output)))  # those of the outcomes
    drawing = baselines.arithmetic(bench, rows * draws, baselines.drawing_and_sorting)
    parts = baselines.starting(bench), baselines.reading(bench, table), drawing
    return beside_baseline(cost.seconds, "reading, drawing", *parts)


def simulate_data(bench: Bench, rows: int) -> Race:
    (model, table), simulated = line(rows).files(), bench.scratch / "simulated.csv"
    cost, _ = bench.bmi("simulate", model, table, "--data-out", simulated)
    parts = baselines.starting(bench), baselines.reading(bench, table), baselines.writing(bench, simulated)
    return beside_baseline(cost.seconds, "reading, writing", *parts)


def calibrate(bench: Bench, rows: int) -> Race:
    inputs = logistic(rows).files()
    cost, _ = bench.bmi("calibrate", *inputs, f"--replicates={REPLICATES}")
    fit = bench.bmi("run", *inputs, "--threads=1")[0].seconds - bench.bmi("--version")[0].seconds
    return beside_baseline(cost.seconds, "its fits", REPLICATES * fit / CORES)


@dataclass(frozen=True)
class Task:
    name: str
    rows: int  # of the large input
    race: Callable[[Bench, int], Race]


EXACT = ["run", "--method=exact"]
EVAL = ["eval", *(f"--at={name}={value}" for name, value in POINT.items())]

TASKS = [
    Task("`run --method exact`", 10**6, partial(beside_reading, partial(line, conjugate=True), EXACT)),
    Task("`run --method quadrature`", 10**4, partial(methods.drawing, "quadrature", 1)),
    *(Task(f"`run --method {m}`", 10**4, partial(methods.drawing, m, 5)) for m in ("auto", "nuts", "mh")),
    *(Task(f"`run --method {m}`", 10**6, partial(methods.maximising, m)) for m in ("mle", "map", "laplace")),
    Task("`run --evidence`", 10**4, evidence),
    Task("`run --html`", 10**4, html),
    Task("`run --out`", 10**4, out),
    Task("`run --fit`", 10**4, stored_fit),
    Task("`run --by`", 10**5, by_group),
    Task("`compare`", 20_000, compare),
    Task("`predict`", 50_000, partial(predict, False)),
    Task("`predict --on`", 50_000, partial(predict, True)),
    Task("`simulate`", 50_000, simulate),
    Task("`simulate --data-out`", 10**6, simulate_data),
    Task("`explain`", 10**6, partial(beside_reading, logistic, ["explain"])),
    Task("`eval`", 10**6, partial(beside_reading, logistic, EVAL)),
    Task("`calibrate`", 5000, calibrate),
]
