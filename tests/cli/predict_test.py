"""bmi predict and draw(d), against predictive distributions that are known in closed form."""

import math
import random
import unittest
from typing import Any

from program import ProgramTest

# Priors this narrow make the parameters known, so that a prediction can be worked out by hand.
TWO = "normal(2, 1e-6)"
POISSON = "data y\nrate ~ gamma(1, 0.1)\ny ~ poisson(rate)\n"


def poisson(rng: random.Random, rate: float) -> int:
    count, time = 0, rng.expovariate(rate)
    while time < 1:
        count, time = count + 1, time + rng.expovariate(rate)
    return count


def column(name: str, values: list[Any]) -> str:
    return "\n".join([name, *map(str, values)]) + "\n"


class PredictionTest(ProgramTest):
    def predict(self, model: str, data: str, new: str | None = None, options: str = "") -> Any:
        self.write("m.bm", model)
        self.write("d.csv", data)
        self.write("new.csv", new or "")
        return self.result(f"bmi predict m.bm d.csv {'--on new.csv' if new else ''} {options}")

    def assert_moments(self, result: Any, name: str, mean: float, sd: float) -> None:
        quantity = result["quantities"][name]
        self.assertAlmostEqual(quantity["mean"], mean, delta=4 * quantity["mcse"] + 1e-4, msg=name)
        self.assertAlmostEqual(quantity["sd"], sd, delta=0.1 * sd + 1e-4, msg=name)


class FittedRowsTest(PredictionTest):
    def test_every_method_that_draws(self) -> None:
        for method in ("exact", "nuts", "mh", "laplace"):
            result = self.result(f"bmi predict m.bm d.csv --method {method}")
            self.assertEqual(list(result["quantities"]), ["y[1]", "y[2]", "y[3]"])
            self.assert_moments(result, "y[2]", 1.5, math.sqrt(1.25))
        self.assert_fails("bmi predict m.bm d.csv --method map", 2, "needs draws")

    def test_an_improper_posterior_is_refused(self) -> None:
        self.write("m.bm", "data y\nb ~ flat()\ny ~ normal(tanh(b), 1)")
        for command in ("run", "predict"):
            self.assert_fails(f"bmi {command} m.bm d.csv --method nuts", 1, "improper")

    def test_threads_do_not_change_the_draws(self) -> None:
        self.output("bmi predict m.bm d.csv --threads 1 --out a.csv")
        self.output("bmi predict m.bm d.csv --threads 3 --out b.csv")
        self.assertEqual(self.read("a.csv"), self.read("b.csv"))
        self.assertTrue(self.read("a.csv").startswith(".chain,.iteration,.draw,y[1],y[2],y[3],fingerprint__"))

    def test_a_long_chain_of_definitions(self) -> None:
        links = (f"m{i} = m{i - 1} + b\ndata y{i} = {2 * i}\ny{i} ~ normal(m{i}, 1)\n" for i in range(1, 121))
        self.write("m.bm", f"b ~ {TWO}\nm0 = 0\n{''.join(links)}")
        result = self.result("bmi predict m.bm")
        for i in (1, 50, 120):
            self.assert_moments(result, f"y{i}", 2 * i, 1)

    def test_many_scalar_outcomes_are_judged_together(self) -> None:
        for far, warnings in (([3.2, -3.2], 0), ([3.2, 9], 1), ([3.2] * 12, 12)):
            values = far + [0] * 100
            lines = (f"data y{i} = {2 + y}\ny{i} ~ normal(b, 1)\n" for i, y in enumerate(values))
            self.write("m.bm", f"b ~ {TWO}\n{''.join(lines)}")
            self.assertEqual(len(self.result("bmi predict m.bm")["warnings"]), warnings)

    def test_a_long_recurrence(self) -> None:
        model = f"data y\nb ~ {TWO}\nm[1] = b\nfor t in 2..5000 {{ m[t] = sqrt(m[t-1]^2 + b) }}\n"
        means = [math.sqrt(2 + 2 * t) for t in range(1, 5001)]
        result = self.predict(model + "y ~ normal(m, 0.01)", column("y", means), options="--draws 250")
        for t in (1, 263, 264, 2500, 5000):
            self.assert_moments(result, f"y[{t}]", means[t - 1], 0.01)

    def test_a_forecast_feeds_its_lags(self) -> None:
        model = f"data y\nb ~ {TWO}\nfor t in 2..length(y) {{ y[t] ~ normal(b * y[t-1], 1) }}"
        result = self.predict(model, column("y", [1, 3, "NA", "NA"]))
        self.assert_moments(result, "y[2]", 2, 1)
        self.assert_moments(result, "y[4]", 12, math.sqrt(5))

    def test_a_forecast_feeds_an_index(self) -> None:
        model = (
            "data s\nP = [[0.9, 0.1], [0.3, 0.7]]\nfor t in 2..length(s) { s[t] ~ categorical(P[s[t-1]]) }"
        )
        result = self.predict(model, column("s", [1, 2, "NA", "NA"]))
        self.assert_moments(result, "s[4]", 1.52, math.sqrt(0.52 * 0.48))

    def test_a_gap_is_smoothed_by_what_follows(self) -> None:
        model = "data y\nfor t in 2..length(y) { y[t] ~ normal(y[t-1], 1) }"
        result = self.predict(model, column("y", [0, "NA", 4]))
        self.assert_moments(result, "y[2]", 2, math.sqrt(0.5))

    def test_survival_times_are_not_censored(self) -> None:
        model = "data t, event\nr ~ gamma(2e8, 1e9)\nt ~ censored(exponential(r), upper = if(event, inf, t))"
        self.assert_moments(self.predict(model, "t,event\n1,0\n2,1\n"), "t[1]", 5, 5)

    def test_slices_of_rows_keep_their_places(self) -> None:
        data = "x,y\n" + "".join(f"{i},{2 * i}\n" for i in range(1, 1201))
        result = self.predict(f"data x, y\nb ~ {TWO}\ny ~ normal(b * x, 1)", data)
        self.assert_moments(result, "y[1200]", 2400, 1)


class NewRowsTest(PredictionTest):
    def test_summaries_keep_their_fitted_values(self) -> None:
        model = f"data x, y\nb ~ {TWO}\nm = b * standardize(x) + max(x)\ny ~ normal(m, 1)\nreport m"
        result = self.predict(model, "x,y\n1,1\n2,3\n3,5\n", "x\n10\n")
        self.assert_moments(result, "y[1]", 19, 1)
        self.assert_moments(result, "m[1]", 19, 0)

    def test_means_by_group_keep_theirs(self) -> None:
        model = "data g, x, y\nm = [mean(x[g == k]) for k in levels(g)]\ny ~ normal(x - m[g], 1)"
        result = self.predict(model, "g,x,y\na,1,0\na,3,0\nb,7,0\nb,9,0\n", "g,x\nb,20\n")
        self.assert_moments(result, "y[1]", 12, 1)

    def test_weights_in_a_report_add_up_over_the_new_rows(self) -> None:
        model = f"data x, w, y\nb ~ {TWO}\ny ~ normal(b * x, 1)\nreport m = sum(w * b * x) / sum(w)"
        self.assert_moments(self.predict(model, "x,w,y\n1,1,2\n2,1,4\n", "x,w\n1,30\n5,10\n"), "m", 4, 0)

    def test_an_unseen_level_is_drawn_once_for_all_its_rows(self) -> None:
        model = "data g, u, y\na[g] ~ normal(u, 1)\ny ~ normal(a[g], 1)\nm = a[g]\nreport gap = m[1] - m[3]"
        result = self.predict(model, "g,u,y\nb,0,4\nc,0,0\nc,0,1\n", "g,u\na,7\nb,0\na,7\n")
        self.assert_moments(result, "y[1]", 7, math.sqrt(2))
        self.assert_moments(result, "y[2]", 2, math.sqrt(1.5))
        self.assert_moments(result, "gap", 0, 0)

    def test_a_new_row_has_a_parameter_of_its_own(self) -> None:
        for axis in ("rows(x)", "1..length(x)"):
            model = f"data x, y\ne[{axis}] ~ normal(0, 1)\ny ~ normal(x + e, 1)"
            self.assert_moments(self.predict(model, "x,y\n0,9\n0,9\n", "x\n1\n1\n"), "y[1]", 1, math.sqrt(2))

    def test_as_many_coefficients_as_rows_keep_their_posterior(self) -> None:
        for size in ("2", "K", "max(g)"):
            model = f"data g, y\nK = 2\nb[1..{size}] ~ normal(0, 1)\ny ~ normal(b[g], 1)"
            self.assert_moments(
                self.predict(model, "g,y\n1,4\n2,0\n", "g\n1\n2\n"), "y[1]", 2, math.sqrt(1.5)
            )

    def test_a_count_of_rows_is_told_from_one_that_equals_it(self) -> None:
        self.write("d.json", '{"K": 2, "n": 2, "g": [1, 2], "y": [6, 0]}')
        self.write("new.json", '{"K": 2, "n": 2, "g": [1, 2]}')
        model = (
            "data K, n, g, y\nb[1..K] ~ normal(0, 1)\ne[1..{0}] ~ normal(0, 1)\n"
            "for i in 1..{0} {{ y[i] ~ normal(b[g[i]] + e[i], 1) }}"
        )
        command = "bmi predict m.bm d.json --on new.json"
        self.write("m.bm", model.format("n"))
        self.assert_moments(self.result(command), "y[1]", 2, math.sqrt(2 + 2 / 3))
        self.write("m.bm", model.format("2"))
        self.assert_fails(command, 1, "fixes the number of rows at 2", "1..length(y)")

    def test_groups_in_json_keep_their_parameters(self) -> None:
        self.write("m.bm", "data J, u, g, y\na[1..J] ~ normal(u, 1)\ny ~ normal(a[g], 1)")
        self.write("d.json", '{"J": 2, "u": [0, 0], "g": [1, 2, 2], "y": [4, 0, 0]}')
        self.write("new.json", '{"J": 2, "u": [0, 0], "g": [1]}')
        self.assert_moments(self.result("bmi predict m.bm d.json --on new.json"), "y[1]", 2, math.sqrt(1.5))

    def test_a_second_table_stays(self) -> None:
        self.write("towns.csv", "town,height\na,1\nb,5\n")
        model = 'data town, y\ndata height, id = column("town")\nh[id] = height\ny ~ normal(h[town], 1)'
        self.assert_moments(self.predict(model, "town,y\na,1\n", "town\nb\n", "towns.csv"), "y[1]", 5, 1)

    def test_a_label_need_not_occur(self) -> None:
        model = 'data arm, y\ny ~ normal(3 * (arm == "drug"), 1)'
        self.assert_moments(self.predict(model, "arm,y\ndrug,3\nnone,0\n", "arm\nnone\n"), "y[1]", 0, 1)

    def test_survival_needs_neither_time_nor_event(self) -> None:
        model = "data x, t, event\nt ~ censored(exponential(x), upper = if(event, inf, t))"
        self.assert_moments(self.predict(model, "x,t,event\n1,1,0\n1,2,1\n", "x\n4\n2\n"), "t[1]", 0.25, 0.25)

    def test_a_length_keeps_its_fitted_value_as_a_number_and_not_as_a_size(self) -> None:
        model = (
            "data x, y\nn = length(x)\nm = sum(x) / n\ns = sqrt(sum((x - m)^2) / (n - 1))\n"
            "for i in 1..n { y[i] ~ normal((x[i] - m) / s, 0.01) }\n"
            "report average = sum(x + zeros(n)) / n\nreport last = x[n]\nreport centre = m"
        )
        result = self.predict(model, "x,y\n2,-1\n4,0\n6,1\n", "x\n8\n12\n")
        self.assert_moments(result, "y[1]", 2, 0.01)
        self.assert_moments(result, "y[2]", 4, 0.01)
        self.assertEqual(
            [result["quantities"][name]["mean"] for name in ("average", "last", "centre")], [10, 12, 4]
        )

    def test_a_cross_product_keeps_its_fitted_value(self) -> None:
        model = "data x, y\ny ~ normal(x / sqrt(x @ x), 0.01)"
        self.assert_moments(self.predict(model, "x,y\n3,0.6\n4,0.8\n", "x\n10\n"), "y[1]", 2, 0.01)

    def test_a_counter_over_something_else_is_no_lag(self) -> None:
        for mean, expected in [("sum([b[k] * x[i]^(k - 1) for k in 1..2])", 14), ("total[x[i] - 1]", 6)]:
            model = (
                "data x, y\nfor k in 1..2 { b[k] ~ normal(2 * k, 1e-6) }\ntotal = cumsum(b)\n"
                f"for i in 1..length(y) {{ y[i] ~ normal({mean}, 1) }}"
            )
            self.assert_moments(self.predict(model, "x,y\n2,8\n3,9\n2,7\n", "x\n3\n"), "y[1]", expected, 1)

    def test_rows_that_bear_on_each_other_are_refused(self) -> None:
        self.write("d.csv", "x,y\n1,1\n2,2\n3,2\n")
        self.write("new.csv", "x\n1\n5\n")
        head = "data x, y\nb ~ normal(0, 1)\nn = length(y)\nK = [exp(-abs(u - v)) for u in x, v in x]\n"
        for rest in [
            "y ~ mv_normal(b, K)",
            "f ~ mv_normal(b, K)\ny ~ normal(f, 1)",
            "z[1..n] ~ normal(b, 1)\ny ~ normal(cholesky(K) @ z, 1)",
            "y ~ normal(center(b * x), 1)",
            "for t in 1..n { y[t] ~ normal(b * t, 1) }",
            "for t in 1..n { m[t] = b * t }\ny ~ normal(m, 1)",
            "for t in 1..n { m[t] = b * t }\nfor i in 1..n { y[i] ~ normal(m[i], 1) }",
            "y ~ normal(b * cumsum(x), 1)",
        ]:
            self.write("m.bm", head + rest)
            self.assert_fails("bmi predict m.bm d.csv --on new.csv", 1, "apart from the fitted", "append")

    def test_a_trend_along_json_arrays_is_refused(self) -> None:
        self.write(
            "m.bm", "data x, y\nb ~ normal(0, 1)\nfor t in 1..length(x) { y[t] ~ normal(b * t + x[t], 1) }"
        )
        self.write("d.json", '{"x": [1, 2, 3], "y": [1, 2, 2]}')
        for rows in ("[4, 5]", "[4, 5, 6]"):
            self.write("new.json", f'{{"x": {rows}}}')
            self.assert_fails("bmi predict m.bm d.json --on new.json", 1, "append")

    def test_a_condition_on_a_missing_outcome_is_not_observed(self) -> None:
        model = "data x, y\n(y > 1) ~ bernoulli(inv_logit(x))"
        result = self.predict(model, "x,y\n0,1\n1,2\n", "x,y\n3,NA\n3,2\n")
        self.assertEqual(result["outcomes"][0]["observed"], [None, 1])

    def test_a_vector_as_long_as_the_rows_is_not_taken_for_them(self) -> None:
        model = "data g, y\nu[g] ~ mv_normal(zeros(2), 100 * identity(2))\ny ~ normal(u[g, 1], 0.01)"
        self.assert_moments(
            self.predict(model, "g,y\na,1\nb,2\n", "g\nb\na\n"), "y[1]", 2, 0.01 * math.sqrt(2)
        )

    def test_unseen_levels_are_named(self) -> None:
        model = "data g, y\na[g] ~ normal(0, 1)\ny ~ normal(a[g], 1)"
        result = self.predict(model, "g,y\nnorth,1\nsouth,2\n", "g\nNorth\nsouth\n")
        self.assertEqual(
            result["notes"], ["The new rows have 1 level of g that the fit did not see: 'North'."]
        )

    def test_the_table_gives_the_probabilities_of_ordered_categories(self) -> None:
        self.predict("data x, y\ny ~ ordered_logistic(x, [0, 1])", "x,y\n0,1\n1,3\n", "x\n0\n1\n")
        rows = [line.split() for line in self.output("bmi predict m.bm d.csv --on new.csv").splitlines()]
        shares = [float(row[3]) for row in rows if row[:2] == ["y[1]", "="]]
        below_top = 1 / (1 + math.exp(-1))
        for share, expected in zip(shares, [0.5, below_top - 0.5, 1 - below_top], strict=True):
            self.assertAlmostEqual(share, expected, delta=0.03)

    def test_refusals(self) -> None:
        self.write("d.csv", "x,g,y\n1,a,1\n2,b,2\n3,b,2\n")
        self.write("new.csv", "g\nc\n")
        for model, says in [
            ("data g, y\nfor t in 2..length(y) { y[t] ~ normal(y[t-1], 1) }", "append"),
            ("data g, x, y\ny ~ normal(x, 1)", "needs the column 'x', which new.csv"),
            ("data g, y\na[g] ~ flat()\ny ~ normal(a[g], 1)", "a new element of a"),
            ("data x, y\ny ~ normal(x, 1)", "none of the model's data"),
        ]:
            self.write("m.bm", model)
            self.assert_fails("bmi predict m.bm d.csv --on new.csv", 1, says)


class CheckTest(PredictionTest):
    def test_overdispersed_counts_are_called_out(self) -> None:
        rng = random.Random(1)
        result = self.predict(
            POISSON, column("y", [poisson(rng, rng.gammavariate(2, 3)) for _ in range(100)])
        )
        self.assertTrue(result["outcomes"][0]["check"]["misfit"])
        self.assertRegex(result["warnings"][0], "overdispersed.*neg_binomial")

    def test_values_that_are_all_a_little_low_are_called_out(self) -> None:
        rng = random.Random(3)
        result = self.predict(
            "data y\ny ~ normal(0, 1)", column("y", [rng.gauss(-0.4, 1) for _ in range(100)])
        )
        self.assertIn("their mean is too low", result["warnings"][0])

    def test_rare_counts_are_covered_as_often_as_they_should_be(self) -> None:
        rng = random.Random(2)
        result = self.predict(POISSON, column("y", [poisson(rng, 0.3) for _ in range(400)]))
        self.assertEqual(result["warnings"], [])
        for row in result["outcomes"][0]["check"]["coverage"]:
            self.assertAlmostEqual(row["covered"], row["interval"], delta=0.04)

    def test_coverage_must_fall_a_point_short_however_many_the_rows(self) -> None:
        rows = 20_000
        for covered, is_accused in [(0.944, False), (0.93, True)]:
            outside = round(rows * (1 - covered))
            values = [0] * (rows - outside) + [5, -5] * (outside // 2)
            result = self.predict("data y\ny ~ normal(0, 1)", column("y", values), options="--draws 50")
            self.assertEqual("lie in their 95% intervals" in "".join(result["warnings"]), is_accused)

    def test_a_surprise_has_its_file_and_line(self) -> None:
        result = self.predict("data y\ny ~ normal(0, 1)", "# A title\n" + column("y", [0, "NA", 2.5, -9, 1]))
        first, second = result["outcomes"][0]["check"]["surprises"]
        self.assertEqual((first["name"], first["file"], first["line"]), ("y[4]", "d.csv", 6))
        self.assertAlmostEqual(second["tail"], math.erfc(2.5 / math.sqrt(2)) / 2, delta=0.004)


class FreshDrawTest(PredictionTest):
    def test_every_method_that_draws(self) -> None:
        self.write("m.bm", self.read("m.bm") + "report next = draw(normal(mu, 1))\nreport twice = 2 * mu\n")
        for method in ("exact", "nuts", "mh", "laplace"):
            result = self.result(f"bmi run m.bm d.csv --method {method}")
            self.assertEqual(list(result["quantities"]), ["mu", "next", "twice"])
            self.assert_moments(result, "next", 1.5, math.sqrt(1.25))
        self.assertEqual(list(self.result("bmi run m.bm d.csv --keep next")["quantities"]), ["next"])
        self.assertIn("next", self.result("bmi run m.bm d.csv --method map")["warnings"][-1])

    def test_each_call_and_each_pass_is_fresh(self) -> None:
        self.write(
            "m.bm",
            "report gap = draw(normal(0, 1)) - draw(normal(0, 1))\n"
            "walk[1] = 0\nfor t in 2..5 { walk[t] = draw(normal(walk[t-1], 1)) }\nreport walk\n",
        )
        result = self.result("bmi run m.bm")
        self.assert_moments(result, "gap", 0, math.sqrt(2))
        self.assert_moments(result, "walk[5]", 0, 2)

    def test_only_a_report_may_draw(self) -> None:
        self.write("m.bm", "data y\ny ~ normal(draw(normal(0, 1)), 1)\n")
        self.assert_fails("bmi run m.bm d.csv", 1, "m.bm:2", "only a report")


if __name__ == "__main__":
    unittest.main()
