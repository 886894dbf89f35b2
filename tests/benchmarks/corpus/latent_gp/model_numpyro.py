import jax.numpy as jnp
import numpyro.distributions as dist
from jax import Array
from numpyro import factor, sample

DENSE_MASS = False


def model(N: int, x: Array, count: Array) -> None:
    mu = sample("mu", dist.Normal(0, 3))
    rho = sample("rho", dist.InverseGamma(5, 10))
    alpha = sample("alpha", dist.HalfNormal())
    covariance = alpha**2 * jnp.exp(-abs(x[:, None] - x) / rho)
    f = sample("f", dist.MultivariateNormal(mu * jnp.ones(len(x)), covariance))
    factor("count", count * f - jnp.exp(f))
