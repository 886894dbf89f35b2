"""Reading files and standard input; writing draws and standard output."""

import csv
import io
import os
import signal
import statistics
import subprocess
import time
import unittest
from pathlib import Path

from program import BMI, IS_SANITIZED, MEASUREMENTS, NORMAL_MEAN, ProgramTest


class ReadingTest(ProgramTest):
    def test_standard_input_holds_the_data_or_the_model(self) -> None:
        for command in ("cat d.csv | bmi run m.bm -", "bmi run - d.csv < m.bm", "bmi run m.bm <(cat d.csv)"):
            with self.subTest(command):
                self.assertAlmostEqual(self.result(command)["quantities"]["mu"]["mean"], 1.5)

    def test_a_long_pipe_is_read_to_its_end(self) -> None:
        self.write("d.csv", "y\n" + "1\n" * 99_999)
        self.assertAlmostEqual(self.result("cat d.csv | bmi run m.bm -")["quantities"]["mu"]["mean"], 0.99999)

    def test_a_file_that_cannot_be_read_is_named(self) -> None:
        self.assert_fails("bmi run absent.bm", 1, "absent.bm", "No such file")
        self.assert_fails("mkdir data; bmi run m.bm data", 1, "data", "directory")
        self.assert_fails("bmi run m.bm y=3", 1, "--set y=3")
        self.assert_fails("bmi run m.bm - <&-", 1, "<stdin>")

    @unittest.skipIf(IS_SANITIZED, "a sanitizer cannot start within a limit on its address space")
    def test_running_out_of_memory_is_an_error(self) -> None:
        self.assert_fails("truncate -s 2G d.csv; ulimit -v 1000000; bmi run m.bm d.csv", 1, "out of memory")


class WritingTest(ProgramTest):
    def draws(self, name: str = "draws.csv") -> list[dict[str, str]]:
        return list(csv.DictReader(io.StringIO(self.read(name))))

    def assert_only_files(self, *names: str) -> None:
        self.assertEqual({path.name for path in self.directory.iterdir()}, {"m.bm", "d.csv", *names})

    def test_the_draws_are_those_behind_the_summary(self) -> None:
        result = self.result("bmi run m.bm d.csv --method nuts --chains 2 --draws 2000 --out draws.csv")
        draws = self.draws()
        self.assertEqual(list(draws[0])[:4], [".chain", ".iteration", ".draw", "mu"])
        self.assertEqual(list(draws[-1].values())[:3], ["2", "2000", "4000"])
        mean = statistics.fmean(float(row["mu"]) for row in draws)
        self.assertAlmostEqual(mean, result["quantities"]["mu"]["mean"], delta=1e-12)
        self.assert_only_files("draws.csv")

    def test_a_closed_form_has_draws_too(self) -> None:
        self.output("bmi run m.bm d.csv --out draws.csv")
        mu = [float(row["mu"]) for row in self.draws()]
        self.assertAlmostEqual(statistics.fmean(mu), 1.5, delta=4.5 * 0.5 / len(mu) ** 0.5)

    def test_keep_chooses_columns_and_labels_survive(self) -> None:
        self.write("m.bm", "data g, y\nm[g] ~ normal(0, 1)\ny ~ normal(m[g], 1)\nreport total = sum(m)\n")
        self.write("d.csv", 'g,y\n"=1+1",1\n"a,""b""",2\n')
        self.output("bmi run m.bm d.csv --keep m --out draws.csv")
        names = [name for name in self.draws()[0] if not name.endswith("__")]
        self.assertEqual(names[3:], ["m[=1+1]", 'm[a,"b"]'])

    def test_an_input_is_never_overwritten(self) -> None:
        self.write("start.json", '{"mu": 1}')
        self.output("ln -s d.csv soft.csv; ln d.csv hard.csv")
        for name in ("m.bm", "./d.csv", "soft.csv", "hard.csv", "start.json"):
            self.assert_fails(f"bmi run m.bm d.csv --init start.json --out {name}", 2, "would overwrite")
        self.assert_fails("bmi run m.bm - --out d.csv < d.csv", 2, "would overwrite")
        self.assert_fails("bmi run m.bm d.csv --out log.txt > log.txt", 2, "would overwrite")
        self.assertEqual((self.read("m.bm"), self.read("d.csv")), (NORMAL_MEAN, MEASUREMENTS))

    def test_the_file_is_checked_before_the_fit(self) -> None:
        # With no data the fit would fail, with another message.
        self.assert_fails("bmi run m.bm --out absent/draws.csv", 1, "cannot write absent/draws.csv")
        self.assert_fails("bmi run m.bm --out .", 1, "directory")

    def test_replacing_a_file_keeps_its_link_and_permissions(self) -> None:
        self.output("touch real.csv; chmod 640 real.csv; ln -s real.csv link.csv")
        self.output("bmi run m.bm d.csv --out link.csv; umask 022; bmi run m.bm d.csv --out new.csv")
        self.assertEqual(self.read("real.csv"), self.read("new.csv"))
        self.assertEqual(self.output("stat -c %a real.csv new.csv").split(), ["640", "644"])

    def test_a_failure_leaves_the_earlier_file_and_nothing_else(self) -> None:
        self.write("draws.csv", "earlier")
        self.assert_fails("bmi run m.bm --out draws.csv", 1)
        self.assert_fails("ulimit -f 8; bmi run m.bm d.csv --out draws.csv", 1, "cannot write draws.csv")
        self.assertEqual(self.read("draws.csv"), "earlier")
        self.assert_only_files("draws.csv")

    def test_a_signal_while_writing_leaves_no_part_of_a_file(self) -> None:
        command = [str(BMI), "run", "m.bm", "d.csv", "--draws", "250000", "--out", "draws.csv"]
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL):
            self.write("draws.csv", "earlier\n")
            with subprocess.Popen(
                command, cwd=self.directory, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
            ) as process:
                while process.poll() is None and not self.has_begun_writing(process.pid):
                    time.sleep(0.001)
                process.send_signal(number)
            self.assertIn(self.read("draws.csv").count("\n"), (1, 1_000_001))
            if number != signal.SIGKILL or self.has_nameless_files():
                self.assert_only_files("draws.csv")

    def has_begun_writing(self, pid: int) -> bool:
        try:
            return any(
                path.stat().st_size > 10_000 for path in Path(f"/proc/{pid}/fd").iterdir() if self.holds(path)
            )
        except OSError:
            return False

    def holds(self, link: Path) -> bool:
        return link.readlink().parent == self.directory.resolve()

    def has_nameless_files(self) -> bool:
        try:
            os.close(os.open(self.directory, os.O_TMPFILE | os.O_WRONLY))
        except OSError:
            return False
        return True

    def test_a_full_disk_or_a_closed_pipe_under_an_output_is_an_error(self) -> None:
        for option in ("--out", "--html"):
            self.assert_fails(f"bmi run m.bm d.csv {option} /dev/full", 1, "No space")
        self.assert_fails("bmi run m.bm d.csv --draws 99999 --out >(head -c 1 > /dev/null)", 1, "Broken pipe")

    def test_standard_output_that_fails_is_an_error(self) -> None:
        self.assert_fails("bmi run m.bm d.csv >&-", 1, "standard output")
        self.assert_fails("bmi run m.bm d.csv > /dev/full", 1, "standard output", "No space")
        reader, writer = os.pipe()
        os.close(reader)
        with os.fdopen(writer) as closed_pipe:
            done = subprocess.run([BMI, "--help"], stdout=closed_pipe, stderr=subprocess.DEVNULL)
        self.assertEqual(done.returncode, 1)


if __name__ == "__main__":
    unittest.main()
