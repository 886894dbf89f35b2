"""bmi run --by, and --max-memory."""

import csv
import json
import unittest

from program import ProgramTest, shell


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

    def test_faults_of_all_the_groups_are_told_once(self) -> None:
        self.assert_fails("bmi run m.bm d.csv --by h", 1, "no column 'h'")
        self.assert_fails("bmi run m.bm d.csv --by g --keep nu", 2, "--keep names 'nu'")
        self.assert_fails("bmi run m.bm d.csv --by g --html r.html", 2, "--html is for one fit")
        self.assert_fails("bmi run m.bm d.csv --by g --fit draws.csv", 2, "--fit is for one fit")

    def test_max_memory(self) -> None:
        long_run = "bmi run m.bm d.csv --method nuts --draws 1000000"
        self.assert_fails(f"{long_run} --max-memory 0.1GB", 2, "--max-memory is 100 MB, but the draws")
        self.assert_fails(f"{long_run} --max-memory 100MiB", 2, "--max-memory is 105 MB")
        self.assert_fails(f"{long_run} --max-memory lots", 2, "a size such as")


if __name__ == "__main__":
    unittest.main()
