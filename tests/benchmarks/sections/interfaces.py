"""The commands through C++, C and Python, beside the program; and many small fits, beside CmdStan."""

from collections.abc import Iterator
from functools import partial

from ..settings import Settings
from ..tables import Row, Table
from ..timing import RunFailed
from ..wide.bench import Bench, open_bench
from ..wide.interfaces import JOBS, LIBRARIES, Job, through_program
from ..wide.many import FITS, FITS_FOR_A_RUN, race_many
from ..wide.races import GAP, Scoreboard, report

ALLOWANCE = 1.1  # times the program's time
LEAST_ROWS = 50


def measure(bench: Bench, job: Job, rows: int) -> Row:
    files = job.files(rows)
    seconds, expected = through_program(bench, job.command, files)
    ratios = {}
    for name, library in LIBRARIES.items():
        its_seconds, result = library(bench, job.command, files)
        if keys := [key for key in expected if result.get(key) != expected[key]]:
            raise RunFailed(f"through {name}, the result differs from the program's in {', '.join(keys)}")
        ratios[name] = its_seconds / seconds
    gap = max(ratios.values()) / ALLOWANCE
    return {"Program, ms": 1000 * seconds, **ratios, GAP: gap if gap > 1 else None}


def run(settings: Settings) -> Iterator[Table]:
    board = Scoreboard(
        "Each interface",
        f"A library's figure is its time over the program's, and should be at most {ALLOWANCE}. "
        "Each reads the same files, and gives the same JSON.",
    )
    many = Scoreboard("Many small fits", "CmdStan's model is already compiled.")
    with open_bench(settings) as bench:
        for job in filter(lambda job: settings.wants(job.name), JOBS):
            rows = bench.scaled(job.rows, LEAST_ROWS)
            board.add(job.name, f"{rows:,} rows", partial(measure, bench, job, rows))
        if settings.wants(task := "`run_many`"):
            fits = bench.scaled(FITS, FITS_FOR_A_RUN)
            many.add(task, f"{fits:,} closed forms", lambda: race_many(bench, fits).cells())
    yield from report(board, many)
