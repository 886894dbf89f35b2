"""One log density and its gradient, by bmi and by each peer, on one core and in double precision."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ..case import Array
from ..timing import RunFailed, least_cost
from ..tools.tool import keep_freed_memory
from .bench import Bench
from .problem import Problem
from .races import PEER, PEER_BOUND_BY_BLAS, Race, Rival
from .shapes import Shape

# Of the gradient's largest element. Stan sums the derivatives of some cdfs only to about six digits.
TOLERANCE = 1e-4
NO_VERSION = "the model is not written for it"

Gradient = Callable[[], Any]  # at the problem's point
Preparation = Callable[[], Gradient]  # all the work on the model and the data that is timed


def bmi_gradient(problem: Problem) -> Preparation:
    import bmi

    table, point = problem.table(), problem.point()

    def prepare() -> Gradient:
        density = bmi.Model(problem.model).density(table)
        return lambda: density.log_density_and_gradient(point)[1]

    return prepare


def stanli_gradient(problem: Problem) -> Preparation:
    import stanli

    if not problem.stan:
        raise RunFailed(NO_VERSION)
    keep_freed_memory()
    program, point = problem.stan_program(), problem.point()
    data = json.dumps({name: np.asarray(value).tolist() for name, value in problem.stan_data.items()})

    def prepare() -> Gradient:
        model = stanli.Model(stan_code=program, data=data, fast_math=True)
        return lambda: model.log_prob_grad(point)[1]

    return prepare


def jax_gradient(problem: Problem) -> Preparation:
    import jax

    if not (likelihood := problem.jax):
        raise RunFailed(NO_VERSION)
    keep_freed_memory()
    jax.config.update("jax_enable_x64", True)
    jax.config.update("jax_cpu_enable_async_dispatch", False)
    point = jax.numpy.asarray(problem.point())

    def log_density(coordinates: Any) -> Any:
        parameters, first = {}, 0
        for name, length in problem.parameters.items():
            parameters[name] = coordinates[first : first + length] if length else coordinates[first]
            first += length or 1
        return likelihood(jax, **parameters) - 0.5 * coordinates @ coordinates

    def prepare() -> Gradient:
        compiled = jax.jit(jax.value_and_grad(log_density)).lower(point).compile()
        return lambda: compiled(point)[1].block_until_ready()

    return prepare


# By the name that --peers takes.
PEER_GRADIENTS = {"stanli": ("stanli", stanli_gradient), "numpyro": ("JAX", jax_gradient)}


@dataclass(frozen=True)
class Trial:
    first_seconds: float  # from the model's text to the end of the first gradient
    seconds: float
    gradient: Array


def try_gradient(
    tool: Callable[[Problem], Preparation], make: Callable[[], Problem], seconds: float
) -> Trial:
    prepare = tool(make())
    start = time.perf_counter()
    gradient = prepare()
    value = np.array(gradient())
    first_seconds = time.perf_counter() - start
    if not np.isfinite(value).all():
        raise RunFailed("its gradient is not finite")
    return Trial(first_seconds, least_cost(gradient, seconds=seconds).seconds, value)


@dataclass(frozen=True)
class GradientRaces:
    first: Race
    each: Race
    absent: dict[str, str]  # why a peer has no time


def race_gradients(bench: Bench, shape: Shape, size: int) -> GradientRaces:
    """Only peers whose gradient is bmi's count. It is a failure if there are some, and all differ."""

    def attempt(tool: Callable[[Problem], Preparation]) -> Trial:
        return bench.worker.call(try_gradient, tool, partial(shape.make, size), bench.repeat_seconds)

    ours = attempt(bmi_gradient)
    agreeing, differing, absent = {}, {}, {}
    for name, tool in (PEER_GRADIENTS[peer] for peer in bench.settings.peers if peer in PEER_GRADIENTS):
        try:
            theirs = attempt(tool)
        except RunFailed as fault:
            absent[name] = str(fault)
            continue
        difference = abs(ours.gradient - theirs.gradient).max() / abs(theirs.gradient).max()
        if difference <= TOLERANCE:
            agreeing[name] = theirs
        else:
            differing[name] = f"its gradient differs from bmi's by {difference:.1g} of its size"
    if differing and not agreeing:
        raise RunFailed("; ".join(f"beside {name}, {fault}" for name, fault in differing.items()))

    def race(seconds: Callable[[Trial], float], wanted: float) -> Race:
        rivals = [Rival(name, seconds(trial), wanted) for name, trial in agreeing.items()]
        return Race(seconds(ours), min(rivals, key=lambda rival: rival.seconds, default=None))

    return GradientRaces(
        race(lambda trial: trial.first_seconds, PEER),
        race(lambda trial: trial.seconds, PEER_BOUND_BY_BLAS if shape.bound_by_blas else PEER),
        absent | differing,
    )
