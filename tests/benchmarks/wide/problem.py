"""A model with simulated data, in the forms that bmi and the peers take."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..case import Array
from ..settings import cached_file, digest


@dataclass
class Problem:
    """Every parameter is real, with a standard normal prior, so all tools have the same coordinates."""

    model: str
    columns: Mapping[str, Array]  # a matrix `x` stands for the columns x1, x2, …
    parameters: Mapping[str, int | None] = field(default_factory=dict)  # each one's length, or None
    stan: str = ""  # the statements of the likelihood
    stan_data: Mapping[str, Any] = field(default_factory=dict)
    jax: Callable[..., Any] | None = None  # the log likelihood, of the module `jax` and the parameters

    def table(self) -> Path:
        def text() -> str:
            flat: dict[str, Array] = {}
            for name, values in self.columns.items():
                numbered = {f"{name}{k + 1}": values[:, k] for k in range(values[0].size) if values.ndim > 1}
                flat |= numbered or {name: values}
            return str(pd.DataFrame(flat).to_csv(index=False))

        contents = [f"{name} {x.shape} {digest(x.tobytes())}" for name, x in self.columns.items()]
        return cached_file(" ".join(contents), text)

    def files(self) -> tuple[Path, Path]:
        """The model and the data."""
        return cached_file(self.model, lambda: self.model, ".bm"), self.table()

    def stan_program(self) -> str:
        data = [stan_declaration(name, np.asarray(value)) for name, value in self.stan_data.items()]
        parameters = [f"vector[{n}] {name};" if n else f"real {name};" for name, n in self.parameters.items()]
        priors = [f"{name} ~ std_normal();" for name in self.parameters]
        blocks = {"data": data, "parameters": parameters, "model": [*priors, f"{{{self.stan}}}"]}
        return "".join("\n".join([f"{name} {{", *lines, "}\n"]) for name, lines in blocks.items())

    def write_case(self, folder: Path, quantities: Sequence[Any], peer_data: Mapping[str, str]) -> None:
        """Writes it as a model of a corpus, whose reference is the `quantities` of a fit by bmi."""
        description = {
            "data": [str(self.table())],
            "reference": {quantity["name"]: quantity for quantity in quantities},
            "peer_data": peer_data,
            "peer_names": {quantity["name"]: quantity["name"].replace("[x", "[") for quantity in quantities},
        }
        folder.mkdir(exist_ok=True)
        (folder / "case.json").write_text(json.dumps(description))
        (folder / "model.stan").write_text(self.stan_program())

    def point(self) -> Array:
        """Where the gradients are taken."""
        return np.random.RandomState(1).normal(0, 0.1, sum(n or 1 for n in self.parameters.values()))


def stan_declaration(name: str, value: Array) -> str:
    sizes = ", ".join(map(str, value.shape))
    if value.dtype.kind == "i":
        return f"array[{sizes}] int {name};" if sizes else f"int {name};"
    return f"{['real', f'vector[{sizes}]', f'matrix[{sizes}]'][value.ndim]} {name};"


def seeded(size: int) -> np.random.RandomState:
    return np.random.RandomState(size)


def predictors(rng: np.random.RandomState, *shape: int) -> Array:
    return rng.normal(size=shape).round(4)


def coin_flips(rng: np.random.RandomState, log_odds: Array) -> Array:
    return 1 * (rng.logistic(log_odds) > 0)
