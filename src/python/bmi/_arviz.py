"""Results in ArviZ's layout."""

import math
import re
import warnings
from typing import Any

import numpy as np

from . import _core
from ._arrays import grids_of
from ._errors import InputError
from ._figures import Figures
from ._options import Keywords
from ._results import Floats

_MOST_TERMS = 250_000_000
_SAMPLE_DIMENSIONS = ("chain", "draw")
_STATISTIC_TYPES: dict[str, type] = {"diverging": bool, "tree_depth": int, "n_steps": int}


def _coordinates(labels: list[str]) -> list[str] | list[int]:
    are_whole = all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", label) for label in labels)
    return [int(label) for label in labels] if are_whole else labels


class ArvizBuilder:
    """Gathers the groups of one fit."""

    def __init__(self, model: _core.Model, data: _core.Data) -> None:
        import arviz
        import xarray

        self._arviz = arviz
        self._xarray = xarray
        self._model = model
        self._data = data
        self._axes: dict[str, list[str]] = {each["variable"]: each["axes"] for each in model.axes(data)}
        self._observations = model.observations(data)
        self._groups: dict[str, Any] = {}

    def add_draws(self, group: str, figures: Figures) -> None:
        self._add(group, {name: (figures._draws.fresh(name), figures.labels(name)) for name in figures.draws})

    def add_statistics(self, statistics: dict[str, Floats]) -> None:
        self._add(
            "sample_stats",
            {
                name: (values.astype(_STATISTIC_TYPES.get(name, float)), [])
                for name, values in statistics.items()
            },
        )

    def add_observed(self) -> None:
        self._add_elements(
            "observed_data", self._observations, np.array([each["value"] for each in self._observations])
        )

    def add_log_likelihood(self, fit: _core.Fit, keywords: Keywords, is_wanted: bool | None) -> None:
        if is_wanted is False or not self._observations:
            return
        terms = len(self._observations) * math.prod(fit.shape)
        try:
            if is_wanted is None and terms > _MOST_TERMS:
                raise InputError(f"it would take {terms * 8 / 1e9:.1f} GB, so it needs log_likelihood=True")
            units, values = fit.log_likelihood(self._model, self._data, keywords)
        except InputError as fault:
            if is_wanted:
                raise
            warnings.warn(f"The log likelihood is left out: {fault.message}.", stacklevel=3)
        else:
            self._add_elements("log_likelihood", units, values.reshape(-1, *fit.shape))

    def result(self) -> Any:
        if self._arviz.__version__.startswith("0."):
            return self._arviz.InferenceData(**self._groups)
        return self._xarray.DataTree.from_dict(self._groups)

    def _add_elements(self, group: str, elements: list[dict[str, Any]], values: Floats) -> None:
        grids = grids_of(elements)
        whole = list(range(len(elements)))
        self._add(
            group,
            {
                name: (grid.arrange(values if grid.places == whole else values[grid.places]), grid.labels)
                for name, grid in grids.items()
            },
        )

    def _add(self, group: str, arrays: dict[str, tuple[Floats, list[list[str]]]]) -> None:
        """An axis takes its name in the model, unless that would clash."""
        coordinates: dict[str, Any] = {}
        variables = {}
        for name, (values, labels) in arrays.items():
            dimensions = list(_SAMPLE_DIMENSIONS[: values.ndim - len(labels)])
            coordinates |= {each: range(size) for each, size in zip(dimensions, values.shape, strict=False)}
            axes = self._axes.get(name, [])
            for number, own in enumerate(map(_coordinates, labels)):
                axis = axes[number] if len(axes) == len(labels) else ""
                is_taken = (
                    axis in (*arrays, *dimensions, *_SAMPLE_DIMENSIONS) or coordinates.get(axis, own) != own
                )
                if is_taken or not axis.isidentifier():
                    axis = f"{_storable(name)}_dim_{number}"
                coordinates[axis] = own
                dimensions.append(axis)
            variables[_storable(name)] = (dimensions, values)
        if variables:
            attributes = {"inference_library": "bmi", "inference_library_version": _core.version()}
            self._groups[group] = self._xarray.Dataset(variables, coordinates, attributes)


def _storable(name: str) -> str:
    """A tree takes a slash, as in the outcome `y / n`, for a path."""
    return f"{name}_" if name in _SAMPLE_DIMENSIONS else name.replace("/", "\N{DIVISION SLASH}")
