import jax.numpy as jnp
import numpyro.distributions as dist
from jax import Array
from numpyro import sample

DENSE_MASS = False


def model(N: int, J: int, subject: Array, time: Array, log_level: Array) -> None:
    mu_excess = sample("mu_excess", dist.Normal(0.5, 1))
    mu_clearing = sample("mu_clearing", dist.Normal(-2, 1))
    mu_volume = sample("mu_volume", dist.Normal(3, 1))
    tau = sample("tau", dist.HalfNormal(0.5).expand([3]))
    sigma = sample("sigma", dist.HalfNormal(0.5))
    excess = sample("excess", dist.LogNormal(mu_excess, tau[0]).expand([int(J)]))
    clearing = sample("clearing", dist.LogNormal(mu_clearing, tau[1]).expand([int(J)]))
    log_volume = sample("log_volume", dist.Normal(mu_volume, tau[2]).expand([int(J)]))
    log_height = jnp.log1p(clearing / excess) - log_volume
    j = subject - 1
    expected = log_height[j] - time * clearing[j] + jnp.log(-jnp.expm1(-time * excess[j]))
    sample("log_level", dist.Normal(expected, sigma), obs=log_level)
