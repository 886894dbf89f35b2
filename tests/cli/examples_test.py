"""Every model in models/, against posteriors computed without bmi."""

import itertools
import json
import math
import re
import unittest
from pathlib import Path

from program import ROOT, ProgramTest, quoted

MODELS = sorted(path for path in (ROOT / "models").iterdir() if path.suffix in (".bm", ".model"))
REFERENCE = json.loads((ROOT / "tests/reference/examples.json").read_text())


def command_for(model: Path) -> str:
    return "bmi run " + " ".join(quoted(path) for path in (model, model.with_suffix(".csv")) if path.exists())


class ExamplesTest(ProgramTest):
    def test_every_example_has_a_reference_and_a_description(self) -> None:
        self.assertEqual({model.stem for model in MODELS}, set(REFERENCE))
        for model in MODELS:
            self.assertIn(f"({model.name})", (ROOT / "models/README.md").read_text("utf-8"))

    def test_posteriors(self) -> None:
        for model in MODELS:
            with self.subTest(model.name):
                result = self.result(command_for(model))
                self.assertTrue(result["trusted"])
                for name, expected in REFERENCE[model.stem].items():
                    self.assert_agrees(name, result["quantities"][name], expected)

    def test_the_models_that_the_manual_sets_beside_other_languages(self) -> None:
        page = (ROOT / "docs/migrating.md").read_text("utf-8")
        models = re.findall(r"on `models/(\w+)\.csv`:\n\n```bmi\n(.*?)```", page, re.DOTALL)
        self.assertEqual(len(models), page.count("```bmi"))
        for example, text in models:
            with self.subTest(example):
                self.write("m.bm", text)
                result = self.result(f"bmi run m.bm {quoted(ROOT / 'models' / example)}.csv")
                for name, found in result["quantities"].items():
                    self.assert_agrees(name, found, REFERENCE[example][name])

    def test_point_estimates(self) -> None:
        for model, method in itertools.product(MODELS, ("map", "mle")):
            for name, expected in REFERENCE[model.stem].items():
                if method not in expected:
                    continue
                with self.subTest(model.name, method=method):
                    result = self.result(f"{command_for(model)} --method {method}")
                    self.assertEqual(result["method"], method)
                    self.assertAlmostEqual(result["quantities"][name]["estimate"], expected[method], places=8)
                    self.assertAlmostEqual(
                        result["quantities"][name]["se"], expected[f"{method}_se"], places=8
                    )

    def assert_agrees(self, name: str, found: dict[str, float], expected: dict[str, float]) -> None:
        if expected["error"] == 0 and found["mcse"] == 0:
            mean_tolerance = sd_tolerance = 1e-9
        else:
            mean_tolerance = 4.5 * math.hypot(found["mcse"], expected["error"])
            sd_tolerance = 0.15 * expected["sd"]
        self.assertAlmostEqual(found["mean"], expected["mean"], delta=mean_tolerance, msg=name)
        self.assertAlmostEqual(found["sd"], expected["sd"], delta=sd_tolerance, msg=name)


if __name__ == "__main__":
    unittest.main()
