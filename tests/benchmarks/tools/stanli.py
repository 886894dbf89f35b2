"""stanli, the Stan interpreter: in fast mode, and with a dense metric where there are few parameters."""

from pathlib import Path

from ..case import Case
from ..scoring import Draws
from ..settings import CHAINS, CORES, DRAWS
from ..timing import Cost, stopwatch
from .tool import DENSE_METRIC_LIMIT, Sampler, keep_freed_memory, package_version


class Stanli:
    name = "stanli"
    source = "model.stan"

    def version(self) -> str | None:
        return package_version("stanli")

    def prepare(self, case: Case, work: Path) -> Sampler:
        import stanli

        keep_freed_memory()
        model = stanli.Model(stan_file=case.folder / self.source, data=case.stan_data(), fast_math=True)
        metric = "dense_e" if model.n_unconstrained <= DENSE_METRIC_LIMIT else "diag_e"

        def sample(seed: int) -> tuple[Cost, Draws]:
            with stopwatch() as cost:
                fit = model.sample(
                    seed=seed, chains=CHAINS, parallel_chains=CORES, samples=DRAWS, metric=metric, refresh=0
                )
            return cost, {name: fit.draws(theirs) for name, theirs in case.peer_names.items()}

        return sample
