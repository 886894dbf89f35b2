"""Files, dicts and frames, as users give them."""

import codecs
import os
import re
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np

from ._columns import Column, column_of, headers_of
from ._errors import InputError
from ._files import FilePath, read_file
from ._snapshot import Part
from ._stored import State, Stored


class Frame(Protocol):
    """A pandas or Polars frame."""

    @property
    def columns(self) -> Any: ...


class Columns(NamedTuple):
    """A frame or a dict, with nothing converted yet."""

    headers: list[str]
    convert: Callable[[int], Column]
    rows: int | None  # A dict has none.
    inner_headers: Callable[[int], list[str]] = lambda _: []  # Of a frame that is one of a dict's values.


class Data(Stored):
    """Files, dicts and frames together, with options for reading the files.

    Any call takes those directly too. A dict's values win over the columns of files and frames.
    `missing` replaces the words that mean a missing value in a file, which are NA, NaN and N/A.
    """

    def __init__(
        self, *sources: "DataLike", encoding: str = "UTF-8", missing: Iterable[str] | None = None
    ) -> None:
        reading: dict[str, Any] = {"encoding": _iconv_name(encoding)}
        if missing is not None:
            reading["missing"] = [missing] if isinstance(missing, str) else [str(word) for word in missing]
        self._sources: list[Part | Columns] = []
        for source in sources:
            self._add(source, reading)

    def _add(self, source: Any, reading: dict[str, Any]) -> None:
        if isinstance(source, Data):
            self._sources += source._sources
        elif isinstance(source, str | os.PathLike):
            contents, name = read_file(source)
            self._sources.append(("file", name, contents, reading))
        elif isinstance(source, list | tuple):
            for each in source:
                self._add(each, reading)
        elif source is not None:
            self._sources.append(_columns_in(source))

    def __repr__(self) -> str:
        names = (source.headers if isinstance(source, Columns) else source[1] for source in self._sources)
        return f"<bmi.Data: {', '.join(map(str, names))}>"

    def _state(self) -> State:
        def converted(source: Columns, place: int) -> Column | InputError:
            try:
                return source.convert(place)
            except InputError as fault:
                return fault

        return {
            "sources": [
                ("columns", each.headers, [converted(each, i) for i in range(len(each.headers))], each.rows)
                if isinstance(each, Columns)
                else each
                for each in self._sources
            ]
        }

    def _restore(self, state: State) -> None:
        def restored(headers: list[str], columns: list[Column | InputError], rows: int | None) -> Columns:
            def convert(place: int) -> Column:
                if isinstance(column := columns[place], InputError):
                    raise column
                return column

            return Columns(headers, convert, rows)

        self._sources = [restored(*each[1:]) if each[0] == "columns" else each for each in state["sources"]]


Source: TypeAlias = FilePath | Mapping[str, Any] | Frame | np.ndarray[Any, Any] | Data
DataLike: TypeAlias = Source | Sequence[Source] | None


def _iconv_name(encoding: str) -> str:
    """Python has spellings of its own, such as latin-1 and utf-8-sig."""
    try:
        name = codecs.lookup(encoding).name
    except LookupError:
        return encoding
    return re.sub(r"-sig$|-(?=[bl]e$)", "", name).replace("_", "-").upper()


def _columns_in(source: Any) -> Columns:
    def columns(keys: Iterable[Any], cells: Callable[[int], Any], rows: int | None) -> Columns:
        headers = [str(key) for key in keys]
        return Columns(
            headers,
            lambda place: column_of(cells(place), headers[place]),
            rows,
            lambda place: headers_of(cells(place)),
        )

    if isinstance(source, Mapping):
        return columns(source, list(source.values()).__getitem__, None)
    if isinstance(source, np.ndarray) and (fields := source.dtype.names) and source.ndim == 1:
        return columns(fields, lambda place: source[fields[place]], len(source))
    if (polars := sys.modules.get("polars")) and isinstance(source, polars.DataFrame):
        return columns(source.columns, source.to_series, source.height)
    if (pandas := sys.modules.get("pandas")) and isinstance(source, pandas.DataFrame):
        keys = source.columns.tolist()
        named = [name for name in source.index.names if name is not None and name not in keys]

        def series(place: int) -> Any:
            if place >= len(keys):
                return source.index.get_level_values(named[place - len(keys)])
            return source[keys[place]] if source.columns.is_unique else source.iloc[:, place]

        return columns(keys + named, series, len(source))
    raise TypeError(
        f"data must be a path, a dict, a DataFrame or a list of those, not {type(source).__name__}"
    )
