"""Posteriors of the examples in models/, computed without bmi: python3 tests/reference/examples.py

Conjugate models use their formulas. The others use importance sampling, after any latent normal variables
have been integrated out by hand. Writes examples.json beside this file.
"""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import optimize, special, stats

MODELS = Path(__file__).parents[2] / "models"
DRAWS = 400_000

Array = NDArray[np.float64]
Posterior = dict[str, dict[str, float]]
# From unconstrained draws, each parameter a column vector: the log density and the quantities to summarise.
Density = Callable[..., tuple[Array, dict[str, Array]]]

rng = np.random.default_rng(1)


def read(name: str) -> dict[str, Any]:
    table = pd.read_csv(MODELS / f"{name}.csv", comment="#")
    return {column: table[column].to_numpy() for column in table}


def total(terms: Array) -> Array:
    """Over the rows of the data, for each draw."""
    return np.asarray(terms.sum(axis=1, keepdims=True))


def closed_form(distribution: Any) -> dict[str, float]:
    return {"mean": distribution.mean(), "sd": distribution.std(), "error": 0.0}


def weighted_summary(values: Array, weights: Array) -> dict[str, float]:
    mean = weights @ values
    squares = (values - mean) ** 2
    figures = {"mean": mean, "sd": np.sqrt(weights @ squares), "error": np.sqrt(weights**2 @ squares)}
    return {name: float(f"{figure:.6g}") for name, figure in figures.items()}


def importance_sample(density: Density, start: list[float]) -> Posterior:
    """Fits a Student t proposal to the mode, then to the moments of a trial run."""
    mode = optimize.minimize(lambda point: -density(*point[:, None, None])[0].item(), start)
    centre, spread = mode.x, mode.hess_inv
    for count in (DRAWS // 10, DRAWS):
        proposal = stats.multivariate_t(centre, spread, df=5, seed=rng)
        points = proposal.rvs(count)
        log_density, quantities = density(*points.T[:, :, None])
        weights = special.softmax(log_density.ravel() - proposal.logpdf(points))
        centre, spread = weights @ points, np.cov(points.T, aweights=weights)
    assert 1 / (weights @ weights) > DRAWS / 10, "the proposal fits badly"
    return {name: weighted_summary(values.ravel(), weights) for name, values in quantities.items()}


def normal_mean() -> Posterior:
    grams = read("normal_mean")["grams"]
    precision = 1 + len(grams) / 0.2**2
    return {"mass": closed_form(stats.norm((10 + grams.sum() / 0.2**2) / precision, precision**-0.5))}


def lottery() -> Posterior:
    p = stats.beta(2, 11)
    between = stats.bernoulli(p.cdf(1 / 10) - p.cdf(1 / 12))
    return {"p": closed_form(p), "about_ten_to_one": closed_form(between)}


def four_priors() -> Posterior:
    """Each prior is rate^(shape - 1) exp(-decay rate)."""
    priors = {"by_flat": (1, 0), "by_log_flat": (0, 0), "by_jeffreys": (0.5, 0), "by_maxent": (1, 1)}
    return {
        name: closed_form(stats.gamma(shape + 3, scale=1 / (decay + 2)))
        for name, (shape, decay) in priors.items()
    }


def ab_test() -> Posterior:
    data = pd.DataFrame(read("ab_test")).groupby("page").sum()
    new, old = (stats.beta(2 + row.buyers, 38 + row.visitors - row.buyers) for row in data.itertuples())
    gain = {"mean": new.mean() - old.mean(), "sd": np.hypot(new.std(), old.std()), "error": 0.0}
    grid = np.linspace(0.01, 0.1, 3001)
    weights = np.outer(new.pdf(grid), old.pdf(grid)).ravel()
    gains = np.subtract.outer(grid, grid).ravel()
    better = stats.bernoulli(old.expect(new.sf, lb=0.01, ub=0.1, epsabs=1e-12))
    loss = weighted_summary(np.maximum(-gains, 0), weights / weights.sum())
    return {
        "rate[new]": closed_form(new),
        "rate[old]": closed_form(old),
        "gain": gain,
        "new_is_better": closed_form(better),
        "expected_loss": loss | {"error": 1e-7},  # A generous bound on the error of the grid.
    }


def eight_schools() -> Posterior:
    data = read("eight_schools")
    estimate, variance = data["estimate"], data["std_error"] ** 2

    def density(mu: Array, log_tau: Array) -> tuple[Array, dict[str, Array]]:
        tau = np.exp(log_tau)
        prior = stats.norm.logpdf(mu, 0, 5) + stats.halfcauchy.logpdf(tau, scale=5) + log_tau
        likelihood = total(stats.norm.logpdf(estimate, mu, np.sqrt(variance + tau**2)))
        trust = tau**2 / (tau**2 + variance)
        theta = rng.normal(mu + trust * (estimate - mu), np.sqrt(trust * variance))
        schools = {f"theta[{school}]": theta[:, i] for i, school in enumerate(data["school"])}
        return prior + likelihood, {"mu": mu, "tau": tau, **schools, "coaching_helps": 1.0 * (mu > 0)}

    return importance_sample(density, [4, 1])


def noisy_line() -> Posterior:
    data = read("noisy_line")

    def density(
        intercept: Array, slope: Array, log_scatter: Array, x_mean: Array, log_x_sd: Array
    ) -> tuple[Array, dict[str, Array]]:
        scatter, x_sd = np.exp(log_scatter), np.exp(log_x_sd)
        prior = sum(stats.norm.logpdf(value, 0, 10) for value in (intercept, slope, x_mean))
        prior += stats.halfnorm.logpdf(scatter, scale=2) + log_scatter
        prior += stats.halfnorm.logpdf(x_sd, scale=5) + log_x_sd
        x_variance = x_sd**2 + data["x_error"] ** 2
        trust = x_sd**2 / x_variance
        y_mean = intercept + slope * (x_mean + trust * (data["x"] - x_mean))
        y_variance = slope**2 * trust * data["x_error"] ** 2 + scatter**2 + data["y_error"] ** 2
        likelihood = total(stats.norm.logpdf(data["x"], x_mean, np.sqrt(x_variance)))
        likelihood += total(stats.norm.logpdf(data["y"], y_mean, np.sqrt(y_variance)))
        line = {"intercept": intercept, "slope": slope, "scatter": scatter}
        return prior + likelihood, {**line, "x_mean": x_mean, "x_sd": x_sd}

    return importance_sample(density, [1, 0.8, -0.7, 3, 0.4])


def bioassay() -> Posterior:
    data = read("bioassay")

    def density(intercept: Array, log_slope: Array) -> tuple[Array, dict[str, Array]]:
        slope = np.exp(log_slope)
        prior = stats.norm.logpdf(intercept, 0, 5) + stats.norm.logpdf(log_slope, 2, 1)
        chance = special.expit(intercept + slope * data["log_dose"])
        likelihood = total(stats.binom.logpmf(data["deaths"], data["animals"], chance))
        return prior + likelihood, {"intercept": intercept, "slope": slope, "log_ld50": -intercept / slope}

    return importance_sample(density, [1, 2])


def smoothing() -> Posterior:
    sales = read("smoothing")["sales"]

    def density(start: Array, logit_gain: Array, log_noise: Array) -> tuple[Array, dict[str, Array]]:
        gain, noise = special.expit(logit_gain), np.exp(log_noise)
        prior = stats.norm.logpdf(start, 100, 20) + stats.logistic.logpdf(logit_gain)
        prior += stats.halfnorm.logpdf(noise, scale=10) + log_noise
        forecast, squares = start, np.zeros_like(start)
        for sold in sales:
            squares += (sold - forecast) ** 2
            forecast = forecast + gain * (sold - forecast)
        likelihood = -len(sales) * log_noise - squares / (2 * noise**2)
        return prior + likelihood, {"start": start, "gain": gain, "noise": noise, "next_week": forecast}

    return importance_sample(density, [100, -1, 1.6])


def remission() -> Posterior:
    data = read("remission")

    def density(log_shape: Array, log_drug: Array, log_placebo: Array) -> tuple[Array, dict[str, Array]]:
        shape, drug, placebo = np.exp(log_shape), np.exp(log_drug), np.exp(log_placebo)
        prior = stats.norm.logpdf(log_shape, 0, 0.5)
        prior += stats.norm.logpdf(log_drug, 3, 1) + stats.norm.logpdf(log_placebo, 3, 1)
        log_exposure = shape * (
            np.log(data["weeks"]) - np.where(data["arm"] == "6-MP", log_drug, log_placebo)
        )
        log_hazard = log_shape - np.log(data["weeks"]) + log_exposure
        likelihood = total(data["relapsed"] * log_hazard - np.exp(log_exposure))
        scales = {"scale[6-MP]": drug, "scale[placebo]": placebo}
        ratio = np.exp(np.minimum(shape * (log_placebo - log_drug), 100))
        return prior + likelihood, {"shape": shape, **scales, "hazard_ratio": ratio}

    return importance_sample(density, [0.3, 3.5, 2.2])


def power_law() -> Posterior:
    flux = read("power_law")["flux"]
    alpha = stats.pareto.fit(flux, floc=0, fscale=1)[0]
    posterior = stats.gamma(len(flux) + 1, scale=1 / np.log(flux).sum())
    return {"alpha": closed_form(posterior) | {"mle": alpha, "mle_se": alpha / np.sqrt(len(flux))}}


def normal_map() -> Posterior:
    y = np.array([4.1, 6.3, 5.2, 7.0])
    sd = (1 / 2**2 + len(y) / 3**2) ** -0.5
    mean = sd**2 * y.sum() / 3**2
    estimates = {"map": mean, "map_se": sd, "mle": y.mean(), "mle_se": 3 / np.sqrt(len(y))}
    return {"mu": closed_form(stats.norm(mean, sd)) | estimates}


def ball() -> Posterior:
    volume = np.pi**2.5 / special.gamma(3.5)
    return {"volume": {"mean": volume, "sd": np.sqrt(volume * (32 - volume)), "error": 0.0}}


def monty_hall() -> Posterior:
    prize = stats.rv_discrete(values=([1, 3], [1 / 3, 2 / 3]))
    return {"prize": closed_form(prize), "switching_wins": closed_form(stats.bernoulli(2 / 3))}


def change_point() -> Posterior:
    data = read("change_point")
    change = data["year"][1:]
    years_before = np.arange(1, len(data["year"]))
    count_before = data["accidents"].cumsum()[:-1]
    shapes = 2 + np.array([count_before, data["accidents"].sum() - count_before])
    rates = 1 + np.array([years_before, years_before[::-1]])
    weights = special.softmax((special.gammaln(shapes) - shapes * np.log(rates)).sum(axis=0))

    def mixed(means: Array, squares: Array) -> dict[str, float]:
        """From the first two moments given each year. The error is rounding, since bmi samples this model."""
        mean = weights @ means
        return {"mean": mean, "sd": np.sqrt(weights @ squares - mean**2), "error": 1e-9}

    before, after = (mixed(a / b, a * (a + 1) / b**2) for a, b in zip(shapes, rates, strict=True))
    return {"change": mixed(change, change**2), "before": before, "after": after}


def hidden_markov() -> Posterior:
    power = read("hidden_markov")["power"]

    def density(
        idle: Array, busy: Array, log_noise: Array, logit_start: Array, logit_stop: Array
    ) -> tuple[Array, dict[str, Array]]:
        noise, start, stop = np.exp(log_noise), special.expit(logit_start), special.expit(logit_stop)
        log_density = (
            stats.norm.logpdf(idle, 1, 1) + stats.norm.logpdf(busy, 4, 1) + np.where(idle < busy, 0, -np.inf)
        )
        log_density += stats.halfnorm.logpdf(noise, scale=2) + log_noise
        log_density += stats.logistic.logpdf(logit_start) + stats.logistic.logpdf(logit_stop)
        expected = working = np.full_like(idle, 0.5)
        for measured in power:
            if_idle = np.log1p(-expected) - ((measured - idle) / noise) ** 2 / 2
            if_busy = np.log(expected) - ((measured - busy) / noise) ** 2 / 2
            log_density += np.logaddexp(if_idle, if_busy) - log_noise
            working = special.expit(if_busy - if_idle)
            expected = working * (1 - stop) + (1 - working) * start
        levels = {"level[1]": idle, "level[2]": busy, "noise": noise}
        return log_density, {**levels, "move[1,2]": start, "move[2,1]": stop}

    return importance_sample(density, [1, 4, -0.1, -2, -1.4])


def league() -> Posterior:
    data = pd.DataFrame(read("league")).groupby(["home", "away"])
    teams = sorted({home for home, _ in data.groups})

    def density(base: Array, advantage: Array, *strengths: Array) -> tuple[Array, dict[str, Array]]:
        strength = dict(zip(teams, strengths, strict=True))
        log_density = stats.norm.logpdf(base) + sum(
            stats.norm.logpdf(x, 0, 0.5) for x in (advantage, *strengths)
        )
        for (home, away), matches in data:
            gap = strength[home] - strength[away]
            for goals, log_rate in (
                (matches.home_goals, base + gap + advantage),
                (matches.away_goals, base - gap),
            ):
                log_density += goals.sum() * log_rate - len(goals) * np.exp(log_rate)
        places = {f"place[{team}]": 1.0 + np.sum(strengths > own, axis=0) for team, own in strength.items()}
        named = {f"strength[{team}]": own for team, own in strength.items()}
        return log_density, {"base": base, "advantage": advantage, **named, **places}

    return importance_sample(density, [0] * (2 + len(teams)))


def survey() -> Posterior:
    counts = pd.DataFrame(read("survey")).fillna("").value_counts()

    def density(
        logit_male: Array,
        old_over_low: Array,
        young_over_low: Array,
        by_sex: Array,
        low: Array,
        log_gap: Array,
    ) -> tuple[Array, dict[str, Array]]:
        male, high = special.expit(logit_male), low + np.exp(log_gap)
        old, young = low + old_over_low, low + young_over_low
        log_density = stats.logistic.logpdf(logit_male) + sum(
            stats.norm.logpdf(x) for x in (old, young, by_sex)
        )
        log_density += stats.norm.logpdf(low, 0, 2) + stats.norm.logpdf(high, 0, 2) + log_gap
        ends: dict[str, tuple[Any, Any]] = {
            "disagree": (-np.inf, low),
            "neutral": (low, high),
            "agree": (high, np.inf),
            "": (-np.inf, np.inf),
        }
        for (age, sex, answer), count in counts.items():
            below, above = (end - (old if age == "old" else young) for end in ends[answer])
            if_female = (1 - male) * (special.expit(above) - special.expit(below))
            if_male = male * (special.expit(above - by_sex) - special.expit(below - by_sex))
            log_density += special.xlogy(count, (sex != "male") * if_female + (sex != "female") * if_male)
        effects = {"by_age[old]": old, "by_age[young]": young, "by_sex": by_sex}
        return log_density, {"share_male": male, **effects, "cuts[1]": low, "cuts[2]": high}

    return importance_sample(density, [0] * 6)


def psychokinesis() -> Posterior:
    return {"p": closed_form(stats.beta(52_263_471.5, 104_490_000 - 52_263_471 + 0.5))}


def psychokinesis_chance() -> Posterior:
    return {}


if __name__ == "__main__":
    examples: tuple[Callable[[], Posterior], ...] = (
        normal_mean,
        lottery,
        ab_test,
        four_priors,
        eight_schools,
        noisy_line,
        bioassay,
        smoothing,
        remission,
    )
    examples += (monty_hall, change_point, hidden_markov, power_law, normal_map, ball)
    examples += (psychokinesis, psychokinesis_chance, league, survey)
    with np.errstate(over="ignore"):  # Far out in the proposal's tails, where the weight is zero.
        posteriors = {example.__name__: example() for example in examples}
    Path(__file__).with_suffix(".json").write_text(json.dumps(posteriors, indent=1) + "\n")
