"""Scalars, lists, arrays and series as the numbers or labels that the same cells of a CSV file would be."""

import datetime
import json
import numbers
import sys
from collections.abc import Collection, Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._errors import InputError

# The levels, each cell's place among them or -1 where it is missing, and whether their order counts.
Labels: TypeAlias = tuple[list[str], NDArray[np.int32], bool]

# A string is JSON, for labels that are not a vector.
Column: TypeAlias = float | NDArray[np.float64] | Labels | str

# Copying so few numbers costs less than watching them for changes.
MOST_COPIED = 1 << 13

# Beyond this, whole numbers that differ may be the same float, so ids are passed as text.
_EXACT_INTEGERS = 1 << 53

_FLOAT = np.dtype(np.float64)
_MIDNIGHT = " 00:00:00"
_MISSING_TYPES = {"NoneType", "NAType", "NaTType", "MaskedConstant"}


class _Unusable(Exception):
    """Its arguments are what the column holds, and the fix."""


_DURATIONS = ("durations", "divide it by a unit of time, such as one day")
_NESTED = ("lists, dicts or rows of unequal length", "give a rectangular array, or a column for each part")
_COMPLEX = ("complex numbers", "give its real and imaginary parts as two columns")


def column_of(value: Any, name: str) -> Column:
    if type(value) is np.ndarray and value.dtype is _FLOAT and value.ndim > 0 and value.size <= MOST_COPIED:
        return value.copy()
    if type(value) is float or (type(value) is int and abs(value) <= _EXACT_INTEGERS):
        return float(value)
    try:
        return _convert(value)
    except _Unusable as fault:
        contents, hint = fault.args
        raise InputError(f"{name!r} holds {contents}, which are neither numbers nor labels", hint) from None


def headers_of(value: Any) -> list[str]:
    """Those of a frame that is given as a matrix; else none."""
    return [str(header) for header in getattr(value, "columns", ())]


def is_vector(column: Column) -> bool:
    return isinstance(column, tuple) or (isinstance(column, np.ndarray) and column.ndim == 1)


def length_of(vector: Any) -> int:
    return len(vector[1] if isinstance(vector, tuple) else vector)


def _convert(value: Any) -> Column:
    # A value can be of these packages only if the user has imported them.
    if pandas := sys.modules.get("pandas"):
        if isinstance(value, pandas.Series):
            return _from_pandas(value)
        if isinstance(value, pandas.Index | pandas.api.extensions.ExtensionArray):
            return _from_pandas(pandas.Series(value))
    if (polars := sys.modules.get("polars")) and isinstance(value, polars.Series):
        return _from_polars(value, polars)
    if hasattr(value, "mask") and isinstance(value, np.ma.MaskedArray):
        return _from_array(np.asarray(value.data), np.ma.getmaskarray(value))
    try:
        array = np.asarray(value)
    except ValueError:
        raise _Unusable(*_NESTED) from None
    if not isinstance(value, np.ndarray) and _may_have_lost_cells(array, value):
        array = np.asarray(value, dtype=object)
    return _from_array(array)


def _may_have_lost_cells(array: NDArray[Any], value: Any) -> bool:
    """To give cells one type, NumPy spells out a NaN among strings, and rounds long ids among floats."""
    if array.dtype is _FLOAT and isinstance(value, list | tuple):
        return bool((np.abs(array) >= _EXACT_INTEGERS).any())
    return array.dtype.kind in "US"


def _from_pandas(series: Any) -> Column:
    dtype = series.dtype
    if dtype.name == "category":
        # As a list of Python's floats, a float32 would gain digits.
        levels = dtype.categories.to_numpy() if dtype.categories.dtype.kind == "f" else dtype.categories
        return _labels(list(levels), series.cat.codes.to_numpy(), bool(dtype.ordered))
    if isinstance(dtype, np.dtype) and dtype.kind != "O":
        return _from_array(series.to_numpy())
    if dtype.kind in "fiub" and hasattr(dtype, "numpy_dtype"):
        missing = series.isna().to_numpy()
        return _from_array(series.to_numpy(dtype.numpy_dtype, na_value=dtype.numpy_dtype.type()), missing)
    try:
        codes, distinct = series.factorize()
    except (TypeError, NotImplementedError):
        raise _Unusable(*_NESTED) from None
    return _labels(distinct.tolist(), codes)


def _from_polars(series: Any, polars: Any) -> Column:
    dtype = series.dtype
    if dtype == polars.Datetime and dtype.time_zone is None:
        return _from_array(series.to_numpy())  # Python's own times have no nanoseconds.
    is_too_wide = str(dtype).endswith("128")  # For NumPy.
    if dtype.is_float() or (dtype.is_integer() and not is_too_wide) or dtype == polars.Boolean:
        if series.null_count() == 0:
            return _from_array(series.to_numpy())
        return _from_array(series.fill_null(strategy="zero").to_numpy(), series.is_null().to_numpy())
    if dtype in (polars.String, polars.Categorical):
        series = series.cast(polars.String)
        series = series.cast(polars.Enum(series.drop_nulls().unique().sort()))
    if series.dtype == polars.Enum:
        codes = series.to_physical().cast(polars.Int32).fill_null(-1).to_numpy()
        return _labels(series.dtype.categories.to_list(), codes, dtype == polars.Enum)
    return _convert(series.to_list())


def _from_array(array: NDArray[Any], missing: NDArray[np.bool_] | None = None) -> Column:
    kind = array.dtype.kind
    if kind == "f" and array.itemsize < _FLOAT.itemsize:
        array = _as_printed(array)
    if kind == "f" or (kind in "iu" and _are_exact(array)) or (kind == "b" and array.ndim != 1):
        return _numbers(array if missing is None else np.where(missing, np.nan, array))
    if kind in "cmV":
        raise _Unusable(*{"c": _COMPLEX, "m": _DURATIONS, "V": _NESTED}[kind])

    cells = array.ravel()
    distinct: list[Any]
    codes: NDArray[Any]
    if kind == "b":
        distinct, codes = [False, True], cells.astype(np.int32)
    elif kind == "M":
        times, codes = np.unique(cells, return_inverse=True)
        distinct = _spelt_times(times)
    else:
        places: dict[Any, int] = {}
        try:
            codes = np.array([places.setdefault(cell, len(places)) for cell in cells.tolist()], np.int32)
        except TypeError:
            raise _Unusable(*_NESTED) from None
        distinct = list(places)
    if missing is not None:
        codes[missing.ravel()] = -1

    if all(_is_missing(cell) or _is_exact_number(cell) for cell in distinct):
        values = np.array([_number_of(cell) for cell in [*distinct, None]], _FLOAT)
        return _numbers(values[codes].reshape(array.shape))
    levels, codes, _ = labels = _labels(distinct, codes)
    if array.ndim == 1:
        return labels
    return json.dumps(np.array([*levels, None], object)[codes].reshape(array.shape).tolist())


def _as_printed(array: NDArray[Any]) -> NDArray[np.float64]:
    """A float32 0.1 is the 0.1 of a file, and not 0.10000000149."""
    singles = np.require(array if array.itemsize == 4 else array.astype(str), np.float32, ["C", "A"])
    return _core.as_printed(singles.ravel()).reshape(array.shape)


def _number_of(cell: Any) -> float:
    if _is_missing(cell):
        return np.nan
    return float(str(cell) if isinstance(cell, np.floating) else cell)


def _numbers(array: NDArray[Any]) -> Column:
    if array.ndim == 0:
        return float(array)
    if array.size <= MOST_COPIED:
        return np.array(array, _FLOAT, order="C")
    return np.require(array, _FLOAT, ["C_CONTIGUOUS", "ALIGNED"])


def _are_exact(integers: NDArray[Any]) -> bool:
    return integers.size == 0 or max(int(integers.max()), -int(integers.min())) <= _EXACT_INTEGERS


def _is_exact_number(cell: Any) -> bool:
    if isinstance(cell, numbers.Integral):
        return not isinstance(cell, bool) and abs(int(cell)) <= _EXACT_INTEGERS
    return isinstance(cell, numbers.Real)


def _is_missing(cell: Any) -> bool:
    return type(cell).__name__ in _MISSING_TYPES or bool(cell != cell)


def _labels(distinct: Sequence[Any], codes: NDArray[Any], is_ordered: bool = False) -> Labels:
    """Cells that are spelt alike, such as 1 and "1", get one level."""
    if all(type(cell) is str for cell in distinct):
        spellings = list(distinct)
    else:
        present = [cell for cell in distinct if not _is_missing(cell)]
        are_dates = all(isinstance(cell, datetime.datetime) and _is_midnight(cell) for cell in present)
        spellings = [
            "" if _is_missing(cell) else _label_of(cell.date() if are_dates else cell) for cell in distinct
        ]
    levels: dict[str, int] = {}
    places = [levels.setdefault(spelling, len(levels)) if spelling else -1 for spelling in spellings]
    return list(levels), np.array([*places, -1], np.int32)[codes], is_ordered


def _is_midnight(time: datetime.datetime) -> bool:
    return str(time).endswith(_MIDNIGHT)


def spellings_of(cell: Any) -> list[str]:
    """The labels that it may have in a column. Whether midnight is written depends on the other cells."""
    try:
        if _is_missing(cell):
            return [""]
        label = _spelt_times(np.array([cell]))[0] if isinstance(cell, np.datetime64) else _label_of(cell)
    except _Unusable:
        return []
    if isinstance(cell, datetime.date | np.datetime64):
        day = label.removesuffix(_MIDNIGHT)
        return [day, day + _MIDNIGHT]
    return [label]


def _label_of(cell: Any) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    if isinstance(cell, float | np.floating):
        return str(cell).removesuffix(".0")
    if isinstance(cell, datetime.timedelta | np.timedelta64):
        raise _Unusable(*_DURATIONS)
    if isinstance(cell, complex):
        raise _Unusable(*_COMPLEX)
    if isinstance(cell, Collection):
        raise _Unusable(*_NESTED)
    if str(cell) == object.__repr__(cell) or isinstance(cell, Iterable):
        raise _Unusable(
            f"objects of type {type(cell).__name__}", "give a list or an array of numbers or strings"
        )
    return str(cell)


def _spelt_times(times: NDArray[Any]) -> list[str]:
    """As briefly as tells them apart, and so that the order of the labels is that of time."""
    missing = np.isnat(times)
    for unit in ("datetime64[D]", "datetime64[s]"):
        if np.all((times.astype(unit) == times) | missing):
            times = times.astype(unit)
            break
    return ["" if text == "NaT" else text.replace("T", " ") for text in np.datetime_as_string(times).tolist()]
