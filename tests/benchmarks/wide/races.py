"""bmi against a rival at two sizes, as the rows of a table that has the worst gaps first."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from ..tables import Cell, Row, Table, format_cell, progress
from ..timing import RunFailed, TimedOut

# How many times as fast as its rival bmi should be.
PEER = 2.0
PEER_BOUND_BY_BLAS = 1 / 1.25
BASELINE = 1 / 3

GROWTH_MARGIN = 1.5  # for the caches, which the larger size outgrows
GAP = "Short by"
FAILED, TIMED_OUT = "failed", "timed out"
WORST_GAPS = 10


@dataclass(frozen=True)
class Rival:
    name: str
    seconds: float
    wanted: float


@dataclass(frozen=True)
class Race:
    seconds: float
    rival: Rival | None  # None if no peer is installed, or none can do the job

    @property
    def lead(self) -> float | None:
        return self.rival.seconds / self.seconds if self.rival else None

    @property
    def gap(self) -> float:
        return self.rival.wanted * self.seconds / self.rival.seconds if self.rival else 0

    def cells(self) -> Row:
        row: Row = {"bmi, ms": 1000 * self.seconds}
        if self.rival:
            row |= {"Beside": self.rival.name, "× as fast": self.lead, "Wanted": self.rival.wanted}
        return row | {GAP: self.gap if self.gap > 1 else None}


def fault_of(row: Row) -> str | None:
    return next((fault for fault in (FAILED, TIMED_OUT) if fault in row.values()), None)


def badness(row: Row) -> float:
    """Rows that meet their target follow the others, the narrowest margin first."""
    gap, lead, wanted = row.get(GAP), row.get("× as fast"), row.get("Wanted")
    if fault_of(row):
        return math.inf
    if isinstance(gap, float):
        return gap
    return wanted / lead if isinstance(lead, float) and isinstance(wanted, float) else 0


class Scoreboard:
    """One table. A task that fails or times out gets a row that says so, and the others go on."""

    def __init__(self, title: str, *notes: str) -> None:
        self.title = title
        self.rows: dict[tuple[str, str], Row] = {}
        self.notes = list(notes)

    def add(self, task: str, size: str, measure: Callable[[], Row], fault_heading: str = GAP) -> None:
        """Adds cells to the row of this task and size."""
        try:
            cells = measure()
        except RunFailed as fault:
            cells = {fault_heading: TIMED_OUT if isinstance(fault, TimedOut) else FAILED}
            self.notes.append(f"{task}, {size}: {str(fault).rstrip('.')}.")
        self.rows.setdefault((task, size), {"Task": task, "Size": size}).update(cells)
        shown = [f"{heading} {format_cell(cell)}" for heading, cell in cells.items() if cell is not None]
        progress(f"{task}, {size}: {'; '.join(shown)}")

    def growth(self, task: str, small: float, large: float, job_growth: float = 10) -> float:
        if large / small > GROWTH_MARGIN * job_growth:
            self.notes.append(f"{task} grows {large / small:.0f} times, and its job {job_growth} times.")
        return large / small

    def both_sizes(self, task: str, small: Race, large: Race, job_growth: float = 10) -> Row:
        gap = max(small.gap, large.gap)
        return large.cells() | {
            GAP: gap if gap > 1 else None,
            "× at a tenth": small.lead,
            "Growth": self.growth(task, small.seconds, large.seconds, job_growth),
        }

    def tables(self) -> Iterator[Table]:
        rows = sorted(self.rows.values(), key=badness, reverse=True)
        # A row with a fault lacks cells, and must not set the order of the columns.
        headings = dict.fromkeys(heading for row in sorted(rows, key=len, reverse=True) for heading in row)
        if rows:
            blank: Row = dict.fromkeys(headings, "")
            yield Table(self.title, [blank | row for row in rows], self.notes)


def report(*boards: Scoreboard) -> Iterator[Table]:
    for board in boards:
        yield from board.tables()
    failures = [task for board in boards for (task, _), row in board.rows.items() if fault_of(row) == FAILED]
    if failures:
        raise RunFailed(f"bmi failed on {'; '.join(failures)}")


def worst_gaps(tables: Sequence[Table]) -> Iterator[Table]:
    """Each task is listed once for a table, at the size where it does worst."""
    rows = [{"Table": table.title, **row} for table in tables for row in table.rows if GAP in row]
    worst: dict[tuple[Cell, Cell], Row] = {}
    for row in sorted(rows, key=badness, reverse=True):
        if badness(row) > 1:
            cells = {heading: row.get(heading, "") for heading in ("Table", "Task", "Size", "Beside")}
            worst.setdefault((row["Table"], row["Task"]), cells | {GAP: fault_of(row) or row[GAP]})
    if worst:
        notes = [f"Tasks that miss their target: {len(worst)}."]
        yield Table("The worst gaps", list(worst.values())[:WORST_GAPS], notes)
