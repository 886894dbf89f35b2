"""A small closed form from start to exit, against a C++ program that does nothing."""

import json
import shlex
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ..settings import ROOT, Settings
from ..tables import Table
from ..timing import execute

RUNS = 200
EXAMPLES = [["lottery.bm"], ["normal_mean.bm", "normal_mean.csv"]]


def run(settings: Settings) -> Iterator[Table]:
    with tempfile.TemporaryDirectory() as scratch:
        nothing, source, record = (Path(scratch, name) for name in ("nothing", "nothing.cpp", "times.json"))
        source.write_text("int main() {}\n")
        execute(["c++", "-O2", source, "-o", nothing])
        commands = {"`int main() {}`": [str(nothing)]}
        for files in EXAMPLES:
            commands[f"`bmi run {' '.join(files)}`"] = [str(settings.bmi), "run", *files]
        hyperfine = ["hyperfine", "--shell=none", "--warmup=10", f"--runs={RUNS}", f"--export-json={record}"]
        execute([*hyperfine, *map(shlex.join, commands.values())], ROOT / "models")
        medians = [result["median"] for result in json.loads(record.read_text())["results"]]
    yield Table(
        "A small closed form",
        [
            {"Program": label, "Milliseconds": 1000 * seconds, "× nothing": seconds / medians[0]}
            for label, seconds in zip(commands, medians, strict=True)
        ],
        [f"Each time is the median of {RUNS} runs by hyperfine, in `models/`."],
    )
