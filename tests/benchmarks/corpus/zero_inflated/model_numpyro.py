import jax.numpy as jnp
import numpyro.distributions as dist
from jax import Array
from jax.nn import softplus
from numpyro import factor, sample

DENSE_MASS = True


def model(N_zero: int, N_some: int, X_zero: Array, X_some: Array, some: Array) -> None:
    a_idle = sample("a_idle", dist.Normal(0, 2))
    a_rate = sample("a_rate", dist.Normal(0, 2))
    b_idle = sample("b_idle", dist.Normal().expand([3]))
    b_rate = sample("b_rate", dist.Normal().expand([3]))
    idle = a_idle + X_zero @ b_idle
    factor("zeros", jnp.logaddexp(idle, -jnp.exp(a_rate + X_zero @ b_rate)) - softplus(idle))
    log_rate = a_rate + X_some @ b_rate
    factor("some", some * log_rate - jnp.exp(log_rate) - softplus(a_idle + X_some @ b_idle))
