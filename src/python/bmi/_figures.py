"""The figures and the draws of quantities: of a posterior, a prior or a prediction."""

import dataclasses
import math
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from . import _core
from ._arrays import Grid, grids_of
from ._errors import UsageError
from ._files import FilePath, replacing
from ._options import Keywords
from ._results import Floats, Result, frame_of

if TYPE_CHECKING:
    import pandas

_FIGURES = (
    "estimate",
    "se",
    "mean",
    "sd",
    "median",
    "mode",
    "lower",
    "upper",
    "mcse",
    "ess_bulk",
    "ess_tail",
    "rhat",
)


@dataclasses.dataclass(frozen=True, repr=False)
class Quantity:
    """One element of a parameter, a report or an outcome. A figure that does not exist or apply is NaN."""

    name: str
    variable: str
    index: list[str]
    is_report: bool
    is_condition: bool
    distribution: str
    mean: float
    sd: float
    mode: float
    median: float
    estimate: float
    se: float
    lower: float
    upper: float
    mcse: float
    ess_bulk: float
    ess_tail: float
    rhat: float
    probabilities: dict[float, float]

    def __repr__(self) -> str:
        figures = ((name, getattr(self, name)) for name in _FIGURES)
        return f"<{self.name}: {', '.join(f'{name}={x:.6g}' for name, x in figures if not math.isnan(x))}>"


def _quantity_of(record: dict[str, Any]) -> Quantity:
    fields = {field: record[field] for field in Quantity.__dataclass_fields__}
    fields["probabilities"] = {each["value"]: each["probability"] for each in record["probabilities"]}
    return Quantity(**fields)


class _Draws(Mapping[str, Floats]):
    """Each variable's array is made when it is first asked for. It is shared, so it is read-only."""

    def __init__(self, fit: _core.Fit, names: list[str], grids: dict[str, Grid]) -> None:
        self._fit = fit
        self._names = names
        self._grids = grids
        self._arrays: dict[str, Floats] = {}

    def __getitem__(self, variable: str) -> Floats:
        if variable not in self._arrays:
            array = self.fresh(variable)
            array.flags.writeable = False
            self._arrays[variable] = array
        return self._arrays[variable]

    def fresh(self, variable: str) -> Floats:
        grid = self._grids[variable]
        values = self._fit.stacked([self._names[place] for place in grid.places])
        return grid.arrange(values.reshape(-1, *self._fit.shape))

    def __iter__(self) -> Iterator[str]:
        return iter(self._grids)

    def __len__(self) -> int:
        return len(self._grids)

    def __repr__(self) -> str:
        shapes = (
            f"{name} {(*self._fit.shape, *map(len, grid.labels))}" for name, grid in self._grids.items()
        )
        return f"<draws of {', '.join(shapes)}>"


class Figures(Result):
    """Quantities, with their figures and their draws."""

    _native: _core.Fit
    _keywords: Keywords

    @property
    def method(self) -> str:
        """The one that ran, so never "auto"."""
        return str(self._native.field("method"))

    @property
    def reason(self) -> str:
        """Why that method."""
        return str(self._native.field("reason"))

    @property
    def trusted(self) -> bool:
        """Whether every check passed. If not, `warnings` says why."""
        return self._native.trusted

    @property
    def warnings(self) -> list[str]:
        return list(self._native.field("warnings"))

    @property
    def notes(self) -> list[str]:
        """What bmi did that a reader should know, such as integrating out missing values."""
        return list(self._native.field("notes"))

    def quantity(self, name: str) -> Quantity:
        """By a name such as "mu" or "theta[A]". `fit[name]` is the same."""
        try:
            return _quantity_of(self._native.quantity(name))
        except UsageError:
            if name not in self._grids:
                raise
        first = self._records[self._grids[name].places[0]]["name"]
        raise UsageError(
            f"{name!r} is an array", f"name an element, such as {first!r}, or see summary() and draws"
        )

    def __getitem__(self, name: str) -> Quantity:
        return self.quantity(name)

    def __contains__(self, name: str) -> bool:
        return any(record["name"] == name for record in self._records)

    # Or Python would iterate by asking for the quantities 0, 1, 2 and so on.
    __iter__ = None

    @property
    def quantities(self) -> list[Quantity]:
        return [_quantity_of(record) for record in self._records]

    def summary(self) -> "pandas.DataFrame":
        """A row for each quantity, and a column for each figure that any of them has."""
        return frame_of(self._rows(), "name").dropna(axis="columns", how="all")

    @property
    def draws(self) -> Mapping[str, Floats]:
        """Each variable's array over chain, draw and its own axes. A closed form makes them only now."""
        return self._draws

    def labels(self, variable: str) -> list[list[str]]:
        """Along each of a variable's own axes."""
        return [list(axis) for axis in self._grids[variable].labels]

    def to_csv(self, path: FilePath) -> None:
        """Writes the draws, as `--out` does."""
        drawn, signature = self._drawn, self._signature()
        with replacing(path) as file:
            drawn.write_draws(file.fileno(), signature, self._keywords.get("threads", 0))

    def _rows(self) -> list[dict[str, Any]]:
        return [{key: record[key] for key in ("name", *_FIGURES)} for record in self._records]

    @cached_property
    def _records(self) -> list[dict[str, Any]]:
        return list(self._native.field("quantities"))

    @cached_property
    def _grids(self) -> dict[str, Grid]:
        return grids_of(self._records)

    @cached_property
    def _draws(self) -> _Draws:
        return _Draws(self._drawn, [record["name"] for record in self._records], self._grids)

    @cached_property
    def _drawn(self) -> _core.Fit:
        return self._native if self._native.columns() else self._again(with_draws=True)

    def _again(self, *, with_draws: bool) -> _core.Fit:
        """The same work from the same seed."""
        raise NotImplementedError

    def _signature(self) -> float:
        return _core.not_a_fit
