"""bmi compare, as a user runs it."""

import json
import unittest
from typing import Any

from program import NORMAL_MEAN, ROOT, ProgramTest, quoted


class CompareTest(ProgramTest):
    def comparison(self, arguments: str) -> Any:
        return json.loads(self.output(f"bmi compare {arguments} --json"))

    def test_psychokinesis(self) -> None:
        models = (ROOT / f"models/psychokinesis{kind}.bm" for kind in ("_chance", ""))
        result = self.comparison(" ".join(map(quoted, models)) + " --prior-odds 2:1")
        self.assertAlmostEqual(result["bayes_factor"], 18.6855, places=4)
        self.assertEqual(result["strength"], "positive")
        self.assertAlmostEqual(result["models"][1]["probability"], 1 / (1 + 2 * 18.6855), places=6)

    def test_a_value_may_be_set_for_one_model_alone(self) -> None:
        self.write("n.bm", "data width = 5\n" + NORMAL_MEAN.replace("normal(0, 1)", "normal(0, width)"))
        result = self.comparison("m.bm d.csv n.bm --set width=1")
        self.assertAlmostEqual(result["log_bayes_factor"], 0)
        self.assertEqual((result["unit"], result["units"]), ("one value of y", 3))
        self.assert_fails("bmi compare m.bm n.bm d.csv --set widht=1", 2, "widht")

    def test_threads_change_nothing(self) -> None:
        self.write("n.bm", NORMAL_MEAN.replace("normal(mu, 1)", "cauchy(mu, 1)"))
        self.write("d.csv", "y\n" + "".join(f"{i % 7}\n" for i in range(300)))
        one, three = (self.comparison(f"m.bm n.bm d.csv --method nuts --threads {n}") for n in (1, 3))
        self.assertEqual(one, three)

    def test_a_censored_value_is_not_an_exact_one(self) -> None:
        for upper, warnings in ((3, 1), (4, 0)):
            self.write(
                "n.bm", NORMAL_MEAN.replace("normal(mu, 1)", f"censored(normal(mu, 1), upper = {upper})")
            )
            said = "".join(self.comparison("m.bm n.bm d.csv")["warnings"])
            self.assertEqual(
                said.count("m.bm takes 0 of the values as censored, and n.bm takes 1."), warnings
            )

    def test_wrong_usage(self) -> None:
        self.assert_fails("bmi compare m.bm d.csv", 2, "at least two models")
        for odds, says in (("1:2:3", "3 numbers"), ("1:x", "'x'"), ("1:0", "positive"), ("1:", "''")):
            self.assert_fails(f"bmi compare m.bm m.bm d.csv --prior-odds {odds}", 2, says)
        self.assert_fails("bmi compare m.bm m.bm d.csv --method map", 2, "point estimate")


if __name__ == "__main__":
    unittest.main()
