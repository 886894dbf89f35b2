"""`bmi run` by each method, beside the peers that give the same kind of answer."""

import json
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from ..case import Array, Case
from ..runs import Result, measure
from ..settings import Settings
from ..timing import RunFailed
from ..tools import PEERS
from . import baselines
from .bench import Bench
from .races import PEER, Race, Rival
from .shapes import logistic

SAMPLERS = ("stanli", "nutpie")  # the quickest on regressions


def sample(peer: str, folder: Path, settings: Settings) -> Result:
    return measure(PEERS[peer], Case(folder), replace(settings, seeds=1))


@cache
def peer_scores(bench: Bench, rows: int, width: int) -> dict[str, float]:
    """Effective draws a second. A peer counts if its means agree with bmi's."""
    problem, folder = logistic(rows, width), bench.scratch / f"logistic-{rows}-{width}"
    _, output = bench.bmi("run", *problem.files(), "--json")
    problem.write_case(folder, json.loads(output)["quantities"], {"y": "y", "X": "columns('x*')"})
    peers = [peer for peer in SAMPLERS if peer in bench.settings.peers]
    results = {peer: bench.worker.call(sample, peer, folder, bench.settings) for peer in peers}
    if results and not any(result.runs for result in results.values()):
        raise RunFailed(f"no peer agrees with bmi; for {peers[0]}, {results[peers[0]].faults[0]}")
    return {peer: result.score for peer, result in results.items() if result.runs}


def drawing(method: str, width: int, bench: Bench, rows: int) -> Race:
    """A peer's time is what it would need for as many effective draws as bmi made."""
    problem = logistic(rows, width)
    cost, output = bench.bmi("run", *problem.files(), f"--method={method}", "--json")
    fit = json.loads(output)
    independent = fit["chains"] * fit["draws"]
    ess = min(
        quantity[kind] or independent for quantity in fit["quantities"] for kind in ("ess_bulk", "ess_tail")
    )
    rivals = [Rival(peer, ess / score, PEER) for peer, score in peer_scores(bench, rows, width).items()]
    return Race(cost.seconds, min(rivals, key=lambda rival: rival.seconds, default=None))


def newton(table: pd.DataFrame, prior_precision: float) -> Array:
    """The maximum of a logistic regression. Its last step leaves the Hessian, which the errors need."""
    y = table["y"].to_numpy(float)
    x = np.vstack([np.ones(len(y)), table.filter(like="x").to_numpy().T])
    estimates, step = np.zeros(len(x)), np.ones(len(x))
    while abs(step).max() > 1e-5:
        p = 1 / (1 + np.exp(-estimates @ x))
        hessian = (x * (p * (1 - p))) @ x.T + prior_precision * np.eye(len(x))
        step = np.linalg.solve(hessian, x @ (y - p) - prior_precision * estimates)
        estimates += step
    return estimates


def maximising(method: str, bench: Bench, rows: int) -> Race:
    problem = logistic(rows)
    model, file = problem.files()
    cost, output = bench.bmi("run", model, file, f"--method={method}", "--json")
    ours = [quantity.get("estimate", quantity.get("mean")) for quantity in json.loads(output)["quantities"]]
    table = pd.read_csv(file)
    solving, theirs = bench.time(lambda: newton(table, prior_precision=method != "mle"))
    if not np.allclose(ours, theirs, atol=1e-4):
        raise RunFailed(f"the estimates are {ours}, and Newton's method gives {theirs}")
    seconds = baselines.starting(bench) + baselines.reading(bench, file) + solving.seconds
    return Race(cost.seconds, Rival("pandas and NumPy", seconds, PEER))
