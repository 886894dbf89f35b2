"""Fits, simulations from the prior, and predictions."""

from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Self, Unpack

from . import _core
from ._arviz import ArvizBuilder
from ._data import DataLike
from ._errors import UsageError
from ._figures import Figures
from ._files import FilePath, written
from ._options import Keywords, PredictOptions, keywords_of, lasting, packed, unpacked
from ._results import Floats, Html, Texts, warn_untrusted
from ._snapshot import Snapshot
from ._stored import State

if TYPE_CHECKING:
    from ._model import Model

_SAMPLER_STATISTICS = {
    "lp__": "lp",
    "accept_stat__": "acceptance_rate",
    "stepsize__": "step_size",
    "treedepth__": "tree_depth",
    "n_leapfrog__": "n_steps",
    "divergent__": "diverging",
    "energy__": "energy",
}


class _Answer(Figures):
    """It keeps its question, so that draws, plots and predictions cost nothing until they are wanted."""

    # The formulas behind a closed form's histograms cannot be stored, so after a pickle they are found again.
    _lacks_formulas = False

    def __init__(self, native: _core.Fit, model: "Model", snapshot: Snapshot, keywords: Keywords) -> None:
        self._native = native
        self.model = model
        self._snapshot = snapshot
        self._keywords = keywords

    @classmethod
    def _from_record(
        cls, record: dict[str, Any], model: "Model", snapshot: Snapshot, keywords: Keywords
    ) -> Self:
        answer = cls(_core.Fit(record), model, snapshot, keywords)
        answer._lacks_formulas = any(
            each["cdf"] and not each["cdf"]["points"] for each in record["quantities"]
        )
        return answer

    def to_json(self) -> str:
        return self._native.texts()["json"]

    def table(self, *, all: bool = False) -> str:
        return self._whole().texts()["table_all" if all else "table"]

    def _whole(self) -> _core.Fit:
        if self._lacks_formulas:
            self._native = self._native.with_formulas(self._again(with_draws=False))
            self._lacks_formulas = False
        return self._native

    def _plots(self) -> str:
        plots = (_core.Plot.posteriors, _core.Plot.intervals)
        return "".join(self._whole().plot(plot, _core.Background(), []) for plot in plots)

    def _record(self) -> dict[str, Any]:
        record = self._native.record()
        if self._lacks_formulas:
            for quantity in record["quantities"]:
                quantity["cdf"] = quantity["cdf"] or {"points": b""}
        return record

    def _state(self) -> State:
        return {
            "fit": self._record(),
            "model": self.model,
            "data": self._snapshot.parts(),
            "options": packed(self._keywords),
        }

    def _restore(self, state: State) -> None:
        restored = self._from_record(
            state["fit"], state["model"], Snapshot(state["data"]), unpacked(state["options"])
        )
        vars(self).update(vars(restored))


class Fit(_Answer):
    """The posterior of a model given its data: the result of `Model.run`."""

    @property
    def log_evidence(self) -> float:
        """The log marginal likelihood, or NaN. A sampled fit has it only with `evidence=True`."""
        return float(self._native.field("log_evidence"))

    @property
    def log_evidence_error(self) -> float:
        return float(self._native.field("log_evidence_error"))

    @property
    def divergences(self) -> int:
        return int(self._native.field("divergences"))

    @property
    def sampler_statistics(self) -> dict[str, Floats]:
        """Those that the method has, over chain and draw, by ArviZ's names."""
        present = set(self._native.columns())
        return {
            name: self._native.stacked([column]).reshape(self._native.shape)
            for column, name in _SAMPLER_STATISTICS.items()
            if column in present
        }

    def predict(self, on: DataLike = None, **options: Unpack[PredictOptions]) -> "Prediction":
        """The outcomes of new rows, or else those of the fitted rows, with checks of the model."""
        keywords = self._keywords | keywords_of(options, PredictOptions)
        rows = None if on is None else self.model._reader.snapshot(on, keywords.get("threads", 0))
        if rows is not None:
            rows.align_with(self._snapshot)
        native, texts = self._predict(rows, keywords, with_draws=False)
        prediction = Prediction(native, texts, self, rows, lasting(keywords))
        if self.trusted and not prediction.trusted:
            warn_untrusted("this prediction", prediction.warnings)
        return prediction

    def plot(
        self,
        kind: Literal["posteriors", "intervals", "chains", "pairs", "predictive"] = "posteriors",
        variables: str | list[str] | None = None,
    ) -> Html:
        """One section of the report, or nothing where it does not apply."""
        if kind not in _core.Plot.__members__:
            raise UsageError(
                f"there is no plot called {kind!r}", f"choose from {', '.join(_core.Plot.__members__)}"
            )
        names = [variables] if isinstance(variables, str) else variables or []
        for name in names:
            if name not in self._grids:
                raise UsageError(
                    f"this fit has no variable {name!r}", f"choose from {', '.join(self._grids)}"
                )
        return Html(self._whole().plot(_core.Plot[kind], self._background, names))

    def to_html(self, path: FilePath | None = None, *, all: bool = False) -> Html:
        """The report of `--html`, which is also written to any `path`."""
        return Html(written(self._whole().html(self.model._native, self._background, all), path))

    def to_arviz(self, *, log_likelihood: bool | None = None, predictive: bool = False) -> Any:
        """A `DataTree` for ArviZ 1, or an `InferenceData` for an earlier ArviZ.

        By default it warns in place of giving a log likelihood that is impossible, or over 2 GB.
        `predictive` adds draws of the fitted outcomes.
        """
        builder = ArvizBuilder(self.model._native, self._snapshot.native)
        builder.add_draws("posterior", self)
        builder.add_statistics(self.sampler_statistics)
        builder.add_observed()
        builder.add_log_likelihood(self._drawn, self._keywords, log_likelihood)
        if predictive:
            builder.add_draws("posterior_predictive", self.predict())
        return builder.result()

    def _predict(
        self, rows: Snapshot | None, keywords: Keywords, *, with_draws: bool
    ) -> tuple[_core.Fit, Texts]:
        on = rows.native if rows else None
        return _core.predict(self.model._native, self._snapshot.native, keywords, self._drawn, on, with_draws)

    @cached_property
    def _background(self) -> _core.Background:
        return self._native.background(self.model._native, self._snapshot.native, self._keywords)

    def _again(self, *, with_draws: bool) -> _core.Fit:
        return _core.infer(
            self.model._native, self._snapshot.native, {**self._keywords, "draw_exact": with_draws}
        )

    def _signature(self) -> float:
        return _core.fingerprint(self.model._native, self._snapshot.native)


class Simulation(_Answer):
    """The prior distribution of the parameters, outcomes and reports: the result of `Model.simulate`."""

    def _again(self, *, with_draws: bool) -> _core.Fit:
        return _core.simulate(
            self.model._native, self._snapshot.native, {**self._keywords, "draw_exact": with_draws}
        )


class Prediction(Figures):
    """The result of `Fit.predict`. Its quantities are the outcomes and, for new rows, the reports."""

    def __init__(
        self, native: _core.Fit, texts: Texts, fit: Fit, rows: Snapshot | None, keywords: Keywords
    ) -> None:
        self._native = native
        self._texts = texts
        self.fit = fit
        self._new_rows = rows
        self._keywords = keywords

    def plot(self) -> Html:
        return Html(self._plots())

    def to_html(self, path: FilePath | None = None, *, all: bool = False) -> Html:
        """The report of `--html`, which is also written to any `path`."""
        return Html(written(self._texts["html_all" if all else "html"], path))

    def _plots(self) -> str:
        return self._texts["plot"]

    def _again(self, *, with_draws: bool) -> _core.Fit:
        return self.fit._predict(self._new_rows, self._keywords, with_draws=with_draws)[0]

    def _state(self) -> State:
        return {
            "prediction": self._native.record(),
            "texts": dict(self._texts),
            "fit": self.fit,
            "rows": self._new_rows.parts() if self._new_rows else None,
            "options": packed(self._keywords),
        }

    def _restore(self, state: State) -> None:
        rows = None if state["rows"] is None else Snapshot(state["rows"])
        Prediction.__init__(
            self,
            _core.Fit(state["prediction"]),
            state["texts"],
            state["fit"],
            rows,
            unpacked(state["options"]),
        )
