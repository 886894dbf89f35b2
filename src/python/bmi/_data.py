"""Files, dicts and frames, and the choice of the columns that a model reads."""

import codecs
import difflib
import functools
import os
import re
import sys
import unicodedata
import warnings
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np

from ._columns import Column, column_of, is_vector, length_of
from ._errors import InputError
from ._files import FilePath, read_file
from ._snapshot import Part, Snapshot
from ._stored import State, Stored


class Frame(Protocol):
    """A pandas or Polars frame."""

    @property
    def columns(self) -> Any: ...


_FRAME = "the data frame"


class _Columns(NamedTuple):
    """A frame or a dict, with nothing converted yet."""

    headers: list[str]
    convert: Callable[[int], Column]
    rows: int | None  # A dict has none.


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
        self._sources: list[Part | _Columns] = []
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
        names = (source.headers if isinstance(source, _Columns) else source[1] for source in self._sources)
        return f"<bmi.Data: {', '.join(map(str, names))}>"

    def _state(self) -> State:
        def converted(source: _Columns, place: int) -> Column | InputError:
            try:
                return source.convert(place)
            except InputError as fault:
                return fault

        return {
            "sources": [
                ("columns", each.headers, [converted(each, i) for i in range(len(each.headers))], each.rows)
                if isinstance(each, _Columns)
                else each
                for each in self._sources
            ]
        }

    def _restore(self, state: State) -> None:
        def restored(headers: list[str], columns: list[Column | InputError], rows: int | None) -> _Columns:
            def convert(place: int) -> Column:
                if isinstance(column := columns[place], InputError):
                    raise column
                return column

            return _Columns(headers, convert, rows)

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


def _columns_in(source: Any) -> _Columns:
    def columns(keys: Iterable[Any], cells: Callable[[int], Any], rows: int | None) -> _Columns:
        headers = [str(key) for key in keys]
        return _Columns(headers, lambda place: column_of(cells(place), headers[place]), rows)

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


def _loosely(header: str) -> str:
    """Headers that the library might take for each other come out equal."""
    return re.sub(r"[\s\u200b\u2060\ufeff]", "", unicodedata.normalize("NFC", header).lower())


@functools.lru_cache
def _are_alike(key: str, name: str) -> bool:
    return difflib.SequenceMatcher(None, key.lower(), name.lower()).ratio() > 0.8


class Reader:
    """Takes what some models read from any data, and leaves the other columns unconverted."""

    def __init__(self, data_names: Iterable[Mapping[str, Any]]) -> None:
        self._required: set[str] = set()
        self._headers: set[str] = set()
        self._names: set[str] = set()
        for item in data_names:
            self._names.add(item["name"])
            self._headers.update(item["headers"])
            if not item["is_optional"]:
                self._required.update(item["headers"])
        self._keys = self._names | self._headers
        self._optional = self._headers - self._required
        self._loose_headers = set(map(_loosely, self._headers))
        self._loose_required = {_loosely(header) for header in self._required if "*" not in header}
        patterns = [header.split("*") for header in self._loose_headers if "*" in header]
        self._patterns = [re.compile(".*".join(map(re.escape, parts))) for parts in patterns]

    def snapshot(self, data: DataLike, threads: int = 0, *, borrow: bool = True) -> Snapshot:
        parts: list[Part] = []
        snapshot = Snapshot(parts, threads)
        if type(data) is dict and borrow and self._required <= data.keys():
            # Thousands of small dicts may come this way, so it is kept short.
            for name, value in data.items():
                if name in self._keys:
                    column = column_of(value, name)
                    snapshot.watch(name, column)
                    parts.append(("value", name, column))
                elif self._optional:
                    self._warn_if_misspelt(str(name), data)
            return snapshot

        def take(source: _Columns, place: int) -> Column:
            column = source.convert(place)
            if borrow:
                snapshot.watch(source.headers[place], column)
            return column.copy() if not borrow and isinstance(column, np.ndarray) else column

        for source in Data(data)._sources:
            if not isinstance(source, _Columns):
                parts.append(source)
            elif source.rows is None:
                parts += self._from_dict(source, take)
            else:
                parts.append(self._from_frame(source, source.rows, take))
        _refuse_repeats([part[1] for part in parts if part[0] == "value" and part[1] in self._keys])
        return snapshot

    def _warn_if_misspelt(self, key: str, keys: Collection[str]) -> None:
        """The model would go on with its own value, so nothing else would show the slip."""
        for name in self._optional:
            if name not in keys and _are_alike(key, name):
                warnings.warn(f"The model does not read {key!r}. Did you mean {name!r}?", stacklevel=2)

    def _fits_pattern(self, loose_header: str) -> bool:
        return any(pattern.fullmatch(loose_header) for pattern in self._patterns)

    def _from_frame(self, source: _Columns, rows: int, take: Callable[[_Columns, int], Column]) -> Part:
        loose = [_loosely(header) for header in source.headers]
        is_read = [header in self._loose_headers or self._fits_pattern(header) for header in loose]
        # Blank columns tell the library the number of rows, and what a header that it lacks may have meant.
        shows_all = not any(is_read) or not self._loose_required.issubset(loose)
        blank = np.zeros(rows if shows_all else 0)
        columns = []
        for place, header in enumerate(source.headers):
            if is_read[place] or shows_all:
                column = take(source, place) if is_read[place] else blank
                if not is_vector(column):
                    raise InputError(
                        f"each cell of {header!r} holds several values", "give it in a dict, as an array"
                    )
                columns.append((unicodedata.normalize("NFC", header.strip()), column))
        return ("frame", _FRAME, columns)

    def _from_dict(self, source: _Columns, take: Callable[[_Columns, int], Column]) -> list[Part]:
        """Patterns match only the columns of tables, so for those the vectors of each length make one."""
        parts: list[Part] = []
        tables: dict[int, list[tuple[str, Column]]] = {}
        shows_all = not self._patterns and not self._required.issubset(source.headers)
        for place, key in enumerate(source.headers):
            key = unicodedata.normalize("NFC", key)
            if key not in self._keys and not self._fits_pattern(_loosely(key)):
                self._warn_if_misspelt(key, source.headers)
                if shows_all:
                    parts.append(("value", key, np.nan))
                continue
            column = take(source, place)
            if self._patterns and is_vector(column) and (key in self._headers or key not in self._names):
                tables.setdefault(length_of(column), []).append((key, column))
            else:
                parts.append(("value", key, column))
        return parts + [("frame", "the dict", columns) for columns in tables.values()]


def _refuse_repeats(names: list[str]) -> None:
    if len(set(names)) < len(names):
        name = next(name for name in names if names.count(name) > 1)
        raise InputError(
            f"{name!r} is in more than one dict",
            "a list of dicts is one data set; make a DataFrame of records, or give data sets to run_many",
        )


def point_of(point: FilePath | Mapping[str, Any]) -> Snapshot:
    """Values of parameters, every one of which counts."""
    if isinstance(point, Mapping):
        return Snapshot([("value", name, column_of(value, name)) for name, value in point.items()])
    contents, name = read_file(point)
    return Snapshot([("file", name, contents, {})])
