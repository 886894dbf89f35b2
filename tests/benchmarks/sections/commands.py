"""Every command and method, on a small and a large input."""

from collections.abc import Iterator
from functools import partial

from ..settings import Settings
from ..tables import Row, Table
from ..wide.bench import Bench, open_bench
from ..wide.commands import TASKS, Task
from ..wide.races import Scoreboard, report

SMALL_ROWS = 500


def measure(bench: Bench, board: Scoreboard, task: Task, rows: int) -> Row:
    return board.both_sizes(task.name, task.race(bench, rows // 10), task.race(bench, rows))


def run(settings: Settings) -> Iterator[Table]:
    board = Scoreboard("Each command", "bmi's times are whole commands, on all cores.")
    with open_bench(settings) as bench:
        for task in filter(lambda task: settings.wants(task.name), TASKS):
            for rows in sorted({SMALL_ROWS, bench.scaled(task.rows, SMALL_ROWS)}):
                board.add(task.name, f"{rows:,} rows", partial(measure, bench, board, task, rows))
    yield from report(board)
