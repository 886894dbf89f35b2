import jax.numpy as jnp
import numpyro.distributions as dist
from jax import Array, lax
from numpyro import deterministic, factor, sample

DENSE_MASS = False


def model(N: int, y: Array) -> None:
    mu = sample("mu", dist.Normal(0, 2))
    phi = sample("phi", dist.Beta(20, 2))
    sigma = sample("sigma", dist.HalfNormal(0.5))
    z = sample("z", dist.Normal().expand([len(y)]))
    shocks = (sigma * z).at[0].divide(jnp.sqrt(1 - phi**2))
    _, deviations = lax.scan(lambda last, shock: (phi * last + shock,) * 2, 0.0, shocks)
    h = deterministic("h", mu + deviations)
    factor("y", -0.5 * (h + y**2 * jnp.exp(-h)))
