"""Each call gives what the command gives, and its draws are arrays."""

import json
import pickle
import subprocess
import sys
import unittest
from collections.abc import Callable
from typing import Any

import numpy as np
from fixtures import MEAN, MODELS, SCHOOLS, SCHOOLS_DATA, figures, posterior_of_mean
from program import ProgramTest, quoted
from scipy import optimize, stats

import bmi

Y = {"y": [1, 2, 3]}
SCHOOLS_FILES = f"{quoted(MODELS / 'eight_schools.bm')} {quoted(SCHOOLS_DATA)}"


class CommandsTest(ProgramTest):
    def assert_matches(self, result: bmi.Result, command: str) -> None:
        self.assertEqual(result.to_dict(), json.loads(self.output(f"{command} --json")))
        self.assertEqual(result.table(), self.output(command))

    def test_run(self) -> None:
        self.assert_matches(SCHOOLS.run(SCHOOLS_DATA, seed=7), f"bmi run {SCHOOLS_FILES} --seed 7")
        self.assert_matches(
            SCHOOLS.run(
                SCHOOLS_DATA, method="nuts", chains=3, target_accept=0.9, keep="mu", interval=0.5, hdi=True
            ),
            f"bmi run {SCHOOLS_FILES} --method nuts --chains 3 --target-accept 0.9 "
            "--keep mu --interval 0.5 --hdi",
        )

    def test_files_of_draws_and_reports(self) -> None:
        model = bmi.Model.from_file(self.directory / "m.bm")
        fit = model.run(self.directory / "d.csv")
        files = f"{quoted(self.directory / 'm.bm')} {quoted(self.directory / 'd.csv')}"
        self.output(f"bmi run {files} --out cli.csv; bmi run {files} --html cli.html")
        fit.to_csv(self.directory / "own.csv")
        fit.to_html(self.directory / "own.html")
        self.assertEqual(self.read("own.csv"), self.read("cli.csv"))
        self.assertEqual(self.read("own.html"), self.read("cli.html"))

        stored = model.read_fit(self.directory / "cli.csv", Y)
        np.testing.assert_array_equal(stored.draws["mu"], fit.draws["mu"])
        with self.assertRaises(bmi.InputError):
            model.read_fit(self.directory / "cli.csv", {"y": [1, 2, 4]})

    def test_a_failed_write_leaves_the_earlier_file(self) -> None:
        with self.assertRaisesRegex(bmi.UsageError, "name"):
            bmi.Model("untrusted__ ~ normal(0, 1)").run().to_csv(self.directory / "d.csv")
        self.assertEqual(self.read("d.csv"), "y\n1\n2\n3\n")
        self.assertEqual({path.name for path in self.directory.iterdir()}, {"m.bm", "d.csv"})
        with self.assertRaisesRegex(FileNotFoundError, "absent/draws.csv"):
            MEAN.run(Y).to_csv(self.directory / "absent/draws.csv")

    def test_predict(self) -> None:
        self.assert_matches(SCHOOLS.run(SCHOOLS_DATA).predict(), f"bmi predict {SCHOOLS_FILES}")

    def test_simulate(self) -> None:
        self.assert_matches(SCHOOLS.simulate(SCHOOLS_DATA), f"bmi simulate {SCHOOLS_FILES}")
        simulated = SCHOOLS.simulate_data(SCHOOLS_DATA, seed=3)
        self.assert_matches(simulated, f"bmi simulate {SCHOOLS_FILES} --seed 3 --data-out fake.csv")
        self.assertEqual(
            figures(SCHOOLS.run(simulated.data)), figures(SCHOOLS.run(self.directory / "fake.csv"))
        )
        self.assertEqual(MEAN.simulate(rows=5).draws["y"].shape, (4, 1000, 5))

    def test_explain(self) -> None:
        explanation = SCHOOLS.explain(SCHOOLS_DATA)
        self.assert_matches(explanation, f"bmi explain {SCHOOLS_FILES}")
        self.assertEqual(explanation.to_dot(), self.output(f"bmi explain {SCHOOLS_FILES} --dot"))

    def test_calibrate(self) -> None:
        self.assert_matches(
            MEAN.calibrate(rows=4, replicates=30), "bmi calibrate m.bm --rows 4 --replicates 30"
        )

    def test_compare(self) -> None:
        self.write("wide.bm", MEAN.text.replace("(0, 1)", "(0, 10)"))
        models = {name: bmi.Model(self.read(name)) for name in ("m.bm", "wide.bm")}
        comparison = bmi.compare(models, Y, prior_odds=[3, 1])
        self.assertEqual(comparison.table(), self.output("bmi compare m.bm wide.bm d.csv --prior-odds 3:1"))
        narrow, wide = (stats.multivariate_normal(cov=np.eye(3) + v).logpdf(Y["y"]) for v in (1, 100))
        self.assertAlmostEqual(comparison.log_bayes_factor, narrow - wide)
        self.assertAlmostEqual(comparison.pointwise[1].sum(), comparison.summary().loc["wide.bm", "elpd_loo"])
        self.assertEqual(list(bmi.compare(list(models.values()), Y).summary().index), ["model 1", "model 2"])

    def test_eval(self) -> None:
        evaluation = MEAN.eval(Y, at={"mu": 0.5})
        self.assert_matches(evaluation, "bmi eval m.bm d.csv --at mu=0.5")
        self.assertAlmostEqual(evaluation.log_density, stats.norm.logpdf([0, 1, 2, 3], 0.5).sum())
        self.assertAlmostEqual(evaluation.gradient["mu"], 4)

    def test_by(self) -> None:
        self.write("g.csv", "g,y\n2,1\n1,2\n2,3\n")
        groups = MEAN.run_by({"g": [2, 1, 2], "y": [1, 2, 3]}, "g")
        self.assertEqual(groups.table(), self.output("bmi run m.bm g.csv --by g"))
        self.output("bmi run m.bm g.csv --by g --out cli.csv")
        groups.to_csv(self.directory / "own.csv")
        self.assertEqual(self.read("own.csv"), self.read("cli.csv"))
        pickle.loads(pickle.dumps(MEAN.run_by(self.directory / "g.csv", "g"))).to_csv(
            self.directory / "own.csv"
        )
        self.assertEqual(self.read("own.csv"), self.read("cli.csv"))
        self.assertEqual(list(groups), ["1", "2"])
        self.assertIs(groups[2], groups["2"])
        self.assertAlmostEqual(groups.summary().loc[("2", "mu"), "mean"], posterior_of_mean([1, 3])[0])


class FitTest(unittest.TestCase):
    def test_figures_and_draws_of_a_closed_form(self) -> None:
        fit = MEAN.run(Y, chains=2, draws=5000)
        self.assertEqual(
            (fit.method, fit.trusted, fit["mu"].distribution), ("exact", True, "normal(1.5, 0.5)")
        )
        self.assertAlmostEqual(fit.summary().loc["mu", "upper"], stats.norm(1.5, 0.5).ppf(0.975))
        self.assertEqual(fit.draws["mu"].shape, (2, 5000))
        self.assertGreater(stats.kstest(fit.draws["mu"].ravel(), stats.norm(1.5, 0.5).cdf).pvalue, 0.001)
        self.assertEqual(fit.to_dict()["draws"], 0)

    def test_draws_lie_along_their_labels(self) -> None:
        model = bmi.Model("data a, b, y\nc[a, b] ~ normal(0, 100)\ny ~ normal(c[a, b], 0.01)")
        fit = model.run({"a": list("yyyxxx"), "b": [10, 2, 3] * 2, "y": [6, 4, 5, 3, 1, 2]})
        with self.assertRaisesRegex(bmi.UsageError, r"such as 'c\[x,2\]'"):
            fit["c"]
        self.assertEqual(fit.labels("c"), [["x", "y"], ["2", "3", "10"]])
        np.testing.assert_allclose(fit.draws["c"].mean((0, 1)), [[1, 2, 3], [4, 5, 6]], atol=0.01)

    def test_draws_cannot_be_changed_by_accident(self) -> None:
        with self.assertRaisesRegex(ValueError, "read-only"):
            MEAN.run(Y).draws["mu"].sort()

    def test_options_may_be_of_numpy_types_or_generators(self) -> None:
        loose: dict[str, Any] = {"hdi": np.True_, "draws": 1e2, "seed": np.array(3), "keep": iter(["mu"])}
        fit = pickle.loads(pickle.dumps(MEAN.run(Y, **loose)))
        expected = MEAN.run(Y, hdi=True, draws=100, seed=3)
        self.assertEqual(fit.to_dict(), expected.to_dict())
        np.testing.assert_array_equal(fit.draws["mu"], expected.draws["mu"])

    def test_predicting_new_rows(self) -> None:
        model = bmi.Model("data x, y\nb ~ normal(0, 1)\ny ~ normal(b * x, 1)")
        prediction = model.run({"x": [1, 1, 1], **Y}).predict({"x": [2, -4]})
        draws = prediction.draws["y"]
        np.testing.assert_allclose(draws.mean((0, 1)), [3, -6], atol=4 * np.sqrt(5 / 4000))
        self.assertAlmostEqual(prediction["y[2]"].mean, draws[..., 1].mean())

    def test_a_point_estimate_has_no_draws(self) -> None:
        fit = MEAN.run(Y, method="mle")
        self.assertAlmostEqual(fit["mu"].estimate, 2, places=5)
        self.assertEqual(list(fit.summary().columns), ["estimate", "se", "lower", "upper"])
        with self.assertRaisesRegex(bmi.UsageError, "no draws"):
            fit.draws["mu"]

    def test_an_untrusted_fit_warns_at_the_call(self) -> None:
        with self.assertWarnsRegex(bmi.UntrustedWarning, "Do not trust") as caught:
            fit = MEAN.run(Y, method="mh", draws=20, init={"mu": 3})
        self.assertEqual((fit.trusted, caught.filename), (False, __file__))

    def test_a_notebook_gets_the_table_and_plots_with_labels_as_text(self) -> None:
        model = bmi.Model("data g, y\nm[g] ~ normal(0, 1)\ny ~ normal(m[g], 1)")
        fit = model.run({"g": ["<script>", "b"], "y": [1, 2]})
        for page in (fit._repr_html_(), fit.plot("intervals", "m")._repr_html_()):
            self.assertIn("<svg", page)
            self.assertIn("&lt;script&gt;", page)
            self.assertNotIn("<script>", page)

    def test_density(self) -> None:
        density = bmi.Model("data n\nrate ~ gamma(2, 1)\nn ~ poisson(rate)").density({"n": [3, 5]})
        value, gradient = density.log_density_and_gradient([np.log(2)])
        self.assertAlmostEqual(
            value, stats.gamma(2).logpdf(2) + stats.poisson(2).logpmf([3, 5]).sum() + np.log(2)
        )
        self.assertAlmostEqual(gradient[0], 10 - 3 * 2)
        peak = optimize.minimize(lambda x: -density.log_density(x), density.start()).x
        self.assertAlmostEqual(density.values(peak)[0], 10 / 3, places=4)
        np.testing.assert_allclose(density.coordinates({"rate": 2}), [np.log(2)])
        with self.assertRaises(bmi.UsageError):
            density.log_density([1, 2])


class ErrorsTest(unittest.TestCase):
    def test_an_error_has_its_place(self) -> None:
        with self.assertRaises(bmi.InputError) as caught:
            bmi.Model("data y\ny ~ nromal(0, 1)", "m.bm").run(Y)
        error = caught.exception
        self.assertEqual(error.where, bmi.Location("m.bm", 2, 5, 6, "y ~ nromal(0, 1)"))
        self.assertIn("normal", error.hint)
        self.assertIn("^", str(error))

    def test_bad_options_are_named(self) -> None:
        for name, value in {"chains": 0, "seed": -1, "draws": 1.5, "hdi": "no", "method": "hmc"}.items():
            with self.subTest(name), self.assertRaisesRegex(bmi.UsageError, name):
                MEAN.run(Y, **{name: value})  # type: ignore[arg-type]
        with self.assertRaisesRegex(TypeError, "did you mean 'chains'"):
            MEAN.run(Y, chain=2)  # type: ignore[call-arg]

    def test_hints_name_keywords_and_not_flags(self) -> None:
        cases: list[tuple[Callable[[], object], str]] = [
            (lambda: MEAN.run({"y": ["1", "?"]}), "missing=['?']"),
            (lambda: MEAN.simulate(Y, rows=5), "rows="),
            (lambda: SCHOOLS.run(SCHOOLS_DATA, keep="mu").predict(), "keep="),
            (lambda: MEAN.run(), "in a dict"),
        ]
        for call, says in cases:
            with self.subTest(says), self.assertRaises(bmi.Error) as caught:
                call()
            self.assertIn(says, caught.exception.hint)
            self.assertNotIn("--", str(caught.exception))

    def test_a_path_is_not_a_model(self) -> None:
        with self.assertRaisesRegex(bmi.InputError, "from_file"):
            bmi.Model("models/lottery.bm")

    def test_a_fit_imports_no_other_package(self) -> None:
        script = "import bmi, sys; bmi.Model('data y\\nm ~ normal(y, 1)').run({'y': [1]});"
        script += "print(*sys.modules)"
        modules = subprocess.check_output([sys.executable, "-B", "-c", script], text=True).split()
        self.assertEqual({"pandas", "polars", "arviz", "xarray"} & set(modules), set())


if __name__ == "__main__":
    unittest.main()
