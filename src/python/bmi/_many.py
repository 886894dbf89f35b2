"""Many fits, on local threads or in batches on any `concurrent.futures` executor."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from . import _core
from ._data import DataLike
from ._errors import Error, InputError, UsageError
from ._fit import Fit
from ._options import Keywords, lasting, packed, unpacked
from ._snapshot import Part, Snapshot

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from ._model import Model

# Enough to balance the load on dozens of workers, and few enough that scheduling them takes under a second.
_BATCHES = 200

# Each batch of a calibration first rehearses the simulation, which costs about as much as a few small fits.
_FEWEST_REPLICATES = 5


def snapshots_of(model: "Model", datasets: Iterable[DataLike], threads: int) -> list[Snapshot | Error]:
    """Files are read here, so workers need no shared disk."""
    snapshots: list[Snapshot | Error] = []
    borrow = isinstance(datasets, list | tuple)  # A generator may fill one array again and again.
    for data in datasets:
        try:
            snapshots.append(model._reader.snapshot(data, threads, borrow=borrow))
        except Error as fault:
            snapshots.append(fault)
        except (OSError, TypeError) as fault:
            snapshots.append(_caused_by(fault, InputError(str(fault))))
    return snapshots


def fit_here(model: "Model", snapshots: Sequence[Snapshot | Error], keywords: Keywords) -> list[Fit | Error]:
    ready: list[Snapshot | Error] = []
    natives = []
    for snapshot in snapshots:
        try:
            if isinstance(snapshot, Snapshot):
                natives.append(snapshot.native)
            ready.append(snapshot)
        except Error as fault:
            ready.append(fault)
    results = iter(_core.infer_many(model._native, natives, keywords))
    kept = lasting(keywords)
    fits: list[Fit | Error] = []
    for snapshot in ready:
        if isinstance(snapshot, Error):
            fits.append(snapshot)
        else:
            result = next(results)
            fits.append(result if isinstance(result, Error) else Fit(result, model, snapshot, kept))
    return fits


def fit_groups(
    model: "Model", labels: list[list[str]], snapshots: list[Snapshot], keywords: Keywords
) -> list[Fit | Error]:
    """Each fit keeps its group's seed, from which a closed form is drawn later."""
    results = _core.infer_groups(model._native, labels, [each.native for each in snapshots], keywords)
    kept = lasting(keywords)
    return [
        result
        if isinstance(result, Error)
        else Fit(result, model, snapshot, {**kept, "seed": result.field("seed")})
        for snapshot, result in zip(snapshots, results, strict=True)
    ]


def fit_on(
    executor: "Executor",
    model: "Model",
    snapshots: list[Snapshot | Error],
    keywords: Keywords,
    batch_size: int | None,
) -> list[Fit | Error]:
    _core.infer_many(model._native, [], lasting(keywords))  # A bad option fails before anything is sent.
    parts = [each.parts() if isinstance(each, Snapshot) else each for each in snapshots]
    batches = _batches(len(parts), batch_size)
    tasks = [_Task(_fit_batch, model, keywords, parts[batch.start : batch.stop]) for batch in batches]
    answers = _gather(executor, tasks, batches, keywords, "fitting")
    if answers and all(isinstance(answer, BaseException) for answer in answers):
        raise answers[0]

    kept = lasting(keywords)
    fits: list[Fit | Error] = []
    for batch, answer in zip(batches, answers, strict=True):
        if isinstance(answer, BaseException):
            answer = [
                _caused_by(answer, Error(f"the executor lost this data set's batch: {answer!r}"))
            ] * len(batch)
        for snapshot, result in zip(snapshots[batch.start : batch.stop], answer, strict=True):
            if isinstance(snapshot, Error):
                fits.append(snapshot)
            else:
                fits.append(
                    result if isinstance(result, Error) else Fit._from_record(result, model, snapshot, kept)
                )
    return fits


def calibrate_on(
    executor: "Executor", model: "Model", snapshot: Snapshot, keywords: Keywords, batch_size: int | None
) -> _core.Texts:
    # A bad model or option fails before anything is sent.
    _core.replicates(model._native, snapshot.native, lasting(keywords), 1, 1)
    batches = _batches(keywords.get("replicates", _core.default_replicates), batch_size, _FEWEST_REPLICATES)
    parts = snapshot.parts()
    tasks = [_Task(_replicate_batch, model, keywords, parts, batch) for batch in batches]
    replicates = []
    for answer in _gather(executor, tasks, batches, keywords, "calibrating"):
        if isinstance(answer, BaseException):
            raise answer
        replicates += answer
    return _core.judge(model._native, snapshot.native, lasting(keywords), replicates)


def _fit_batch(model: "Model", keywords: Keywords, data_sets: list[list[Part] | Error]) -> list[Any]:
    """Only the figures and draws go back, since the caller has the data."""
    snapshots = [
        each if isinstance(each, Error) else Snapshot(each, keywords["threads"]) for each in data_sets
    ]
    return [
        each._record() if isinstance(each, Fit) else each for each in fit_here(model, snapshots, keywords)
    ]


def _replicate_batch(model: "Model", keywords: Keywords, parts: list[Part], batch: range) -> list[Any]:
    data = Snapshot(parts, keywords["threads"]).native
    return _core.replicates(model._native, data, keywords, batch.start + 1, batch.stop + 1)


class _Task:
    """One opaque object, since Dask would search through arguments that are lists or dicts."""

    def __init__(
        self, work: Callable[..., list[Any]], model: "Model", keywords: Keywords, *arguments: Any
    ) -> None:
        self._work = work
        self._model = model
        # The executor decides how many run at once.
        self._keywords = {"threads": 1, **packed(lasting(keywords))}
        self._arguments = arguments

    def __call__(self) -> list[Any]:
        return self._work(self._model, unpacked(self._keywords), *self._arguments)


def _batches(count: int, size: int | None, least: int = 1) -> list[range]:
    if size is None:
        size = max(least, math.ceil(count / _BATCHES))
    if size < 1:
        raise UsageError(f"batch_size must be at least 1, but is {size}")
    return [range(first, min(first + size, count)) for first in range(0, count, size)]


def _gather(
    executor: "Executor", tasks: list[_Task], batches: list[range], keywords: Keywords, stage: str
) -> list[Any]:
    """What each task returned or raised. Ctrl-C cancels those that are left."""
    from concurrent.futures import Future, as_completed

    if "stop" in keywords:
        raise UsageError(
            "stop cannot reach the workers of an executor", "press Ctrl-C, or raise an exception in progress"
        )
    if hasattr(executor, "get_executor"):  # It is a Dask client.
        executor = executor.get_executor(pure=False)
    sizes: dict[Future[list[Any]], int] = {}
    try:
        for task, batch in zip(tasks, batches, strict=True):
            sizes[executor.submit(task)] = len(batch)
        done = 0
        for future in as_completed(sizes):
            done += sizes[future]
            if "progress" in keywords:
                keywords["progress"](stage, done, batches[-1].stop)
    finally:
        for future in sizes:
            future.cancel()
    return [future.exception() or future.result() for future in sizes]


def _caused_by(cause: BaseException, error: Error) -> Error:
    error.__cause__ = cause
    return error
