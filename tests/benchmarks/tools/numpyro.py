"""NumPyro's NUTS in its default single precision, with a dense metric where a model asks for one.

The whole run, warm-up included, is compiled beforehand as one function, with a device for each chain.
"""

import runpy
from pathlib import Path
from typing import Any

from ..case import Case
from ..scoring import Draws
from ..settings import CACHE, CHAINS, DRAWS
from ..timing import Cost, stopwatch
from .tool import Sampler, package_version, reference_draws


class NumPyro:
    name = "NumPyro"
    source = "model_numpyro.py"

    def version(self) -> str | None:
        return package_version("numpyro")

    def prepare(self, case: Case, work: Path) -> Sampler:
        import jax
        import numpyro
        from numpyro.infer import MCMC, NUTS

        numpyro.set_host_device_count(CHAINS)
        jax.config.update("jax_compilation_cache_dir", str(CACHE / "jax"))
        source = runpy.run_path(str(case.folder / self.source))

        def run_chain(key: Any) -> Any:
            kernel = NUTS(lambda: source["model"](**case.peer_data), dense_mass=source["DENSE_MASS"])
            chain = MCMC(kernel, num_warmup=1000, num_samples=DRAWS, progress_bar=False)
            chain.run(key)
            return chain.get_samples()

        def keys(seed: int) -> Any:
            return jax.random.split(jax.random.PRNGKey(seed), CHAINS)

        run_chains = jax.pmap(run_chain).lower(keys(0)).compile()

        def sample(seed: int) -> tuple[Cost, Draws]:
            chain_keys = keys(seed)
            with stopwatch() as cost:
                variables = jax.block_until_ready(run_chains(chain_keys))
            return cost, reference_draws(variables, case)

        return sample
