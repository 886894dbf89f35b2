import jax.numpy as jnp
import numpyro.distributions as dist
from jax import Array
from numpyro import factor, sample

DENSE_MASS = False


def model(N: int, deprivation: Array, log_expected: Array, cases: Array) -> None:
    intercept = sample("intercept", dist.Normal())
    slope = sample("slope", dist.Normal().expand([1]))
    tau = sample("tau", dist.HalfNormal())
    log_risk = sample("log_risk", dist.Normal(intercept + slope * deprivation[:, 0], tau))
    factor("cases", cases * log_risk - jnp.exp(log_expected + log_risk))
