import jax.numpy as jnp
import numpyro.distributions as dist
from jax import Array
from numpyro import factor, sample

DENSE_MASS = True


def model(N: int, X: Array, log_time: Array, died: Array) -> None:
    shape = sample("shape", dist.Gamma(2, 1))
    intercept = sample("intercept", dist.Normal(0, 5))
    b = sample("b", dist.Normal().expand([3]))
    log_cumulative_hazard = shape * (log_time - intercept - X @ b)
    factor("time", died * (jnp.log(shape) + log_cumulative_hazard) - jnp.exp(log_cumulative_hazard))
