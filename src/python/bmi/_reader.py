"""The choice of the columns that a model reads."""

import difflib
import functools
import os
import re
import unicodedata
import warnings
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

import numpy as np

from ._columns import Column, column_of, headers_of, is_vector, length_of
from ._data import Columns, Data, DataLike
from ._errors import InputError
from ._files import FilePath, read_file
from ._snapshot import Part, Snapshot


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
        if type(data) is dict and self._required <= data.keys():
            # Thousands of small dicts may come this way, so it is kept short.
            for name, value in data.items():
                if name in self._keys:
                    parts.append(
                        (
                            "value",
                            name,
                            snapshot.hold(name, column_of(value, name), borrow),
                            headers_of(value),
                        )
                    )
                elif self._optional:
                    self._warn_if_misspelt(str(name), data)
            return snapshot

        def take(source: Columns, place: int) -> Column:
            return snapshot.hold(source.headers[place], source.convert(place), borrow)

        for source in Data(data)._sources:
            if not isinstance(source, Columns):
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

    def _from_frame(self, source: Columns, rows: int, take: Callable[[Columns, int], Column]) -> Part:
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
        return ("frame", "the data frame", columns)

    def _from_dict(self, source: Columns, take: Callable[[Columns, int], Column]) -> list[Part]:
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
                parts.append(("value", key, column, source.inner_headers(place)))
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
        parts: list[Part] = []
        snapshot = Snapshot(parts)
        for name, value in point.items():
            parts.append(("value", name, snapshot.hold(name, column_of(value, name), borrow=False)))
        return snapshot
    if not isinstance(point, str | os.PathLike):
        raise TypeError(f"the values of parameters must be a dict or a path, not {type(point).__name__}")
    contents, name = read_file(point)
    return Snapshot([("file", name, contents, {})])
