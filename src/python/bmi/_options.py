"""The keywords of each call. They are the command's options, with `_` in place of `-`."""

import difflib
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, Protocol, TypeAlias, TypedDict

import numpy as np

from ._files import FilePath
from ._reader import point_of
from ._snapshot import Snapshot

Method: TypeAlias = Literal["auto", "exact", "quadrature", "nuts", "mh", "laplace", "map", "mle"]
Keywords: TypeAlias = dict[str, Any]


class Event(Protocol):
    def is_set(self) -> bool: ...


class GeneralOptions(TypedDict, total=False):
    seed: int
    threads: int
    max_memory: float
    progress: Callable[[str, int, int], object] | None
    stop: Event | None


class PredictOptions(GeneralOptions, total=False):
    interval: float
    hdi: bool


class KeepOptions(GeneralOptions, total=False):
    keep: str | Sequence[str] | None


class SummaryOptions(PredictOptions, KeepOptions, total=False):
    pass


class FittingOptions(GeneralOptions, total=False):
    method: Method
    chains: int
    draws: int | None
    warmup: int | None
    max_seconds: float
    init: FilePath | Mapping[str, Any] | None
    target_accept: float
    max_depth: int
    no_rewrite: str | Sequence[str] | None


class EvidenceOptions(FittingOptions, total=False):
    evidence_method: Literal["auto", "bridge", "tempering"]


class RunOptions(EvidenceOptions, SummaryOptions, total=False):
    evidence: bool


class CompareOptions(EvidenceOptions, total=False):
    prior_odds: Sequence[float] | None
    max_refits: int | None


class SimulateDataOptions(KeepOptions, total=False):
    rows: int | None


class SimulateOptions(SimulateDataOptions, SummaryOptions, total=False):
    chains: int
    draws: int | None


class CalibrateOptions(FittingOptions, SimulateDataOptions, total=False):
    replicates: int
    level: float


def keywords_of(options: Mapping[str, Any], allowed: Any) -> Keywords:
    """Checks the names against a TypedDict. The extension checks the values."""
    known = allowed.__optional_keys__
    for name in options.keys() - known:
        guesses = difflib.get_close_matches(name, known, 1)
        advice = f"did you mean {guesses[0]!r}?" if guesses else f"choose from {', '.join(sorted(known))}"
        raise TypeError(f"this call has no option {name!r}; {advice}")
    keywords = {name: _plain(value) for name, value in options.items() if value is not None}
    if isinstance(memory := keywords.get("max_memory"), float) and math.isfinite(memory):
        keywords["max_memory"] = math.ceil(memory)
    if "stop" in keywords and not hasattr(keywords["stop"], "is_set"):
        raise TypeError("stop must be an event, such as threading.Event()")
    if "progress" in keywords and not callable(keywords["progress"]):
        raise TypeError("progress must be a function of (stage, done, total), such as print")
    if "init" in keywords:
        keywords["init"] = point_of(keywords["init"])
    return keywords


def _plain(value: Any) -> Any:
    """A builtin, which a pickle can hold, and which the caller's later changes do not reach."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return int(value)  # Such as draws=1e4.
    if isinstance(value, Iterable) and not isinstance(value, str | Mapping):
        return [_plain(each) for each in value]
    return value


def lasting(keywords: Keywords) -> Keywords:
    """Those that a result keeps, for the work that it puts off."""
    return {name: value for name, value in keywords.items() if name not in ("progress", "stop")}


def packed(keywords: Keywords) -> Keywords:
    """For a pickle."""
    return {**keywords, "init": keywords["init"].parts()} if "init" in keywords else keywords


def unpacked(keywords: Keywords) -> Keywords:
    return {**keywords, "init": Snapshot(keywords["init"])} if "init" in keywords else keywords
