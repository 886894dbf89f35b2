"""One fit for each group of rows."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

from . import _core
from ._columns import spellings_of
from ._errors import Error
from ._files import FilePath, replacing
from ._fit import Fit
from ._options import Keywords, packed, unpacked
from ._results import Result
from ._snapshot import Snapshot
from ._stored import State

if TYPE_CHECKING:
    import pandas

    from ._model import Model

Key: TypeAlias = str | tuple[str, ...]


def _key_of(labels: Sequence[str]) -> Key:
    return labels[0] if len(labels) == 1 else tuple(labels)


class Groups(Result, Mapping[Any, Fit | Error]):
    """The result of `Model.run_by`: each group's fit, or the error that says why it has none.

    A key is a label, or a tuple of them if there are several `columns`. A missing label is "".
    The cells themselves find a group too, such as a number, a date or None.
    """

    def __init__(
        self,
        model: "Model",
        snapshot: Snapshot,
        keywords: Keywords,
        columns: list[str],
        labels: list[list[str]],
        results: list[Fit | Error],
    ) -> None:
        self.model = model
        self.columns = columns
        self._snapshot = snapshot
        self._keywords = keywords
        self._labels = labels
        self._results = dict(zip(map(_key_of, labels), results, strict=True))

    def __getitem__(self, key: Any) -> Fit | Error:
        for labels in itertools.product(*map(spellings_of, key if isinstance(key, tuple) else [key])):
            if _key_of(labels) in self._results:
                return self._results[_key_of(labels)]
        raise KeyError(key)

    def __iter__(self) -> Iterator[Key]:
        return iter(self._results)

    def __len__(self) -> int:
        return len(self._results)

    @property
    def trusted(self) -> bool:
        """Whether every group has a fit that passed its checks."""
        return all(isinstance(result, Fit) and result.trusted for result in self.values())

    def to_json(self) -> str:
        return self._render(
            [each._native if isinstance(each, Fit) else each._record for each in self.values()]
        )["json"]

    def table(self, *, all: bool = False) -> str:
        return self._tables["table_all" if all else "table"]

    def summary(self) -> "pandas.DataFrame":
        """A row for each quantity of each group that has a fit, indexed by the labels and then the name."""
        import pandas

        keys, rows = [], []
        for labels, result in zip(self._labels, self.values(), strict=True):
            for row in result._rows() if isinstance(result, Fit) else []:
                keys.append((*labels, row.pop("name")))
                rows.append(row)
        index = pandas.MultiIndex.from_tuples(keys, names=[*self.columns, "name"])
        return pandas.DataFrame(rows, index).dropna(axis="columns", how="all")

    def to_csv(self, path: FilePath) -> None:
        """Writes the draws of all the groups, as `--out` does."""
        results = [each._drawn if isinstance(each, Fit) else each._record for each in self.values()]
        signatures = [
            each._signature() if isinstance(each, Fit) else _core.not_a_fit for each in self.values()
        ]
        with replacing(path) as file:
            _core.write_group_draws(
                self.columns,
                self._labels,
                results,
                signatures,
                file.fileno(),
                self._keywords.get("threads", 0),
            )

    @cached_property
    def _tables(self) -> _core.Texts:
        return self._render(
            [each._whole() if isinstance(each, Fit) else each._record for each in self.values()]
        )

    def _render(self, results: list[_core.Fit | dict[str, Any]]) -> _core.Texts:
        return _core.group_texts(self.columns, self._labels, results)

    def _state(self) -> State:
        return {
            "model": self.model,
            "data": self._snapshot.parts(),
            "options": packed(self._keywords),
            "columns": self.columns,
            "results": [each._record() if isinstance(each, Fit) else each for each in self.values()],
        }

    def _restore(self, state: State) -> None:
        model, snapshot, keywords = state["model"], Snapshot(state["data"]), unpacked(state["options"])
        columns, labels, parts = snapshot.groups(state["columns"])
        results: list[Fit | Error] = [
            result
            if isinstance(result, Error)
            else Fit._from_record(result, model, part, {**keywords, "seed": result["seed"]})
            for result, part in zip(state["results"], parts, strict=True)
        ]
        Groups.__init__(self, model, snapshot, keywords, columns, labels, results)
