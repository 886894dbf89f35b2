"""Reading a CSV of ten columns, against pandas."""

import inspect
import json
import math
import tempfile
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from ..settings import Settings, cached_file
from ..tables import Table
from ..timing import Command, RunFailed, execute, least_cost
from ..tools.tool import pandas_engines

REPEATS = 3
MODEL = 'data X = columns("*")\nreport total = sum(X)\n'


def simulated_table(rows: int) -> str:
    rng = np.random.RandomState(1)
    counts = {f"n{k}": rng.randint(10**k, size=rows) for k in range(1, 4)}
    measurements = {f"x{k}": rng.normal(0, 10, size=rows).round(4) for k in range(1, 8)}
    return str(pd.DataFrame(counts | measurements).to_csv(index=False))


def run(settings: Settings) -> Iterator[Table]:
    recipe = f"{inspect.getsource(simulated_table)} {settings.rows}"
    table = cached_file(recipe, lambda: simulated_table(settings.rows))
    cells = pd.read_csv(table).to_numpy()
    with tempfile.NamedTemporaryFile("w", suffix=".bm") as model:
        print(MODEL, file=model, flush=True)
        command: Command = [settings.bmi, "run", model.name, table, "--json"]
        total = json.loads(execute(command))["quantities"][0]["mean"]
        if not math.isclose(total, cells.sum(), rel_tol=1e-9):
            raise RunFailed(f"bmi's sum of the cells is {total}, and that of pandas is {cells.sum()}")
        costs = {"bmi": least_cost(partial(execute, command), REPEATS)}
    for engine in pandas_engines():
        reader = partial(pd.read_csv, table, engine=engine)
        costs[f'`pandas.read_csv(engine="{engine}")`'] = least_cost(reader, REPEATS)
    yield Table(
        f"Reading a CSV of {cells.size:,} cells",
        [
            {
                "Reader": label,
                "Seconds": cost.seconds,
                "CPU seconds": cost.cpu_seconds,
                "× bmi's time": cost.seconds / costs["bmi"].seconds,
            }
            for label, cost in costs.items()
        ],
        [
            f"Each is the best of {REPEATS}. bmi's time is a whole command, which also sums the cells. "
            "pandas is already imported, and `c` is its default engine."
        ],
    )
