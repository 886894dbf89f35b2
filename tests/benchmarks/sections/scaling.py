"""Time and peak memory with ten times the rows, or ten times the groups."""

from collections.abc import Iterator

from ..settings import Settings
from ..tables import Row, Table
from ..workloads import ROWS_PER_GROUP, WORKLOADS, Workload, measure


def growth(workload: Workload, settings: Settings) -> Row:
    rows = settings.rows // workload.shrink
    small_cost, small_peak = measure(settings.bmi, workload, rows // 10)
    cost, peak = measure(settings.bmi, workload, rows)
    return {
        "Model": workload.label,
        **({"Groups": rows // ROWS_PER_GROUP} if workload.grouped else {"Rows": rows}),
        "Seconds": cost.seconds,
        "CPU seconds": cost.cpu_seconds,
        "MB": peak,
        "× time": cost.seconds / small_cost.seconds,
        "× CPU time": cost.cpu_seconds / small_cost.cpu_seconds,
        "× memory": peak / small_peak,
    }


def run(settings: Settings) -> Iterator[Table]:
    ratios = "Each is one whole command, and the ratios are to a tenth of the size."
    by_rows = [growth(workload, settings) for workload in WORKLOADS if not workload.grouped]
    yield Table("Ten times the rows", by_rows, [ratios])
    by_groups = [growth(workload, settings) for workload in WORKLOADS if workload.grouped]
    yield Table("Ten times the groups", by_groups, [f"A group has {ROWS_PER_GROUP} rows. {ratios}"])
