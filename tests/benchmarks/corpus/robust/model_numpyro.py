import numpyro.distributions as dist
from jax import Array
from numpyro import sample

DENSE_MASS = True


def model(N: int, X: Array, y: Array) -> None:
    intercept = sample("intercept", dist.Normal(0, 10))
    b = sample("b", dist.Normal(0, 5).expand([5]))
    sigma = sample("sigma", dist.HalfNormal(5))
    nu = sample("nu", dist.Gamma(2, 0.1))
    sample("y", dist.StudentT(nu, intercept + X @ b, sigma), obs=y)
