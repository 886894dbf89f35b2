"""The data behind one result, as the library takes them."""

from typing import Any, TypeAlias

import numpy as np

from . import _core
from ._columns import MOST_COPIED, Column
from ._errors import InputError

# One of these, which are in users' pickles:
#   ("file", name, contents, read options)
#   ("frame", name, [(header, column), ...])
#   ("value", name, column), and then perhaps the headers of the frame that it was
#   ("group", columns, number), which keeps one group of the parts before it
Part: TypeAlias = tuple[Any, ...]


class Snapshot:
    """Large arrays are borrowed, so it notices if they have changed when a result needs them again."""

    __slots__ = ("_borrowed", "_native", "_parts", "_threads")

    def __init__(self, parts: list[Part], threads: int = 0, native: _core.Data | None = None) -> None:
        self._parts = parts
        self._threads = threads
        self._native = native
        self._borrowed: list[tuple[str, Any, int]] = []

    def hold(self, name: str, column: Column, borrow: bool) -> Column:
        """A large array may be its owner's, so it is either watched or copied."""
        if type(column) is np.ndarray and column.size > MOST_COPIED:
            if not borrow:
                return column.copy()
            self._borrowed.append((name, column, _core.checksum(column)))
        return column

    def parts(self) -> list[Part]:
        self._require_unchanged()
        return self._parts

    @property
    def native(self) -> _core.Data:
        if self._native is None:
            self._native = self._build()
        else:
            self._require_unchanged()
        return self._native

    def groups(self, columns: list[str]) -> tuple[list[str], list[list[str]], list["Snapshot"]]:
        """The headers, each group's labels, and its data. This must borrow nothing."""
        headers, labels, natives = _core.split_by(self.native, columns)
        return (
            headers,
            labels,
            [
                Snapshot([*self._parts, ("group", columns, number)], self._threads, native)
                for number, native in enumerate(natives)
            ],
        )

    def align_with(self, fitted: "Snapshot") -> None:
        """Orders the columns of each frame that was given as a matrix as the fitted one had them."""
        wanted = fitted._matrix_headers()
        found = self._matrix_headers()
        for place, part in enumerate(self._parts):
            if part[0] != "value":
                continue
            name, old, new = part[1], wanted.get(part[1], []), found.get(part[1], [])
            if old == new or set(old).isdisjoint(new):
                continue
            if sorted(old) != sorted(new) or len(set(old)) < len(old) or not isinstance(part[2], np.ndarray):
                raise InputError(
                    f"{name!r} has the columns {', '.join(new)}, but was fitted with {', '.join(old)}",
                    "give the same columns, in the same order",
                )
            self._parts[place] = ("value", name, part[2].take([new.index(each) for each in old], axis=1), old)

    def _matrix_headers(self) -> dict[str, list[str]]:
        return {part[1]: part[3] for part in self._parts if part[0] == "value" and len(part) > 3}

    def _build(self) -> _core.Data:
        data = _core.Data()
        for part in self._parts:
            kind = part[0]
            if kind == "value":
                data.set(part[1], part[2])
            elif kind == "frame":
                data.add_frame(part[1], part[2])
            elif kind == "file":
                data.read(part[2], part[1], {**part[3], "threads": self._threads})
            else:
                data = _core.split_by(data, part[1])[2][part[2]]
        return data

    def _require_unchanged(self) -> None:
        for name, array, checksum in self._borrowed:
            if _core.checksum(array) != checksum:
                raise InputError(
                    f"the array {name!r} has changed since it was fitted, and this needs it as it was",
                    "bmi does not copy a large array, so give it a copy of one that will change",
                )
