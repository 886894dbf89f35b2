"""bmi run --by, and --max-memory."""

import csv
import json
import random
import statistics
import unittest

from program import IS_SANITIZED, ProgramTest, shell


class GroupsTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("d.csv", 'g,y\nb,1\n"=a,1",4\nb,2\n,6\nb,3\n')

    def test_each_group_is_fitted_alone(self) -> None:
        result = json.loads(self.output("bmi run m.bm d.csv --by g --json"))
        self.assertEqual((result["by"], result["trusted"]), (["g"], True))
        self.assertEqual([group["labels"] for group in result["groups"]], [["=a,1"], ["b"], [None]])
        for group, mean in zip(result["groups"], (2, 1.5, 3), strict=True):
            self.assertAlmostEqual(group["fit"]["quantities"][0]["mean"], mean)
        table = self.output("bmi run m.bm d.csv --by g")
        self.assertRegex(table, r"\ng +mean.*\n=a,1 +mu +2\.0.*\nb +mu +1\.5.*\nNA +mu +3\.0")

    def test_one_bad_group_fails_alone(self) -> None:
        self.write("d.csv", "g,y\n" + "a,1\n" * 3000 + "b,oops\n")
        done = shell("bmi run m.bm d.csv --by g --json", self.directory)
        self.assertEqual(done.returncode, 1)
        self.assertIn("no result for g = b", done.stderr)
        good, bad = json.loads(done.stdout)["groups"]
        self.assertEqual((good["error"], bad["fit"]), (None, None))
        self.assertEqual([bad["error"][key] for key in ("file", "line", "column")], ["d.csv", 3002, 3])
        self.assertIn("NO RESULT FOR 1 GROUP", self.output("bmi run m.bm d.csv --by g", 1))

    def test_untrusted_groups(self) -> None:
        table = self.output("bmi run m.bm d.csv --by g --method nuts --draws 20", 3)
        self.assertTrue(table.startswith("DO NOT TRUST THE RESULT FOR 3 GROUPS"))

    def test_draws_have_the_columns_of_every_group(self) -> None:
        self.write("m.bm", "data s, y\nt[s] ~ normal(0, 1)\ny ~ normal(t[s], 1)\n")
        self.write("d.csv", "g,s,y\n-1,u,1\n=x,v,2\n")
        self.output("bmi run m.bm d.csv --by g --draws 3 --out draws.csv")
        rows = list(csv.DictReader(self.read("draws.csv").splitlines()))
        self.assertEqual(
            list(rows[0]), ["g", ".chain", ".iteration", ".draw", "t[u]", "t[v]", "fingerprint__"]
        )
        self.assertEqual(
            [(row["g"], row["t[u]"] == "NA", row["t[v]"] == "NA") for row in rows],
            [("-1", False, True)] * 12 + [("'=x", True, False)] * 12,
        )
        self.assert_fails("bmi run m.bm d.csv --fit draws.csv", 1)

    def test_draws_of_groups_are_independent_and_each_can_be_repeated_alone(self) -> None:
        self.write("d.csv", "g,y\na,1\nb,1\n")
        self.write("b.csv", "y\n1\n")
        for method in ("exact", "nuts"):
            run = f"bmi run m.bm --method {method} --json --out draws.csv"
            fit = json.loads(self.output(f"{run} d.csv --by g"))["groups"][1]["fit"]
            a, b = (self.draws_of_mu(label) for label in "ab")
            self.assertLess(abs(statistics.correlation(a, b)), 0.1)
            alone = json.loads(self.output(f"{run} b.csv --seed {fit['seed']}"))
            self.assertEqual(alone["quantities"], fit["quantities"])
            self.assertEqual(self.draws_of_mu(None), b)

    def draws_of_mu(self, label: str | None) -> list[float]:
        rows = csv.DictReader(self.read("draws.csv").splitlines())
        return [float(row["mu"]) for row in rows if row.get("g") == label]

    @unittest.skipIf(IS_SANITIZED, "a sanitizer's own memory would count")
    def test_draws_wait_on_disk(self) -> None:
        self.write("d.csv", "g,y\n" + "".join(f"{g},1\n" for g in range(1000)))
        run = "/usr/bin/time -f %M bmi run m.bm d.csv --by g --threads 2 --out /dev/null"
        done = shell(run, self.directory)
        self.assertEqual(done.returncode, 0)
        self.assertLess(int(done.stderr), 1000 * 64)  # In kB, which is what the draws alone would take.

    def test_draws_that_cannot_be_held_end_the_run(self) -> None:
        self.write("draws.csv", "earlier")
        self.assert_fails("ulimit -f 10; bmi run m.bm d.csv --by g --out draws.csv", 1, "cannot hold")
        self.assertEqual(self.read("draws.csv"), "earlier")

    def test_labels_and_headers_that_could_be_mistaken(self) -> None:
        self.write("d.csv", 'mu,y\n"NA",1\nNA,2\n')
        self.assertRegex(self.output("bmi run m.bm d.csv --by mu --out draws.csv"), r'\n"NA" +mu.*\nNA +mu')
        self.assertTrue(self.read("draws.csv").startswith(".mu,.chain,.iteration,.draw,mu,"))

    def test_groups_are_in_order_over_all_the_tables(self) -> None:
        self.write("d.csv", "g,y\n10,1\n,1\n2,1\n")
        self.write("e.csv", "g,size\n9,1\n2,1\n1,1\n")
        groups = json.loads(self.output("bmi run m.bm d.csv e.csv --by g --json"))["groups"]
        self.assertEqual([group["labels"][0] for group in groups], ["1", "2", "9", "10", None])
        self.assertEqual([group["fit"]["quantities"][0]["mean"] > 0 for group in groups], [0, 1, 0, 1, 1])

    def test_like_faults_in_different_cells_are_each_groups_own(self) -> None:
        self.write("m.bm", "data y\nrate ~ gamma(1, 1)\ny ~ poisson(rate)\n")
        self.write("d.csv", "g,y\na,-1\nb,-1\n")
        self.write("draws.csv", "earlier")
        groups = json.loads(self.output("bmi run m.bm d.csv --by g --json --out draws.csv", 1))["groups"]
        self.assertEqual([group["error"]["notes"][0]["line"] for group in groups], [2, 3])
        self.assertEqual(self.read("draws.csv"), "earlier")

    def test_faults_of_all_the_groups_are_told_once(self) -> None:
        self.assert_fails("bmi run m.bm d.csv --by h", 1, "no column 'h'")
        self.assert_fails("bmi run m.bm d.csv --by g,G", 2, "by 'G' twice")
        self.assert_fails("bmi run m.bm d.csv --by g --keep nu", 2, "--keep names 'nu'")
        self.assert_fails("bmi run m.bm d.csv --by g --html r.html", 2, "--html is for one fit")
        self.assert_fails("bmi run m.bm d.csv --by g --fit draws.csv", 2, "--fit is for one fit")

    def test_max_memory(self) -> None:
        long_run = "bmi run m.bm d.csv --method nuts --draws 1000000"
        self.assert_fails(f"{long_run} --max-memory 0.1GB", 2, "--max-memory is 100 MB, but the draws")
        self.assert_fails(f"{long_run} --max-memory 100MiB", 2, "--max-memory is 105 MB")
        self.assert_fails(f"{long_run} --max-memory lots", 2, "a size such as")

    def test_max_memory_counts_a_closed_form_that_fills_in(self) -> None:
        self.write(
            "m.bm", "data g, h, y\na[g] ~ normal(0, 1)\nb[h] ~ normal(0, 1)\ny ~ normal(a[g] + b[h], 1)\n"
        )
        rng = random.Random(1)
        rows = (f"{rng.randrange(2000)},{rng.randrange(2000)},1\n" for _ in range(12000))
        self.write("d.csv", "g,h,y\n" + "".join(rows))
        self.assert_fails("bmi run m.bm d.csv --max-memory 15MB", 2, "part of the closed form would need")


if __name__ == "__main__":
    unittest.main()
