"""bmi explain."""

import json
import unittest
from typing import Any

from examples_test import MODELS, command_for
from program import ProgramTest

HIERARCHY = """data g, y
mu ~ normal(0, 5)
tau ~ half_cauchy(5)
s ~ gamma(2, 1)
k ~ discrete_uniform(1, 3)
theta[g] ~ normal(mu,  # the typical value
                  tau)
y ~ student_t(2 + k, theta[g], s)
report high = mu > 0
"""


class ExplainTest(ProgramTest):
    def explained(self, arguments: str) -> Any:
        return json.loads(self.output(f"bmi explain {arguments} --json"))

    def test_it_agrees_with_run_on_every_example(self) -> None:
        for model in MODELS:
            with self.subTest(model.name):
                plan = self.explained(command_for(model).removeprefix("bmi run"))
                fit = self.result(command_for(model))
                self.assertTrue(fit["reason"].startswith(plan["reason"]))
                if fit["reason"] == plan["reason"]:
                    self.assertEqual(plan["method"], fit["method"])
                noted = [note.split("'")[1] for note in fit["notes"] if note.startswith("The rewrite")]
                self.assertEqual([rewrite["name"] for rewrite in plan["rewrites"]], noted)

    def test_parameters_and_their_treatment(self) -> None:
        self.write("m.bm", HIERARCHY)
        self.write("d.csv", "g,y\na,1\na,2\nb,NA\nb,4\n")
        plan = self.explained("m.bm d.csv")
        priors = {prior["variable"]: prior for prior in plan["priors"]}
        self.assertEqual(priors["tau"]["range"], "positive")
        self.assertEqual(priors["k"]["range"], "whole numbers from 1 to 3")
        self.assertEqual(priors["k"]["treatment"], "summed out")
        self.assertEqual((priors["theta"]["distribution"], priors["theta"]["size"]), ("normal(mu, tau)", 2))
        self.assertEqual(plan["likelihoods"][0]["size"], 3)
        self.assertEqual((plan["variables"][1]["observed"], plan["variables"][1]["missing"]), (True, 1))
        self.assertIn("no closed form", plan["refusals"][0]["reason"])

        names = ",".join(rewrite["name"] for rewrite in plan["rewrites"])
        plain = self.explained(f"m.bm d.csv --no-rewrite {names}")
        self.assertEqual(plain["rewrites"], [])
        self.assertEqual({prior["treatment"] for prior in plain["priors"]}, {"sampled"})

    def test_ranges_are_narrowed_by_the_data_and_rules_are_worked_out(self) -> None:
        self.write("m.bm", "data y\ntop ~ log_flat()\ny ~ uniform(0, top)\n")
        prior = self.explained("m.bm d.csv")["priors"][0]
        self.assertEqual((prior["range"], prior["lower"], prior["proper"]), ("above 3", 3, False))
        self.write("m.bm", "data y\np ~ jeffreys()\ny ~ binomial(5, p)\n")
        self.assertEqual(self.explained("m.bm d.csv")["priors"][0]["derived"], "beta(a = 0.5, b = 0.5)")

    def test_the_graph_sees_through_functions_and_loops(self) -> None:
        self.write(
            "m.bm",
            "data y\na ~ normal(0, 1)\nb ~ normal(0, 1)\nfn f(b) = a * b\nfactor -b^2\n"
            "for t in 2..3 {\n  m = f(y[t-1])\n  y[t] ~ normal(m, 1)\n}\n",
        )
        edges = {
            line.strip() for line in self.output("bmi explain m.bm d.csv --dot").splitlines() if "->" in line
        }
        self.assertEqual(edges, {'"a" -> "y";', '"y" -> "y";', '"b" -> "factor on line 5";'})

    def test_labels_in_the_graph_stay_text(self) -> None:
        self.write("m.bm", r'a[levels(["&lt;\"]"])] ~ normal(0, 1)')
        graph = self.output("bmi explain m.bm --dot")
        self.assertIn(r'label="1 level of &amp;lt;\"]";', graph)

    def test_it_fails_as_run_would(self) -> None:
        self.write("m.bm", "data y\nmu ~ normal(0, 1)\ny ~ cauchy(mu, 1)\n")
        self.assert_fails("bmi explain m.bm d.csv --method exact", 1, "m.bm:3", "no closed form")
        self.assert_fails("bmi explain m.bm d.csv --dot --json", 2, "one at a time")


if __name__ == "__main__":
    unittest.main()
