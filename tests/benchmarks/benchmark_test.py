"""The benchmark runs with no peer, and scores only right answers."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

from .sections import SECTIONS
from .settings import ROOT
from .wide.races import GAP, Race, Rival, Scoreboard


class BenchmarkTest(unittest.TestCase):
    def setUp(self) -> None:
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def bench(self, *arguments: str | Path, status: int = 0) -> tuple[str, list[dict[str, Any]]]:
        record = self.scratch / "tables.json"
        options = ["--bmi", os.environ["BMI"], "--peers=", "--seeds=1", f"--json={record}"]
        result = subprocess.run(
            [sys.executable, "-m", "benchmarks", *options, *arguments],
            cwd=ROOT / "tests",
            env=os.environ | {"XDG_CACHE_HOME": str(self.scratch)},
            capture_output=True,
            encoding="utf-8",
        )
        self.assertEqual(result.returncode, status, result.stderr)
        return result.stdout, json.loads(record.read_text())["tables"]

    def write_coin(self, name: str, mean: float) -> None:
        folder = self.scratch / "corpus" / name
        folder.mkdir(parents=True)
        (folder / "model.bm").write_text("data heads\np ~ beta(1, 1)\nheads ~ bernoulli(p)\n")
        case = {"data": ["coin.csv"], "reference": {"p": {"mean": mean, "sd": 0.2}}}
        (folder / "case.json").write_text(json.dumps(case))

    def test_every_section_gives_its_tables(self) -> None:
        tasks = "crossed,chain,loop,gamma,exact,nuts,map,--out,--by,compare,eval,run_many"
        markdown, tables = self.bench("--rows=10000", "--models=survival,ordinal", f"--tasks={tasks}")
        sections = {table["section"] for table in tables}
        self.assertEqual(sections - {"gaps"}, {"machine", *SECTIONS})
        for table in tables:
            self.assertIn(f"## {table['title']}\n\n| {next(iter(table['rows'][0]))} |", markdown)
        [*_, runs] = (table["rows"] for table in tables if table["section"] == "models")
        self.assertEqual([run["Model"] for run in runs], ["ordinal", "survival"])
        self.assertGreater(min(run["ESS"] for run in runs), 400)

    def test_a_time_out_is_a_gap_and_no_failure(self) -> None:
        markdown, tables = self.bench(
            "--sections=commands", "--tasks=calibrate", "--rows=10000", "--timeout=0.001"
        )
        self.assertEqual(
            [(row["Task"], row[GAP]) for row in tables[-1]["rows"]], [("`calibrate`", "timed out")]
        )
        self.assertIn("`calibrate`, 500 rows: it was stopped after 0.001 s.", markdown)

    def test_a_command_that_fails_fails_the_run(self) -> None:
        broken = self.scratch / "bmi"
        broken.write_text(f'#!/bin/sh\n[ "$1" = eval ] && exit 1\nexec "{os.environ["BMI"]}" "$@"\n')
        broken.chmod(0o755)
        options = "--sections=commands", "--tasks=explain,eval", "--rows=10000"
        _, [_, commands, *_] = self.bench(*options, "--bmi", broken, status=1)
        failed = [row["Task"] for row in commands["rows"] if row[GAP] == "failed"]
        self.assertEqual((failed, len(commands["rows"])), (["`eval`", "`eval`"], 4))

    def test_the_worst_gap_comes_first(self) -> None:
        board = Scoreboard("Races")
        rivals = {
            "easy": Rival("a peer", 9.0, 2.0),
            "close": Rival("reading", 0.5, 1 / 3),
            "lost": Rival("a peer", 0.5, 2.0),
        }
        for task, rival in rivals.items():
            board.add(task, "1 row", Race(1.0, rival).cells)
        [table] = board.tables()
        self.assertEqual(
            [(row["Task"], row[GAP]) for row in table.rows], [("lost", 4), ("close", None), ("easy", None)]
        )

    def test_a_wrong_mean_gets_no_score(self) -> None:
        (self.scratch / "data").mkdir()
        (self.scratch / "data/coin.csv").write_text("heads\n1\n1\n0\n")
        self.write_coin("right", 0.6)  # beta(3, 2)
        self.write_coin("wrong", 0.5)
        markdown, tables = self.bench("--sections=models", "--corpus", self.scratch / "corpus", status=1)
        self.assertEqual(
            {run["Model"]: run["Good runs"] for run in tables[-1]["rows"]}, {"right": 1, "wrong": 0}
        )
        self.assertIn("bmi failed on wrong: with seed 1, the mean of p is", markdown)
