"""bmi simulate."""

import csv
import json
import math
import statistics
import unittest

from program import ProgramTest

SURVIVAL = """data time, status
rate ~ gamma(400, 400)
time ~ censored(exponential(rate), upper = if(status == "died", inf, time))
"""


class SimulateTest(ProgramTest):
    def simulated(self, model: str, arguments: str = "d.csv") -> dict[str, dict[str, float]]:
        self.write("m.bm", model)
        quantities: dict[str, dict[str, float]] = self.result(f"bmi simulate m.bm {arguments}")["quantities"]
        return quantities

    def assert_moments(self, found: dict[str, float], mean: float, sd: float) -> None:
        self.assertAlmostEqual(found["mean"], mean, delta=4 * found["mcse"] + 1e-9)
        self.assertAlmostEqual(found["sd"], sd, delta=0.03 * sd)

    def rows(self, name: str) -> list[dict[str, str]]:
        return list(csv.DictReader(self.read(name).splitlines()))

    def test_outcomes_are_drawn_and_not_read(self) -> None:
        result = self.result("bmi simulate m.bm d.csv --out draws.csv --draws 5")
        self.assert_moments(result["quantities"]["mu"], 0, 1)
        self.assert_moments(result["quantities"]["y[3]"], 0, math.sqrt(2))
        self.assertEqual(
            list(self.rows("draws.csv")[19])[3:], ["mu", "y[1]", "y[2]", "y[3]", "fingerprint__"]
        )

    def test_a_choice_between_values_follows_the_drawn_outcomes(self) -> None:
        self.write("d.csv", "y\n0\n0\n")
        first = "data y\na ~ normal(0, 1)\ny[1] ~ normal(a, 1)\n"
        found = self.simulated(first + "for t in 2..2 { y[t] ~ normal(if(y[t-1] > 0, 6, 0), 4) }")
        self.assert_moments(found["y[2]"], 3, 5)

    def test_an_if_statement_needs_the_outcomes_that_it_reads(self) -> None:
        self.write("d.csv", "x\n1\n2\n3\n")
        branches = "{ y[t] ~ normal(a + 5, 1) } else { y[t] ~ normal(a, 1) }"
        for body in (f"if t > 1 and y[t-1] > 1 {branches}", f"if s[t] > 1 {branches}\ns[t+1] = s[t] + y[t]"):
            self.write("m.bm", f"data x, y\na ~ normal(0, 1)\ns[1] = 0\nfor t in 1..3 {{\n{body}\n}}")
            self.assert_fails("bmi simulate m.bm d.csv", 1, "m.bm:5")

    def test_a_closed_form_gives_the_moments_that_draws_cannot(self) -> None:
        found = self.simulated("data y\nt ~ gamma(0.001, 0.001)\nw ~ lognormal(0, 3)\ny ~ normal(t, w)\n")
        self.assert_moments(found["t"], 1, math.sqrt(1000))
        self.assert_moments(found["w"], math.exp(4.5), math.exp(4.5) * math.sqrt(math.expm1(9)))

    def test_an_outcome_lacks_the_moments_that_its_distribution_does(self) -> None:
        for df, has_mean, has_sd in (("2", True, False), ("5", True, True), ("4 * p", False, False)):
            model = f"data y\nm ~ normal(0, 1)\np ~ uniform(0.2, 1)\ny ~ student_t({df}, m, 1)\n"
            last = self.simulated(model, "--rows 300")["y[300]"]
            self.assertEqual((last["mean"] is not None, last["sd"] is not None), (has_mean, has_sd), df)

    def test_a_data_set_needs_a_column_that_says_which_values_are_censored(self) -> None:
        self.write("m.bm", "data y\ny ~ censored(exponential(1), upper = if(y > 2, y, inf))\n")
        self.assert_fails("bmi simulate m.bm d.csv --data-out new.csv", 1, "m.bm:2", "no one column says")

    def test_an_autoregression_uses_its_own_past(self) -> None:
        found = self.simulated("data y\nfor t in 2..3 { y[t] ~ normal(2 * y[t-1], 1) }\n")
        self.assert_moments(found["y[3]"], 4, math.sqrt(5))

    def test_what_the_given_outcomes_have_in_common_is_not_assumed_of_the_draws(self) -> None:
        found = self.simulated(
            "data y\ny[1] ~ normal(0, 1)\ny[2] ~ normal(abs(y[1]), 1)\ny[3] ~ normal(0, 1)\n"
        )
        self.assert_moments(found["y[2]"], math.sqrt(2 / math.pi), math.sqrt(2 - 2 / math.pi))

    def test_an_outcome_that_is_an_index_is_followed(self) -> None:
        self.write("d.csv", "s\n1\n1\n1\n")
        found = self.simulated(
            "data s\nP = [[0.5, 0.5], [0, 1]]\nfor t in 2..3 { s[t] ~ categorical(P[s[t-1]]) }\n"
        )
        self.assert_moments(found["s[3]"], 1.75, math.sqrt(3) / 4)
        self.write("d.csv", "kind,x\na,0\nb,0\n")
        found = self.simulated(
            "data kind, x\np ~ dirichlet(ones(levels(kind)))\nkind ~ categorical(p)\n"
            'x ~ normal(2 * (kind == "b"), 1)\n'
        )
        self.assert_moments(found["x[1]"], 1, math.sqrt(2))

    def test_transformed_outcomes_come_back_on_their_own_scale(self) -> None:
        self.assert_moments(self.simulated("data y\nlog(y) ~ uniform(0, 1)\n")["y[1]"], math.e - 1, 0.49197)
        self.assert_moments(self.simulated("data y\ny > 1 ~ bernoulli(0.5)\n")["(y > 1)[1]"], 0.5, 0.5)
        self.assert_fails("bmi simulate m.bm d.csv --data-out new.csv", 1, "m.bm:2", "cannot be worked out")

    def test_a_jeffreys_prior_of_no_known_family(self) -> None:
        # The density is 1 / (2 sqrt(rate)) on (0, 1).
        found = self.simulated("data y\nrate ~ jeffreys(upper = 1)\ny ~ poisson(rate)\n")
        self.assert_moments(found["rate"], 1 / 3, math.sqrt(4 / 45))

    def test_sizes_come_from_predictors_or_statements_or_rows(self) -> None:
        self.write("x.csv", "x\n1\n5\n")
        self.assert_moments(self.simulated("data x, y\ny ~ normal(x, 1)\n", "x.csv")["y[2]"], 5, 1)
        found = self.simulated("data n, y\nfor i in 1..n { y[i] ~ normal(i, 1) }\n", "--set n=4")
        self.assertEqual(list(found), ["y[1]", "y[2]", "y[3]", "y[4]"])
        self.assertEqual(
            list(self.simulated("data y\nlog(y) ~ normal(0, 1)\n", "--rows 2")), ["y[1]", "y[2]"]
        )
        self.assert_fails("bmi simulate m.bm", 1, "m.bm:1", "nothing says how many", "--rows")
        self.assert_fails("bmi simulate m.bm d.csv --rows 2", 2, "already say")

    def test_what_cannot_be_drawn_is_refused_at_its_place(self) -> None:
        for statement, reason in [
            ("s ~ log_flat()", "improper"),
            ("s ~ normal(1, 1)", "reaches values"),
            ("factor 1\ns ~ exponential(1)", "factor"),
        ]:
            self.write("m.bm", f"data y\n{statement}\ny ~ normal(0, s)\n")
            self.assert_fails("bmi simulate m.bm d.csv", 1, "m.bm:2", reason)

    def test_run_recovers_the_truth_from_a_simulated_file(self) -> None:
        self.write(
            "m.bm", 'data g, x, y = column("Yield, kg")\nb[g] ~ normal(0, 9)\ny ~ normal(b[g] * x, 1)\n'
        )
        labels = ['"NA"', "=1+1", '"a ""b"", c"', "007"]
        self.write("x.csv", "g,x\n" + "".join(f"{labels[i % 4]},{i / 7}\n" for i in range(40)))
        for name in ("new.csv", "new.json"):
            truth = self.result(f"bmi simulate m.bm x.csv --data-out {name}")["quantities"]
            fit = self.result(f"bmi run m.bm {name}")["quantities"]
            self.assertEqual(list(fit), list(truth))
            for element, found in fit.items():
                self.assertAlmostEqual(found["mean"], truth[element]["value"], delta=4 * found["sd"])
        self.assertFalse(any(row["g"].startswith("=") for row in self.rows("new.csv")))

    def test_a_data_set_keeps_its_gaps_and_says_what_it_leaves_out(self) -> None:
        self.write("m.bm", "data y, s\ny ~ normal(0, s)\n")
        self.write("d.csv", "y\n1\nNA\n3\n")
        self.assertIn("Give s as before", self.output("bmi simulate m.bm d.csv --set s=2 --data-out new.csv"))
        self.assertEqual([row["y"] == "NA" for row in self.rows("new.csv")], [False, True, False])
        self.assert_fails("bmi simulate m.bm d.csv --set s=2 --data-out d.csv", 2, "d.csv")

    def test_arrays_need_json_and_counts_keep_their_totals(self) -> None:
        self.write("m.bm", "data n = [[1, 2, 3], [9, 0, 1]]\np ~ dirichlet(ones(3))\nn ~ multinomial(p)\n")
        self.assert_fails("bmi simulate m.bm --data-out new.csv", 2, ".json")
        self.output("bmi simulate m.bm --data-out new.json")
        self.assertEqual([sum(row) for row in json.loads(self.read("new.json"))["n"]], [6, 10])

    def test_survival_times_are_summarised_whole_and_written_censored(self) -> None:
        self.write("d.csv", "time,status\n" + "9,died\n0.5,alive\n" * 300)
        self.assert_moments(self.simulated(SURVIVAL, "d.csv --keep time")["time[2]"], 400 / 399, 1.005)
        rate = self.result("bmi simulate m.bm d.csv --data-out new.csv")["quantities"]["rate"]["value"]
        rows = self.rows("new.csv")
        self.assertEqual({row["status"] for row in rows[::2]}, {"died"})
        alive = [row["status"] == "alive" for row in rows[1::2]]
        self.assertEqual(alive, [float(row["time"]) >= 0.5 for row in rows[1::2]])
        self.assertAlmostEqual(statistics.mean(alive), math.exp(-rate / 2), delta=4 * math.sqrt(0.25 / 300))


if __name__ == "__main__":
    unittest.main()
