"""Pickles open whole: in another process, and in later releases.

The files in pickles/ are never renewed. For a new format, add one with `pickle_test.py --write FILE`.
"""

import gzip
import pickle
import pickletools
import subprocess
import sys
import unittest
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from fixtures import MEAN, SCHOOLS, SCHOOLS_DATA, fit_of

import bmi

Y = {"y": [1, 2, 3]}


def one_of_each() -> dict[str, Any]:
    closed = MEAN.run(Y)
    try:
        MEAN.run({"y": ["one"]})
    except bmi.Error as fault:
        error = fault
    return {
        "model": MEAN,
        "data": bmi.Data(pd.DataFrame({"y": [1, 2, 3], "g": list("aba"), "z": [1j] * 3}), {"n": 1}),
        "closed": closed,
        "sampled": MEAN.run(Y, method="mh", chains=2, draws=20, init={"mu": 1}),
        "groups": MEAN.run_by(pd.DataFrame({"y": [1, 2, "x"], "g": list("aab")}), "g"),
        "prediction": closed.predict(),
        "simulation": MEAN.simulate(rows=2),
        "simulated": MEAN.simulate_data(rows=2),
        "comparison": bmi.compare([MEAN, MEAN], Y),
        "calibration": MEAN.calibrate(rows=2, replicates=10),
        "explanation": MEAN.explain(Y),
        "evaluation": MEAN.eval(Y, at={"mu": 1}),
        "density": MEAN.density(Y),
        "error": error,
    }


class PickleTest(unittest.TestCase):
    def test_each_comes_back_as_it_was(self) -> None:
        with self.assertWarns(bmi.UntrustedWarning):
            objects = one_of_each()
        twice = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(objects))))
        for name, before in objects.items():
            with self.subTest(name):
                self.assertEqual(str(twice[name]), str(before))
                if isinstance(before, bmi.Result):
                    self.assertEqual(twice[name].to_dict(), before.to_dict())
                    self.assertEqual(twice[name]._repr_html_(), before._repr_html_())
        words = {word for _, word, _ in pickletools.genops(pickle.dumps(objects)) if isinstance(word, str)}
        self.assertEqual({word for word in words if word.startswith(("bmi.", "pandas"))}, set())

    def test_a_fit_works_in_another_process(self) -> None:
        fit = SCHOOLS.run(SCHOOLS_DATA)
        script = (
            "import pickle, sys; fit = pickle.load(sys.stdin.buffer);"
            "terms = fit.to_arviz().log_likelihood['estimate'].shape;"
            "pickle.dump((str(fit), fit.draws['theta'], fit.to_html(), terms), sys.stdout.buffer)"
        )
        answer = subprocess.check_output([sys.executable, "-B", "-c", script], input=pickle.dumps(fit))
        table, theta, report, terms = pickle.loads(answer)
        self.assertEqual((table, report, terms), (str(fit), fit.to_html(), (4, 1000, 8)))
        np.testing.assert_array_equal(theta, fit.draws["theta"])

    def test_a_closed_form_stays_small_and_leaves_out_unused_columns(self) -> None:
        fit = MEAN.run(pd.DataFrame({"y": [1, 2, 3], "patient": ["Secret"] * 3}))
        fit.draws["mu"]
        self.assertLess(len(pickle.dumps(fit)), 2000)
        self.assertNotIn(b"Secret", pickle.dumps(fit))

    def test_stored_pickles_open(self) -> None:
        paths = list(Path(__file__).with_name("pickles").iterdir())
        self.assertTrue(paths)
        for path in paths:
            stored = pickle.loads(gzip.decompress(path.read_bytes()))
            self.assertAlmostEqual(stored["model"].run(stored["data"])["mu"].mean, 1.5)
            self.assertAlmostEqual(stored["closed"].draws["mu"].mean(), 1.5, delta=0.04)
            self.assertAlmostEqual(stored["sampled"].draws["mu"].mean(), stored["sampled"]["mu"].mean)
            self.assertAlmostEqual(fit_of(stored["groups"]["a"]).draws["mu"].mean(), 1, delta=0.04)
            self.assertEqual(stored["prediction"].draws["y"].shape, (4, 1000, 3))
            self.assertEqual(stored["error"].where.excerpt, "y[1] = one")
            self.assertAlmostEqual(stored["density"].log_density([1]), stored["evaluation"].log_density)
            for result in stored.values():
                if isinstance(result, bmi.Result):
                    self.assertEqual(result.to_dict()["format"], 1)
                    self.assertIn("<pre>", result._repr_html_())

    def test_a_later_format_is_refused(self) -> None:
        with self.assertRaisesRegex(bmi.InputError, "upgrade"):
            bmi.Model.__new__(bmi.Model).__setstate__(MEAN.__getstate__() | {"format": 99})


if __name__ == "__main__":
    if sys.argv[1:2] == ["--write"]:
        Path(sys.argv[2]).write_bytes(gzip.compress(pickle.dumps(one_of_each())))
    else:
        unittest.main()
