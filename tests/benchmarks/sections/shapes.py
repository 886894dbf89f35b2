"""Models that are large in one way each: a gradient beside the peers', and bmi's whole command."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from ..settings import Settings
from ..tables import Row, Table
from ..tools.bmi import UNTRUSTED
from ..wide.bench import Bench, open_bench
from ..wide.gradients import race_gradients
from ..wide.races import Scoreboard, report
from ..wide.shapes import SHAPES, SHORT_RUN, Shape

LEAST_SIZE = 50
FIT = "Fit, seconds"


def whole_fits(bench: Bench, board: Scoreboard, shape: Shape, size: int) -> Row:
    def seconds(size: int) -> float:
        problem = shape.make(max(size // shape.fit_shrink, LEAST_SIZE // 2))
        good_exits = (0, UNTRUSTED) if shape.options == SHORT_RUN else (0,)
        return bench.bmi("run", *problem.files(), *shape.options, good_exits=good_exits)[0].seconds

    small, large = seconds(size // 10), seconds(size)
    row: Row = {
        FIT: large,
        "Its growth": board.growth(f"{shape.name}: the fit", small, large, shape.job_growth),
    }
    if shape.options:
        row["Fit by"] = "short run" if shape.options == SHORT_RUN else f"`{' '.join(shape.options)}`"
    return row


def measure(
    settings: Settings, shapes: Sequence[Shape], board: Scoreboard, firsts: Scoreboard | None
) -> None:
    absences: dict[tuple[str, str], list[str]] = defaultdict(list)  # the tasks, by the peer and the reason

    def gradients(bench: Bench, shape: Shape, size: int, label: str) -> Row:
        small, large = (race_gradients(bench, shape, n) for n in (size // 10, size))
        for absence in large.absent.items():
            absences[absence].append(shape.name)
        if firsts:
            cells = partial(firsts.both_sizes, shape.name, small.first, large.first, shape.job_growth)
            firsts.add(shape.name, label, cells)
        return board.both_sizes(shape.name, small.each, large.each, shape.job_growth)

    with open_bench(settings, worker_cores=1) as bench:
        for shape in filter(lambda shape: settings.wants(shape.name), shapes):
            size = bench.scaled(shape.size, LEAST_SIZE)
            label = f"{size:,} {shape.unit}"
            board.add(shape.name, label, partial(gradients, bench, shape, size, label))
            board.add(shape.name, label, partial(whole_fits, bench, board, shape, size), FIT)
    for (peer, reason), tasks in absences.items():
        board.notes.append(f"{peer} is left out of {'; '.join(tasks)}: {reason}.")


def run(settings: Settings) -> Iterator[Table]:
    board = Scoreboard(
        "A gradient of each shape",
        "The peers' times leave out compiling. The fit is bmi's whole command, at its defaults unless the "
        f"row says otherwise. A short run is `{' '.join(SHORT_RUN)}`, which gives no usable answer.",
    )
    firsts = Scoreboard(
        "From text to the first gradient",
        "bmi reads a CSV file, stanli reads JSON from memory, and JAX compiles with the arrays in hand.",
    )
    measure(settings, SHAPES, board, firsts)
    yield from report(board, firsts)
