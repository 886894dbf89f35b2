"""Named elements, such as theta[A] and theta[B], gathered into labelled arrays."""

import itertools
import math
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from ._results import Floats


class Grid(NamedTuple):
    """The elements of one variable."""

    places: list[int]  # In the list of all the elements, and in row-major order.
    labels: list[list[str]]  # Along each axis.

    def arrange(self, values: Floats) -> Floats:
        """The first axis of `values` runs over the `places`, and becomes the last axes."""
        shape = [len(labels) for labels in self.labels]
        return np.moveaxis(values, 0, -1).reshape(*values.shape[1:], *shape)


def grids_of(elements: Iterable[Mapping[str, Any]]) -> dict[str, Grid]:
    """Elements that do not fill a grid, such as missing cells, get one axis with labels like "2,3"."""
    variables: dict[str, list[tuple[tuple[str, ...], int]]] = {}
    for place, element in enumerate(elements):
        variables.setdefault(element["variable"], []).append((tuple(element["index"]), place))
    grids = {}
    for variable, members in variables.items():
        places = dict(members)
        labels = [list(dict.fromkeys(axis)) for axis in zip(*places, strict=False)]
        if len(members) == len(places) == math.prod(map(len, labels)):
            grids[variable] = Grid([places[index] for index in itertools.product(*labels)], labels)
        else:
            grids[variable] = Grid(
                [place for _, place in members], [[",".join(index) for index, _ in members]]
            )
    return grids
