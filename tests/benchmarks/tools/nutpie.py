"""nutpie on model.stan, with low-rank adaptation or with its default diagonal one.

nutpie reads a Stan model through BridgeStan's C interface. BridgeStan fetches its source from GitHub and
compiles each model. stanli offers the same interface with neither step, so the gradients here are stanli's,
in its default mode: that interface has no fast mode.
Joining the two takes private names of both, which is why requirements-peers.txt pins them.
"""

from pathlib import Path
from typing import Any

from ..case import Case
from ..scoring import Draws
from ..settings import CHAINS, CORES, DRAWS
from ..timing import Cost, stopwatch
from .tool import Sampler, keep_freed_memory, package_version, reference_draws


class Nutpie:
    source = "model.stan"

    def __init__(self, low_rank: bool) -> None:
        self.name = "nutpie" if low_rank else "nutpie-diag"
        self.low_rank = low_rank

    def version(self) -> str | None:
        return package_version("stanli") and package_version("nutpie")

    def prepare(self, case: Case, work: Path) -> Sampler:
        import nutpie

        keep_freed_memory()
        model = interpreted((case.folder / self.source).read_text("utf-8"), case.stan_data())

        def sample(seed: int) -> tuple[Cost, Draws]:
            with stopwatch() as cost:
                trace = nutpie.sample(
                    model,
                    seed=seed,
                    chains=CHAINS,
                    cores=CORES,
                    draws=DRAWS,
                    low_rank_modified_mass_matrix=self.low_rank,
                    save_warmup=False,
                    progress_bar=False,
                )
            return cost, reference_draws(trace.posterior, case)

        return sample


def interpreted(program: str, data: dict[str, Any]) -> Any:
    import stanli
    from nutpie import _lib
    from nutpie.compile_stan import CompiledStanModel

    library = _lib.StanLibrary(stanli._runtime_lib_path())
    model = CompiledStanModel(code=program, library=library, dims={}, _coords={}, model=None, data=None)
    # As in stanli.bridgestan_model, the program travels with the data.
    manifest = {"build_id": stanli.build_id(), "mir": stanli.stan_to_mir(program), "name": "model"}
    return model.with_data(**data, __stanli=manifest)
