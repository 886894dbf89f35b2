"""A model, and all that can be asked of it."""

import html
import math
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self, TypeVar, Unpack

import numpy as np

from . import _core, _many
from ._data import Data, DataLike
from ._density import Density
from ._errors import Error, InputError
from ._files import FilePath, read_file
from ._fit import Fit, Simulation
from ._groups import Groups
from ._options import (
    CalibrateOptions,
    CompareOptions,
    FittingOptions,
    Keywords,
    RunOptions,
    SimulateDataOptions,
    SimulateOptions,
    SummaryOptions,
    keywords_of,
    lasting,
)
from ._reader import Reader, point_of
from ._results import Calibration, Comparison, Evaluation, Explanation, SimulatedData, warn_untrusted
from ._snapshot import Snapshot
from ._stored import State, Stored

if TYPE_CHECKING:
    from concurrent.futures import Executor


class Model(Stored):
    """A parsed model, which messages call `name`. Any number of threads may use it at once.

    The data of any call are a path, a dict, a pandas or Polars frame, a list of those, or a `Data`.
    Its options are those of the command, with `_` for `-`, and `progress` and `stop`.
    """

    def __init__(self, text: str, name: str = "model") -> None:
        if not isinstance(text, str):
            raise TypeError(f"a model is text, not {type(text).__name__}; for a path, call Model.from_file")
        if text.endswith((".bm", ".model")) and text.split() == [text]:
            raise InputError(f"{text!r} is the name of a file, and not a model", "call Model.from_file")
        self._text = text
        self._name = name
        self._native = _core.Model(text.encode(errors="surrogateescape"), name)
        self._reader = Reader(self._native.data_names())

    @classmethod
    def from_file(cls, path: FilePath) -> Self:
        contents, name = read_file(path)
        return cls(contents.decode(errors="surrogateescape"), name)

    @property
    def text(self) -> str:
        return self._text

    @property
    def name(self) -> str:
        return self._name

    def run(self, data: DataLike = None, **options: Unpack[RunOptions]) -> Fit:
        """The posterior. A fit that fails its checks is still returned, with an `UntrustedWarning`."""
        keywords, snapshot = self._question(data, options, RunOptions)
        native = _core.infer(self._native, snapshot.native, keywords)
        return _vetted(Fit(native, self, snapshot, lasting(keywords)))

    def run_many(
        self,
        datasets: Iterable[DataLike],
        executor: "Executor | None" = None,
        *,
        batch_size: int | None = None,
        **options: Unpack[RunOptions],
    ) -> list[Fit | Error]:
        """What `run` returns or raises for each data set, in order.

        The fits share this machine's cores, or go in batches to any executor or Dask client.
        """
        is_frame = type(datasets).__name__.endswith(("Frame", "GroupBy"))
        if is_frame or isinstance(datasets, str | os.PathLike | Mapping | Data):
            raise TypeError("run_many takes a list of data sets; to split one by a column, call run_by")
        keywords = keywords_of(options, RunOptions)
        snapshots = _many.snapshots_of(self, datasets, keywords.get("threads", 0))
        if executor is None:
            results = _many.fit_here(self, snapshots, keywords)
        else:
            results = _many.fit_on(executor, self, snapshots, keywords, batch_size)
        _warn_of_failures(results)
        return results

    def run_by(
        self, data: DataLike, by: str | int | Sequence[str | int], **options: Unpack[RunOptions]
    ) -> Groups:
        """A separate fit for each label of a column, or each combination in several, as `--by` gives."""
        keywords = keywords_of(options, RunOptions)
        headers = [str(header) for header in ([by] if isinstance(by, str | int) else by)]
        wanted = [{"name": header, "headers": [header], "is_optional": False} for header in headers]
        reader = Reader(self._native.data_names() + wanted)
        snapshot = reader.snapshot(data, keywords.get("threads", 0), borrow=False)
        columns, labels, parts = snapshot.groups(headers)
        results = _many.fit_groups(self, labels, parts, keywords)
        _warn_of_failures(results)
        return Groups(self, snapshot, lasting(keywords), columns, labels, results)

    def read_fit(self, path: FilePath, data: DataLike = None, **options: Unpack[SummaryOptions]) -> Fit:
        """A fit from the draws that `Fit.to_csv` or `--out` wrote, as `--fit` gives. Reports may be new."""
        keywords, snapshot = self._question(data, options, SummaryOptions)
        native = _core.summarise(self._native, snapshot.native, keywords, *read_file(path))
        return _vetted(Fit(native, self, snapshot, lasting(keywords)))

    def simulate(self, data: DataLike = None, **options: Unpack[SimulateOptions]) -> Simulation:
        """The prior distribution of the parameters and the outcomes. The data need have no outcomes."""
        keywords, snapshot = self._question(data, options, SimulateOptions)
        native = _core.simulate(self._native, snapshot.native, keywords)
        return _vetted(Simulation(native, self, snapshot, lasting(keywords)))

    def simulate_data(self, data: DataLike = None, **options: Unpack[SimulateDataOptions]) -> SimulatedData:
        """One data set that the model could have given, with the values of the parameters that gave it."""
        keywords, snapshot = self._question(data, options, SimulateDataOptions)
        texts, truth, columns = _core.simulate_data(self._native, snapshot.native, keywords)
        values = {header: _simulated(cells).reshape(shape)[()] for header, shape, cells in columns}
        return SimulatedData(texts, data=values, truth=truth)

    def calibrate(
        self,
        data: DataLike = None,
        executor: "Executor | None" = None,
        *,
        batch_size: int | None = None,
        **options: Unpack[CalibrateOptions],
    ) -> Calibration:
        """Tests the method of fitting on data simulated from the prior. `executor` is as for `run_many`."""
        keywords, snapshot = self._question(data, options, CalibrateOptions)
        if executor is None:
            return Calibration(_core.calibrate(self._native, snapshot.native, keywords))
        return Calibration(_many.calibrate_on(executor, self, snapshot, keywords, batch_size))

    def explain(self, data: DataLike = None, **options: Unpack[FittingOptions]) -> Explanation:
        """Checks the model against the data, and says how it would be fitted."""
        keywords, snapshot = self._question(data, options, FittingOptions)
        return Explanation(_core.explain(self._native, snapshot.native, keywords))

    def eval(self, data: DataLike = None, *, at: FilePath | Mapping[str, Any]) -> Evaluation:
        """The joint log density and its gradient, on the parameters' own scale. See also `density`."""
        texts, record = _core.evaluate(self._native, self._reader.snapshot(data).native, point_of(at).native)
        elements = record["quantities"]
        return Evaluation(
            texts,
            log_density=record["log_density"],
            values={each["name"]: each["value"] for each in elements},
            gradient={
                each["name"]: each["gradient"] for each in elements if not math.isnan(each["gradient"])
            },
        )

    def density(self, data: DataLike = None) -> Density:
        """The posterior as a fast function on unconstrained space."""
        return Density(self, self._reader.snapshot(data, borrow=False))

    def __repr__(self) -> str:
        return f"<bmi.Model {self.name}>"

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(self.text)}</pre>"

    def _question(
        self, data: DataLike, options: Mapping[str, Any], allowed: type
    ) -> tuple[Keywords, Snapshot]:
        keywords = keywords_of(options, allowed)
        return keywords, self._reader.snapshot(data, keywords.get("threads", 0))

    def _state(self) -> State:
        return {"text": self.text, "name": self.name}

    def _restore(self, state: State) -> None:
        Model.__init__(self, state["text"], state["name"])


def compare(
    models: Iterable[Model] | Mapping[str, Model], data: DataLike = None, **options: Unpack[CompareOptions]
) -> Comparison:
    """Compares models by their evidence and by leave-one-out cross-validation. A dict gives them names."""
    if isinstance(models, Mapping):
        models = [Model(model.text, name) for name, model in models.items()]
    models = list(models)
    names = [model.name for model in models]
    natives = [
        model._native if names.count(model.name) == 1 else Model(model.text, f"{model.name} {number}")._native
        for number, model in enumerate(models, 1)
    ]
    keywords = keywords_of(options, CompareOptions)
    reader = Reader(item for native in natives for item in native.data_names())
    snapshot = reader.snapshot(data, keywords.get("threads", 0))
    texts, units, pointwise, pareto_k = _core.compare(natives, snapshot.native, keywords)
    return _vetted(Comparison(texts, units=units, pointwise=pointwise, pareto_k=pareto_k))


_Checked = TypeVar("_Checked", Fit, Simulation, Comparison)


def _vetted(result: _Checked) -> _Checked:
    if not result.trusted:
        warn_untrusted(f"this {type(result).__name__.lower()}", result.warnings, depth=2)
    return result


def _simulated(cells: Any) -> np.ndarray[Any, Any]:
    return (
        np.array([label or None for label in cells], object) if isinstance(cells, list) else np.asarray(cells)
    )


def _warn_of_failures(results: list[Fit | Error]) -> None:
    failed = [number for number, each in enumerate(results) if isinstance(each, Error) or not each.trusted]
    if failed:
        first = results[failed[0]]
        reason = (
            f"has no fit: {first.message}"
            if isinstance(first, Error)
            else f"says: {' '.join(first.warnings[:1])}"
        )
        warn_untrusted(
            f"{len(failed)} of these {len(results)} results", [f"The one at {failed[0]} {reason}"], depth=2
        )
