"""Write the simulated data files in this folder: python3 models/simulate.py"""

import csv
from collections.abc import Callable, Iterator
from itertools import permutations
from math import exp, log
from pathlib import Path
from random import Random
from statistics import NormalDist

SEED = 1763

Rows = Iterator[dict[str, float | str]]


def normal(rng: Random, mean: float, sd: float) -> float:
    """By inversion, since only Random.random is sure to give the same stream in every Python."""
    return NormalDist(mean, sd).inv_cdf(rng.random())


def normal_mean(rng: Random) -> Rows:
    for _ in range(8):
        yield {"grams": normal(rng, 10.3, 0.2)}


def ab_test(rng: Random) -> Rows:
    for day in range(1, 8):
        for page, rate in (("old", 0.04), ("new", 0.05)):
            visitors = round(normal(rng, 300, 30))
            buyers = sum(rng.random() < rate for _ in range(visitors))
            yield {"day": day, "page": page, "visitors": visitors, "buyers": buyers}


def noisy_line(rng: Random) -> Rows:
    for _ in range(40):
        true_x = normal(rng, 3, 1.5)
        true_y = normal(rng, 1 + 0.8 * true_x, 0.5)
        x_error, y_error = (round(0.2 + 0.3 * rng.random(), 2) for _ in "xy")
        x, y = normal(rng, true_x, x_error), normal(rng, true_y, y_error)
        yield {"x": x, "x_error": x_error, "y": y, "y_error": y_error}


def smoothing(rng: Random) -> Rows:
    forecast = 100.0
    for week in range(1, 105):
        sales = normal(rng, forecast, 5)
        forecast += 0.3 * (sales - forecast)
        yield {"week": week, "sales": sales}


def poisson(rng: Random, rate: float) -> int:
    """The number of exponential waits that fit in one unit of time."""
    count = 0
    while (rate := rate + log(1 - rng.random())) > 0:
        count += 1
    return count


def change_point(rng: Random) -> Rows:
    for year in range(1961, 2021):
        yield {"year": year, "accidents": poisson(rng, 3.5 if year < 1987 else 1.2)}


def hidden_markov(rng: Random) -> Rows:
    working = False
    for minute in range(1, 121):
        yield {"minute": minute, "power": normal(rng, 4 if working else 1, 0.9)}
        working ^= rng.random() < (0.2 if working else 0.1)


def power_law(rng: Random) -> Rows:
    for _ in range(50):
        yield {"flux": (1 - rng.random()) ** (-1 / 1.5)}


def league(rng: Random) -> Rows:
    strengths = {"Albion": 0.4, "City": 0.2, "Rovers": 0.0, "Town": -0.2, "United": -0.4}
    for home, away in 2 * list(permutations(strengths, 2)):
        gap = strengths[home] - strengths[away]
        goals = {"home_goals": poisson(rng, exp(0.4 + gap)), "away_goals": poisson(rng, exp(0.1 - gap))}
        yield {"home": home, "away": away, **goals}


def survey(rng: Random) -> Rows:
    for _ in range(300):
        age, effect = ("old", -0.5) if rng.random() < 0.7 else ("young", 0.7)
        male = rng.random() < 0.4
        opinion = effect + 0.8 * male + log(1 / rng.random() - 1)
        answer = "disagree" if opinion < -0.5 else "neutral" if opinion < 0.7 else "agree"
        sex = "male" if male else "female"
        yield {"age": age, "sex": sex * (rng.random() > 0.03), "answer": answer * (rng.random() > 0.08)}


def write(simulate: Callable[[Random], Rows]) -> None:
    rows = [
        {name: value if isinstance(value, str) else round(value, 2) for name, value in row.items()}
        for row in simulate(Random(SEED))
    ]
    with Path(__file__).with_name(f"{simulate.__name__}.csv").open("w", newline="") as file:
        file.write("# Simulated by simulate.py.\n")
        table = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        table.writeheader()
        table.writerows(rows)


if __name__ == "__main__":
    series = (smoothing, change_point, hidden_markov)
    for example in (normal_mean, ab_test, noisy_line, *series, power_law, league, survey):
        write(example)
