import jax.numpy as jnp
import numpyro.distributions as dist
from jax import Array
from jax.nn import log_sigmoid, one_hot
from numpyro import factor, sample

DENSE_MASS = True


def model(N: int, X: Array, rating: Array) -> None:
    b = sample("b", dist.Normal(0, 2).expand([4]))
    cut = sample("cut", dist.ImproperUniform(dist.constraints.ordered_vector, (), (4,)))
    factor("cut_prior", dist.Normal(0, 3).log_prob(cut))
    # Each row needs only its own two cutpoints, where OrderedLogistic would work out every category.
    eta = X @ b
    chosen = one_hot(rating - 1, 5)
    below_upper = jnp.where(rating < 5, log_sigmoid(chosen[:, :4] @ cut - eta), 0)
    above_lower = jnp.where(rating > 1, log_sigmoid(eta - chosen[:, 1:] @ cut), 0)
    factor("rating", below_upper + above_lower)
    factor("gaps", chosen[:, 1:4].sum(0) @ jnp.log(-jnp.expm1(-jnp.diff(cut))))
