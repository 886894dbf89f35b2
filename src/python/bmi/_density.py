"""A posterior as a function, for a sampler or an optimiser of the user's own."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._errors import UsageError
from ._files import FilePath
from ._reader import point_of
from ._results import Floats
from ._snapshot import Snapshot
from ._stored import State, Stored

if TYPE_CHECKING:
    from ._model import Model


def _vector(coordinates: ArrayLike) -> Floats:
    vector = np.ascontiguousarray(coordinates, np.float64)
    if vector.ndim != 1:
        raise UsageError(
            f"the coordinates of one point are a vector, but these have the shape {vector.shape}"
        )
    return vector


class Density(Stored):
    """The result of `Model.density`: a log density over unconstrained coordinates.

    It has all its constants and the log Jacobian, and discrete parameters are summed out.
    """

    def __init__(self, model: "Model", snapshot: Snapshot) -> None:
        self.model = model
        self._snapshot = snapshot
        self._native = _core.Density(model._native, snapshot.native)
        self.coordinate_names = self._native.coordinate_names()
        self.dimension = len(self.coordinate_names)
        self.names = self._native.names()
        self.notes = self._native.notes()

    def log_density(self, coordinates: ArrayLike) -> float:
        """It is -inf at a bad point."""
        return self._native.log_density(_vector(coordinates))

    def log_density_and_gradient(self, coordinates: ArrayLike) -> tuple[float, Floats]:
        gradient = np.empty(self.dimension)
        return self._native.with_gradient(_vector(coordinates), gradient), gradient

    def start(self, seed: int = 1) -> Floats:
        """Dispersed coordinates where the density and its gradient are finite."""
        return self._native.start(seed)

    def values(self, coordinates: ArrayLike, seed: int = 1) -> Floats:
        """One for each of `names`. Discrete parameters are drawn from `seed`, so vary it along a chain."""
        return self._native.values(_vector(coordinates), seed)

    def coordinates(self, point: FilePath | Mapping[str, Any]) -> Floats:
        """Those of a point, which gives every continuous parameter on its own scale."""
        return self._native.coordinates(point_of(point).native)

    def __repr__(self) -> str:
        return f"<bmi.Density of {self.model.name}, with dimension {self.dimension}>"

    def _state(self) -> State:
        return {"model": self.model, "data": self._snapshot.parts()}

    def _restore(self, state: State) -> None:
        Density.__init__(self, state["model"], Snapshot(state["data"]))
