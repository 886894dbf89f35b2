"""ArviZ reads a fit, and agrees with it."""

import unittest

import arviz as az
import numpy as np
import pandas as pd
from fixtures import MEAN, SCHOOLS, SCHOOLS_DATA
from scipy import stats

import bmi


class ArvizTest(unittest.TestCase):
    def test_axes_statistics_and_summary(self) -> None:
        fit = SCHOOLS.run(SCHOOLS_DATA, method="nuts")
        tree = fit.to_arviz(predictive=True)
        theta = tree.posterior["theta"]
        self.assertEqual(theta.dims, ("chain", "draw", "school"))
        self.assertAlmostEqual(float(theta.sel(school="C").mean()), fit["theta[C]"].mean)
        self.assertEqual(tree.sample_stats["diverging"].dtype, bool)
        self.assertEqual(int(tree.sample_stats["diverging"].sum()), fit.divergences)
        self.assertEqual(tree.sample_stats["energy"].shape, theta.shape[:2])
        np.testing.assert_array_equal(tree.observed_data["estimate"], pd.read_csv(SCHOOLS_DATA)["estimate"])
        for group in (tree.log_likelihood, tree.posterior_predictive):
            self.assertEqual(group["estimate"].dims, ("chain", "draw", "row"))
        summary = az.summary(tree, var_names=["theta"], round_to="none")
        self.assertAlmostEqual(summary.loc["theta[C]", "ess_bulk"] / fit["theta[C]"].ess_bulk, 1, places=2)

    def test_loo_of_a_closed_form_with_a_missing_outcome(self) -> None:
        y = np.array([0.3, np.nan, 1.2, -0.4, 0.9, 0.1, 0.6])
        seen = y[~np.isnan(y)]
        tree = MEAN.run({"y": y}).to_arviz()
        terms = tree.log_likelihood["y"]
        self.assertEqual(terms.coords[terms.dims[2]].values.tolist(), [1, 3, 4, 5, 6, 7])
        np.testing.assert_array_equal(tree.observed_data["y"], seen)
        np.testing.assert_allclose(terms, stats.norm.logpdf(seen, tree.posterior["mu"].values[..., None]))
        exact = stats.norm.logpdf(seen, (seen.sum() - seen) / 6, np.sqrt(1 + 1 / 6)).sum()
        loo = az.loo(tree)
        self.assertAlmostEqual(loo.elpd_loo if hasattr(loo, "elpd_loo") else loo.elpd, exact, delta=0.1)

    def test_names_that_would_clash(self) -> None:
        model = bmi.Model(
            "data g, y\nchain ~ normal(0, 1)\nc[g, g] ~ normal(chain, 1)\ny / 2 ~ normal(c[g, g], 1)"
        )
        tree = model.run({"g": ["a", "b"], "y": [1, 2]}).to_arviz()
        self.assertEqual(tree.posterior["c"].dims, ("chain", "draw", "g", "c_dim_1"))
        self.assertEqual(tree.posterior["chain_"].shape, (4, 1000))

    def test_an_impossible_log_likelihood_is_left_out_or_refused(self) -> None:
        fit = SCHOOLS.run(SCHOOLS_DATA, keep=["mu"])
        with self.assertWarnsRegex(UserWarning, "log likelihood is left out"):
            self.assertFalse(hasattr(fit.to_arviz(), "log_likelihood"))
        with self.assertRaises(bmi.Error):
            fit.to_arviz(log_likelihood=True)


if __name__ == "__main__":
    unittest.main()
