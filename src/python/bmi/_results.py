"""What every result offers, and the results that have no draws."""

import html
import json
import warnings
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._errors import UntrustedWarning
from ._files import FilePath, written
from ._stored import State, Stored

if TYPE_CHECKING:
    import pandas

Floats: TypeAlias = NDArray[np.float64]
Texts: TypeAlias = _core.Texts | dict[str, str]


def warn_untrusted(what: str, reasons: list[str], depth: int = 1) -> None:
    """The warning points `depth` calls above the caller."""
    warnings.warn(" ".join([f"Do not trust {what}.", *reasons[:1]]), UntrustedWarning, stacklevel=depth + 2)


def frame_of(rows: list[dict[str, Any]], index: str) -> "pandas.DataFrame":
    import pandas

    return pandas.DataFrame(rows, columns=None if rows else [index]).set_index(index)


class Html(str):
    """HTML, which a notebook shows as such."""

    def _repr_html_(self) -> str:
        return str(self)


class Result(Stored):
    """It prints as the command's table, and converts to the command's JSON."""

    _texts: Texts

    def table(self, *, all: bool = False) -> str:
        """With `all`, long arrays are not shortened."""
        return self._texts["table_all" if all else "table"]

    def to_json(self) -> str:
        return self._texts["json"]

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        result: dict[str, Any] = json.loads(self.to_json())
        return result

    def __repr__(self) -> str:
        return self.table().rstrip("\n")

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(self.table())}</pre>{self._plots()}"

    def _plots(self) -> str:
        return ""


class _Rendered(Result):
    """A result that is its texts and a few plain attributes."""

    def __init__(self, texts: Texts, **attributes: Any) -> None:
        self._texts = texts
        vars(self).update(attributes)

    @cached_property
    def _json(self) -> dict[str, Any]:
        return self.to_dict()

    def _state(self) -> State:
        attributes = {name: value for name, value in vars(self).items() if not name.startswith("_")}
        return {"texts": dict(self._texts), "attributes": attributes}

    def _restore(self, state: State) -> None:
        _Rendered.__init__(self, state["texts"], **state["attributes"])


class Comparison(_Rendered):
    """The result of `compare`. `pointwise` and `pareto_k` have an array for each model, over the `units`."""

    units: list[str]
    pointwise: list[Floats]
    pareto_k: list[Floats]

    @property
    def trusted(self) -> bool:
        return bool(self._json["trusted"])

    @property
    def warnings(self) -> list[str]:
        return list(self._json["warnings"])

    @property
    def log_bayes_factor(self) -> float:
        """Of the first model against the second; NaN if either has no evidence."""
        value = self._json["log_bayes_factor"]
        return np.nan if value is None else float(value)

    def summary(self) -> "pandas.DataFrame":
        """A row for each model."""
        return frame_of(self._json["models"], "name").drop(columns="pareto_k")

    def plot(self) -> Html:
        return Html(self._plots())

    def to_html(self, path: FilePath | None = None) -> Html:
        """The report of `--html`, which is also written to any `path`."""
        return Html(written(self._texts["html"], path))

    def _plots(self) -> str:
        return self._texts["plot"]


class Calibration(_Rendered):
    """The result of `Model.calibrate`."""

    @property
    def passed(self) -> bool:
        return bool(self._json["passed"])

    @property
    def warnings(self) -> list[str]:
        return list(self._json["warnings"])

    def summary(self) -> "pandas.DataFrame":
        """A row for each quantity."""
        return frame_of(self._json["quantities"], "name")


class Explanation(_Rendered):
    """The result of `Model.explain`."""

    @property
    def method(self) -> str:
        return str(self._json["method"])

    def to_dot(self) -> str:
        """The graph of the variables, for Graphviz."""
        return self._texts["dot"]


class Evaluation(_Rendered):
    """The result of `Model.eval`. `values` and `gradient` are by element, such as "theta[A]"."""

    log_density: float
    values: dict[str, float]
    gradient: dict[str, float]


class SimulatedData(_Rendered):
    """The result of `Model.simulate_data`: `data` to fit, and the `truth` behind them, by element."""

    data: dict[str, Any]
    truth: dict[str, float]
