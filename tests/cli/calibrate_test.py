"""bmi calibrate. $REPLICATES makes these quick calibrations into thorough ones."""

import os
import unittest

from examples_test import MODELS, command_for
from program import ProgramTest

REPLICATES = os.environ.get("REPLICATES")
REFUSED = {"four_priors": "improper", "power_law": "improper", "psychokinesis_chance": "no parameters"}

# Each is a model and its data. They have closed forms where they can, so that many replicates are quick.
KINDS_OF_OUTCOME = {
    "transformed": ("data y\nm ~ normal(0, 1)\nlog(y) ~ normal(m, 1)", "y\n1\n2\n3\n"),
    "lagged": ("data y\nb ~ normal(0, 1)\ny[2..4] ~ normal(b * y[1..3], 1)", "y\n1\n2\n3\n4\n"),
    "missing log": (
        "data x, y\nm ~ normal(0, 1)\nlog(x) ~ normal(m, 1)\ny ~ normal(log(x), 1)",
        "x,y\n1,1\nNA,2\n3,3\n",
    ),
    "yes or no": (
        'data v, y\np ~ beta(9, 9)\nb[v] ~ normal(0, 2)\nv == "no" ~ bernoulli(p)\ny ~ normal(b[v], 1)',
        "v,y\n" + 10 * "yes,1\nno,2\n",
    ),
    "missing yes or no": (
        'data v, y\nb ~ normal(0, 2)\nyes = v == "yes"\nyes ~ bernoulli(0.5)\ny ~ normal(b * yes, 1)',
        "v,y\nNA,1\n" + 10 * "yes,1\nno,2\n",
    ),
    "missing": ("data y\nm ~ normal(0, 1)\ny ~ normal(m, 1)", "y\n1\nNA\n3\n"),
    "inferred": (
        "data x, y\nm ~ normal(0, 1)\nx ~ normal(m, 1)\ny ~ normal(x, 1)",
        "x,y\n1,1\nNA,2\n3,3\n",
    ),
    "multivariate": (
        'data Y = columns("a", "b")\nm[cols(Y)] ~ normal(0, 1)\nY ~ mv_normal(m, [[1, 0.8], [0.8, 1]])',
        "a,b\n1,2\nNA,1\n0,0\n",
    ),
    "labelled": (
        "data kind, x\np ~ dirichlet(ones(levels(kind)))\nm[kind] ~ normal(0, 3)\n"
        "kind ~ categorical(p)\nx ~ normal(m[kind], 1)",
        "kind,x\na,1\nb,2\na,3\nb,4\na,5\n",
    ),
    "truncated": ("data y\nr ~ gamma(4, 4)\ny ~ truncated(exponential(r), upper = 2)", "y\n1\n1\n1\n"),
    "survival": (
        "data t, died\nr ~ gamma(4, 4)\nt ~ censored(exponential(r), upper = if(died, inf, t))",
        "t,died\n1,1\n0.3,0\n0.5,0\n1,0\n",
    ),
}


class CalibrateTest(ProgramTest):
    def test_every_example_with_proper_priors(self) -> None:
        for model in MODELS:
            command = command_for(model).replace("run", "calibrate", 1)
            with self.subTest(model.name):
                if model.stem in REFUSED:
                    self.assert_fails(command, 1, model.name, REFUSED[model.stem])
                else:
                    self.assertTrue(self.result(f"{command} --replicates {REPLICATES or 8}")["passed"])

    def test_every_kind_of_outcome(self) -> None:
        for kind, (model, data) in KINDS_OF_OUTCOME.items():
            with self.subTest(kind):
                self.write("m.bm", model)
                self.write("d.csv", data)
                result = self.result(f"bmi calibrate m.bm d.csv --replicates {REPLICATES or 40}")
                self.assertEqual(result["failures"], [])
                self.assertEqual({test["verdict"] for test in result["quantities"].values()}, {"calibrated"})

    def test_an_approximation_fails_where_it_is_poor(self) -> None:
        self.write("m.bm", "data y = 0\nrate ~ gamma(0.3, 1)\ny ~ poisson(rate)\n")
        table = self.output("bmi calibrate m.bm --method laplace --draws 50", 3)
        self.assertTrue(table.startswith("NOT CALIBRATED."))
        self.assertIn("too high", table)

    def test_threads_do_not_change_the_bytes(self) -> None:
        command = "bmi calibrate m.bm d.csv --method nuts --replicates 6 --json --threads"
        self.assertEqual(self.output(f"{command} 1"), self.output(f"{command} 4"))

    def test_fits_that_fail_their_checks_are_listed_and_can_be_repeated(self) -> None:
        short = "--method mh --draws 20"
        result = self.result(f"bmi calibrate m.bm d.csv {short} --replicates 4", 3)
        self.assertEqual([failure["replicate"] for failure in result["failures"]], [1, 2, 3, 4])
        failure = result["failures"][0]
        self.output(f"bmi simulate m.bm d.csv --seed {failure['seed']} --data-out new.csv")
        again = self.result(f"bmi run m.bm new.csv {short} --seed {failure['seed']}", 3)
        self.assertEqual(again["warnings"][0], failure["reason"])

    def test_a_model_that_simulation_cannot_follow_is_refused(self) -> None:
        for statements, line in [
            ("m ~ normal(mean(y), 1)\ny ~ normal(m, 1)", 2),
            ("m ~ normal(0, 1)\nstandardize(y) ~ normal(m, 1)", 3),
            ("m ~ normal(0, 1)\ny[y > 1] ~ normal(m, 1)", 3),
            ("m ~ normal(0, 1)\nfactor -sum((y - m)^2)", 3),
            ("m ~ normal(0, 1)\ny ~ censored(normal(m, 1), upper = y)", 3),
        ]:
            self.write("m.bm", f"data y\n{statements}\n")
            self.assert_fails("bmi calibrate m.bm d.csv", 1, f"m.bm:{line}", "cannot be")

    def test_bad_options(self) -> None:
        self.assert_fails("bmi calibrate m.bm d.csv --method map", 2, "point estimate")
        self.assert_fails("bmi calibrate m.bm d.csv --replicates 1", 2, "replicates")
        self.assert_fails("bmi calibrate m.bm d.csv --keep nu", 2, "nu")


if __name__ == "__main__":
    unittest.main()
