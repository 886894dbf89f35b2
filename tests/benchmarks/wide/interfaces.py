"""One command through each interface: its time in a warm process, from its files to its JSON."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from ..settings import cached_file
from ..timing import least_cost
from .bench import Bench
from .commands import POINT, coins, hierarchy, line, two_lines
from .problem import Problem
from .shapes import logistic

Files = Sequence[Path]  # the data, the model, and any second model or point
Answer = tuple[float, Any]  # seconds, and the parsed JSON

PATIENCE = 3  # times the usual repeats, since a difference of a tenth matters here


@dataclass(frozen=True)
class Job:
    name: str
    command: str
    rows: int
    files: Callable[[int], Files]


def files_of(make: Callable[[int], Problem], rows: int) -> Files:
    return make(rows).files()[::-1]


def with_point(rows: int) -> Files:
    return [*files_of(logistic, rows), cached_file(json.dumps(POINT), partial(json.dumps, POINT), ".json")]


CLOSED_FORM = partial(files_of, partial(line, conjugate=True))

JOBS = [
    *(Job("`run`, a closed form", "run", rows, CLOSED_FORM) for rows in (100, 10**6)),
    *(Job("`run`, by Markov chains", "run", rows, partial(files_of, logistic)) for rows in (100, 10**4)),
    Job("`run`, a level for five rows", "run", 10**4, partial(files_of, hierarchy)),
    Job("`predict`", "predict", 2000, partial(files_of, line)),
    Job("`compare`", "compare", 2000, two_lines),
    Job("`simulate`", "simulate", 50, partial(files_of, coins)),
    Job("`calibrate`", "calibrate", 1000, partial(files_of, coins)),
    Job("`explain`", "explain", 10**5, partial(files_of, logistic)),
    Job("`eval`", "eval", 10**5, with_point),
]


def through_program(bench: Bench, command: str, files: Files) -> Answer:
    table, model, *extra = files
    arguments = ["--at", *extra] if command == "eval" else extra
    call = partial(bench.execute, [bench.settings.bmi, command, model, *arguments, table, "--json"])
    result = json.loads(call())
    return least_cost(call, seconds=PATIENCE * bench.repeat_seconds).seconds, result


def through_driver(name: str, bench: Bench, command: str, files: Files) -> Answer:
    driver = bench.built(f"tests/benchmarks/{name}")
    output = bench.execute([driver, str(PATIENCE * bench.repeat_seconds), command, *files])
    seconds, _, result = output.partition("\n")
    return float(seconds), json.loads(result)


def call_python(command: str, files: Files, seconds: float) -> Answer:
    import bmi

    table, model_file, *extra = files

    def call() -> str:
        model = bmi.Model.from_file(model_file)
        match command:
            case "predict":
                return model.run(table).predict().to_json()
            case "compare":
                return bmi.compare([model, bmi.Model.from_file(extra[0])], table).to_json()
            case "eval":
                return model.eval(table, at=extra[0]).to_json()
            case _:
                return str(getattr(model, command)(table).to_json())

    result = json.loads(call())
    return least_cost(call, seconds=seconds).seconds, result


def through_python(bench: Bench, command: str, files: Files) -> Answer:
    return bench.worker.call(call_python, command, files, PATIENCE * bench.repeat_seconds)


LIBRARIES: dict[str, Callable[[Bench, str, Files], Answer]] = {
    "C++": partial(through_driver, "driver_cpp"),
    "C": partial(through_driver, "driver_c"),
    "Python": through_python,
}
