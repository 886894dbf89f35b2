"""Peak memory against its allowance. It reuses the runs of the scaling section."""

from collections.abc import Iterator

from ..settings import Settings
from ..tables import Row, Table
from ..workloads import WORKLOADS, Workload, measure


def peak_and_allowance(workload: Workload, settings: Settings) -> Row:
    rows = settings.rows // workload.shrink
    _, peak = measure(settings.bmi, workload, rows)
    allowance = 3 * 8 * workload.numbers_held(rows) / 1e6 + 50
    return {
        "Model": workload.label,
        "Rows": rows,
        "Peak, MB": peak,
        "Allowance, MB": allowance,
        "Share used": peak / allowance,
    }


def run(settings: Settings) -> Iterator[Table]:
    yield Table(
        "Peak memory",
        [peak_and_allowance(workload, settings) for workload in WORKLOADS],
        ["The allowance is 50 MB, plus three times the data and the draws as doubles."],
    )
