"""Commands, options and exit statuses."""

import math
import re
import unittest
from statistics import NormalDist

from program import ROOT, ProgramTest


class UsageTest(ProgramTest):
    def test_version(self) -> None:
        self.assertEqual(
            self.output("bmi --version"), f"bmi {self.result('bmi run m.bm d.csv')['version']}\n"
        )

    def test_the_manual_lists_every_option(self) -> None:
        manual = (ROOT / "docs/commands.md").read_text("utf-8")
        options = set(re.findall(r"--[a-z-]+", self.output("bmi --help; bmi run --help; bmi eval --help")))
        self.assertEqual(options, set(re.findall(r"`(--[a-z-]+)", manual)))

    def test_wrong_usage_exits_2_and_names_the_fault(self) -> None:
        for arguments, says in {
            "": "no command",
            "fit m.bm": "'fit'",
            "m.bm d.csv": "bmi run m.bm",
            "--json run m.bm d.csv": "before --json",
            "run": "no model",
            "run d.csv m.txt": "the model comes first",
            "run m.bm other.bm": "one model",
            "run - - < m.bm": "only once",
            "run m.bm d.csv --sed 2": "no option --sed",
            "run m.bm d.csv --at mu=1": "no option --at",
            "run m.bm d.csv --seed": "--seed needs a value",
            "run m.bm d.csv --out --json": "--out needs a value",
            "run m.bm d.csv --seed -1": "'-1'",
            "run m.bm d.csv --draws 1.5": "whole number",
            "run m.bm d.csv --draws 99999999999": "out of range",
            "run m.bm d.csv --method gibbs": "auto, exact, quadrature, nuts, mh, laplace, map or mle",
            "run m.bm d.csv --chains 0": "--chains must",
            "run m.bm d.csv --interval 95": "interval",
            "run m.bm d.csv --interval nan": "interval",
            "run m.bm d.csv --target-accept 2": "target",
            "run m.bm d.csv --max-depth 0": "--max-depth must",
            "run m.bm d.csv --max-seconds -1": "--max-seconds must",
            "run m.bm d.csv --no-rewrite nonsense": "nonsense",
            "run m.bm d.csv --keep nonsense": "nonsense",
        }.items():
            with self.subTest(arguments):
                self.assert_fails(f"bmi {arguments}", 2, says)


class RunTest(ProgramTest):
    def mean(self, command: str) -> float:
        return float(self.result(command)["quantities"]["mu"]["mean"])

    def test_the_model_may_stand_anywhere_among_the_files_and_options(self) -> None:
        self.assertAlmostEqual(self.mean("bmi run --missing x d.csv --seed 2 m.bm"), 1.5)

    def test_whatever_follows_two_dashes_is_a_file(self) -> None:
        self.assertIn("normal(1.5, 0.5)", self.output("mv d.csv ./-d.csv; bmi run m.bm -- -d.csv"))

    def test_set_may_be_repeated_and_holds_arrays(self) -> None:
        self.write("m.bm", "data y, centre\nmu ~ normal(centre, 1)\ny ~ normal(mu, 1)\n")
        self.assertAlmostEqual(self.mean("bmi run --set 'y=[1,2,3]' --set centre=2 m.bm"), 2)

    def test_encoding_and_missing_words(self) -> None:
        self.write("d.csv", "y\n1\n-999\n2\n?\n3\n", "utf-16")
        self.assertAlmostEqual(self.mean("bmi run m.bm d.csv --encoding utf-16 --missing '-999,?'"), 1.5)

    def test_intervals(self) -> None:
        mu = self.result("bmi run m.bm d.csv --interval 0.8")["quantities"]["mu"]
        self.assertAlmostEqual(mu["lower"], NormalDist(1.5, 0.5).inv_cdf(0.1))
        self.write("m.bm", "p ~ beta(1, 1)\ndata k = 0\nk ~ binomial(1, p)\n")
        p = self.result("bmi run m.bm --interval 0.75 --hdi")["quantities"]["p"]
        self.assertAlmostEqual(p["lower"], 0)
        self.assertAlmostEqual(p["upper"], 0.5)

    def test_sampler_options_are_used_and_recorded(self) -> None:
        self.write("start.json", '{"mu": 1}')
        options = "--method nuts --chains 3 --draws 1500 --warmup 250 --seed 010 --init start.json"
        result = self.result(f"bmi run m.bm d.csv {options}")
        recorded = [result[key] for key in ("method", "chains", "draws", "warmup", "seed")]
        self.assertEqual(recorded, ["nuts", 3, 1500, 250, 10])
        self.assertEqual([file["name"] for file in result["inputs"]][:2], ["m.bm", "d.csv"])

    def test_the_seed_changes_the_output_and_threads_do_not(self) -> None:
        command = "bmi run m.bm d.csv --method mh --out /dev/stdout"
        self.assertTrue(self.output(f"{command} --threads 1") == self.output(f"{command} --threads 3"))
        self.assertTrue(self.output(command) != self.output(f"{command} --seed 2"))

    def test_all_shows_every_element(self) -> None:
        self.write("m.bm", "b[1..50] ~ normal(0, 1)\n")
        self.assertNotIn("b[25]", self.output("bmi run m.bm"))
        self.assertIn("b[25]", self.output("bmi run m.bm --all"))

    def test_failed_diagnostics_exit_3_and_come_first(self) -> None:
        command = "bmi run m.bm d.csv --method mh --draws 20"
        self.assertTrue(self.output(command, 3).startswith("DO NOT TRUST"))
        result = self.result(command, 3)
        self.assertFalse(result["trusted"])
        self.assertTrue(result["warnings"])

    def test_a_bad_model_exits_1_with_its_place(self) -> None:
        self.write("m.bm", "data y\nmu ~ normal(0, 1)\ny ~ normal(muu, 1)\n")
        self.assert_fails("bmi run m.bm d.csv --json", 1, "m.bm:3:12:", "y ~ normal(muu, 1)\n", " ^~~\n")


class EvalTest(ProgramTest):
    def test_the_point_is_text_or_a_file(self) -> None:
        self.write("at.json", '{"mu": 1}')
        self.write("mu=9.json", '{"mu": 1}')
        for point in ("mu=1", "at.json", "mu=9.json", "- < at.json"):
            with self.subTest(point):
                result = self.result(f"bmi eval m.bm d.csv --at {point} --seed 2 --threads 1")
                self.assertAlmostEqual(result["log_density"], -3 - 2 * math.log(2 * math.pi))
                self.assertAlmostEqual(result["quantities"]["mu"]["gradient"], 2)

    def test_a_parameter_without_a_value_is_named(self) -> None:
        self.assert_fails("bmi eval m.bm d.csv", 1, "mu")


if __name__ == "__main__":
    unittest.main()
