"""--fit, and the fingerprint that guards it."""

import csv
import unittest

from program import NORMAL_MEAN, ROOT, ProgramTest, quoted

FIXTURES = ROOT / "tests/output/fixtures"


class StoredFitTest(ProgramTest):
    def test_a_new_report_comes_from_the_stored_draws(self) -> None:
        fitted = self.result("bmi run m.bm d.csv --method nuts --out draws.csv")
        self.write(
            "new.bm", "# More.\ndata k = 2\n" + NORMAL_MEAN.replace(", 1)", ",1.0)") + "report r = k * mu"
        )
        self.write("d.json", '{"y": [1.0, 2, 3]}')
        again = self.result("bmi run new.bm d.json --fit draws.csv")
        self.assertEqual(again["quantities"]["mu"], fitted["quantities"]["mu"])
        self.assertAlmostEqual(again["quantities"]["r"]["mean"], 2 * fitted["quantities"]["mu"]["mean"])

    def test_a_new_report_may_use_a_missing_outcome(self) -> None:
        self.write("d.csv", "y\n1\n2\n3\nNA\n")
        self.output("bmi run m.bm d.csv --out draws.csv")
        self.write("m.bm", NORMAL_MEAN + "report next = y[4]")
        sd = self.result("bmi run m.bm d.csv --fit draws.csv")["quantities"]["next"]["sd"]
        self.assertAlmostEqual(sd, 1.25**0.5, delta=0.05)

    def test_a_prediction_is_that_of_the_fit(self) -> None:
        self.output("bmi run m.bm d.csv --out draws.csv")
        self.assertEqual(
            self.result("bmi predict m.bm d.csv --fit draws.csv")["quantities"],
            self.result("bmi predict m.bm d.csv")["quantities"],
        )

    def test_a_quantity_is_not_overwritten_by_the_fingerprint(self) -> None:
        self.write("m.bm", NORMAL_MEAN + "report fingerprint__ = mu")
        self.assert_fails("bmi run m.bm d.csv --out draws.csv", 2, "rename")

    def test_a_file_that_r_rewrote(self) -> None:
        self.output("bmi run m.bm d.csv --out draws.csv")
        header, *rows = csv.reader(self.read("draws.csv").splitlines())
        lines = [",".join(f'"{name}"' for name in ["", *header])]
        lines += [",".join([f'"{row[2]}"', *(f"{float(cell):.15g}" for cell in row)]) for row in rows]
        self.write("r.csv", "\n".join(lines) + "\n")
        self.assertEqual(self.result("bmi run m.bm d.csv --fit r.csv")["notes"], [])

    def test_the_fingerprint_is_the_same_in_every_release(self) -> None:
        result = self.result(
            f"bmi run {quoted(FIXTURES / 'signed.bm')} --fit {quoted(FIXTURES / 'signed.csv')} "
            + quoted(FIXTURES / "signed_data.csv")
        )
        self.assertNotIn("fingerprint", " ".join(result["notes"]))

    def test_draws_with_no_fingerprint_open_with_a_note(self) -> None:
        result = self.result(f"bmi run m.bm d.csv --fit {quoted(FIXTURES / 'draws.csv')}", 3)
        self.assertIn("cannot be verified", result["notes"][0])
        self.assertAlmostEqual(result["quantities"]["mu"]["median"], 0.2)

    def test_an_approximation_stays_one(self) -> None:
        self.output("bmi run m.bm d.csv --method laplace --out draws.csv")
        self.assertEqual(self.result("bmi run m.bm d.csv --fit draws.csv")["method"], "laplace")

    def test_draws_of_a_prior_or_a_prediction_are_no_fit(self) -> None:
        for command in ("simulate", "predict"):
            self.output(f"bmi {command} m.bm d.csv --out draws.csv")
            self.assert_fails("bmi run m.bm d.csv --fit draws.csv", 1, "not from a fit")

    def test_a_file_that_was_edited(self) -> None:
        expected = self.result(
            "bmi run m.bm d.csv --out draws.csv >/dev/null && bmi run m.bm d.csv --fit draws.csv"
        )
        for edit in ("head -c -1", "tr '\\n' '\\r'", "sed '1s/^/model,/; 2,$s/^/first,/'"):
            result = self.result(f"{edit} < draws.csv > edited.csv && bmi run m.bm d.csv --fit edited.csv")
            self.assertEqual(result["quantities"], expected["quantities"])

    def test_refusals(self) -> None:
        self.write("m.bm", NORMAL_MEAN + "report r = mu")
        self.write("prior.bm", NORMAL_MEAN.replace("normal(0, 1)", "normal(0, 2)"))
        self.output("bmi run m.bm d.csv --out draws.csv && bmi run m.bm d.csv --keep r --out kept.csv")
        self.output("head -c -5 draws.csv > torn.csv && head -n -5 draws.csv > short.csv")
        for command in ("bmi run", "bmi predict"):
            self.assert_fails(f"{command} prior.bm d.csv --fit draws.csv", 1, "different model")
            self.assert_fails(f"{command} m.bm --set y=[1,2,4] --fit draws.csv", 1, "different data")
            self.assert_fails(f"{command} m.bm d.csv --fit kept.csv", 1, "no draws of mu", "--keep")
            self.assert_fails(f"{command} m.bm d.csv --fit torn.csv", 1, "cut short")
            self.assert_fails(f"{command} m.bm d.csv --fit short.csv", 1, "cut short")
            self.assert_fails(f"{command} m.bm d.csv --fit d.csv", 1, "not a file of draws")


if __name__ == "__main__":
    unittest.main()
