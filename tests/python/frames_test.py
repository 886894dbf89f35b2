"""Data from memory give what the same data give in a file."""

import datetime
import decimal
import tracemalloc
import unittest
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
from fixtures import MEAN, figures, fit_of
from program import ProgramTest

import bmi

BY_GROUP = bmi.Model("data g, y\nm[g] ~ normal(0, 10)\ny ~ normal(m[g], 1)")
Y = [1.0, 2.0, 4.0]


class SameAsFileTest(ProgramTest):
    def assert_same(self, model: bmi.Model, text: str, *forms: Any) -> None:
        self.write("data", text)
        expected = figures(model.run(self.directory / "data"))
        for data in forms:
            with self.subTest(repr(data)):
                self.assertEqual(figures(model.run(data)), expected)

    def assert_labels(self, cells: str, *columns: Any) -> None:
        rows = "".join(f"{cell},{y}\n" for cell, y in zip(cells.split(","), Y, strict=True))
        frames = [(pl if isinstance(g, pl.Series) else pd).DataFrame({"g": g, "y": Y}) for g in columns]
        self.assert_same(BY_GROUP, f"g,y\n{rows}", *({"g": g, "y": Y} for g in columns), *frames)

    def test_numbers(self) -> None:
        columns = [
            *(np.array([1, 2, 4], kind) for kind in ("f8", "f4", "f2", ">f8", "i1", "u8", "O", "U")),
            np.array([4.0, 0, 2, 0, 1])[::-2],
            (1, 2.0, decimal.Decimal(4)),
            *(
                pd.Series([1, 2, 4], [7, 5, 3], kind)
                for kind in ("Int8", "Float64", "category", "Sparse[int]")
            ),
            pd.Index([1, 2, 4]),
            pl.Series([1, 2, 4]),
        ]
        self.assert_same(
            MEAN, "y\n1\n2\n4\n", *({"y": y} for y in columns), np.array([(y,) for y in Y], [("y", float)])
        )

    def test_missing_numbers(self) -> None:
        columns = [
            *([1, gap, 4] for gap in (None, np.nan, pd.NA)),
            *(np.ma.array([1, 99, 4], kind, mask=[False, True, False]) for kind in ("f8", "i8", "U2")),
            *(pd.Series([1, None, 4], dtype=kind) for kind in ("Int64", "Float32", "category", "object")),
            *(pl.Series([1, None, 4], dtype=kind) for kind in (pl.Int32, pl.Float64, pl.Decimal(5, 1))),
        ]
        self.assert_same(MEAN, "y\n1\nNA\n4\n", *({"y": y} for y in columns))

    def test_text(self) -> None:
        cells = ["é", "007", "7"]
        self.assert_labels(
            "é,007,7",
            cells,
            ["e\u0301", "007", 7],
            np.array(cells),
            np.char.encode(cells, "utf-8"),
            pd.Series(cells, dtype="string"),
            pd.Categorical(cells, ["unseen", *cells]),
            pl.Series(cells),
            pl.Series(cells, dtype=pl.Categorical),
        )

    def test_missing_labels_are_refused_as_an_index(self) -> None:
        for g in (
            ["a", np.nan, "b"],
            pd.Series(["a", None, "b"]),
            pl.Series(["a", None, "b"]),
            ["a", "", "b"],
        ):
            with self.subTest(repr(g)), self.assertRaisesRegex(bmi.InputError, "missing"):
                BY_GROUP.run({"g": g, "y": Y})

    def test_long_ids_stay_apart(self) -> None:
        ids = [2**60, 2**60 + 1, 5]
        self.assert_labels(
            ",".join(map(str, ids)), ids, np.array(ids), pd.array(ids, "Int64"), pl.Series(ids)
        )

    def test_long_ids_in_a_list_of_mixed_types_stay_apart(self) -> None:
        for ids in ([2**63, 2**63 + 1, -1], [2**60, 2**60 + 1, 1.5]):
            self.assert_same(
                BY_GROUP, pd.DataFrame({"g": map(str, ids), "y": Y}).to_csv(), {"g": ids, "y": Y}
            )

    def test_short_floats_are_the_decimals_that_they_print_as(self) -> None:
        doses = np.array([0.1, 2.7, 0.1], np.float32)
        columns = [
            doses,
            doses.astype(">f4"),
            pd.array(doses, "Float32"),
            pd.Categorical(doses),
            pl.Series(doses),
        ]
        self.assert_labels("0.1,2.7,0.1", *columns[2:], doses)
        model = bmi.Model("data x\np ~ beta(1 + sum(x == 0.1), 1)")
        for x in (*columns, doses.astype(np.float16), list(doses), np.array(list(doses), object)):
            self.assertEqual(model.run({"x": x})["p"].distribution, "beta(3, 1)")

    def test_true_and_false(self) -> None:
        cells = [True, False, True]
        self.assert_labels(
            "True,False,True", cells, np.array(cells), pd.array(cells, "boolean"), pl.Series(cells)
        )
        coin = bmi.Model("data y\np ~ beta(1, 1)\ny ~ bernoulli(p)")
        gappy = [True, None, False]
        self.assert_same(
            coin, "y\n1\nNA\n0\n", *({"y": y} for y in (gappy, pd.array(gappy), pl.Series(gappy)))
        )

    def test_dates_and_times(self) -> None:
        days = [datetime.date(2024, month, 1) for month in (11, 2, 11)]
        stamps = np.array(days, "datetime64[ns]")
        text = "2024-11-01,2024-02-01,2024-11-01"
        self.assert_labels(text, days, stamps, pd.to_datetime(days), pl.Series(days), pl.Series(stamps))
        later = stamps + np.timedelta64(90, "m")
        self.assert_labels(text.replace("-01", "-01 01:30:00"), later, pd.Series(later), pl.Series(later))

    def test_matrices_and_scalars(self) -> None:
        model = bmi.Model(
            'data X, y, s, arm\nb[cols(X)] ~ normal(0, 1)\ny ~ normal(X @ b + (arm == "a b"), s)'
        )
        rows = [[1, 2], [3, 5], [0, 1]]
        self.assert_same(
            model,
            f'{{"X": {rows}, "y": {Y}, "s": 2, "arm": "a b"}}',
            *(
                {"X": X, "y": Y, "s": s, "arm": "a b"}
                for X, s in [
                    (rows, 2),
                    (np.asfortranarray(rows, float), np.int8(2)),
                    (pd.DataFrame(rows), np.array(2.0)),
                ]
            ),
        )

    def test_headers_patterns_and_unused_columns(self) -> None:
        model = bmi.Model(
            'data y = column("Yield (t)"), X = columns("pc*")\n'
            "b[cols(X)] ~ normal(0, 1)\ny ~ normal(X @ b, 1)"
        )
        used: dict[Any, Any] = {"pc2": [1, 0, 2], "Yield (t)": Y, "pc1": [3, 1, 1]}
        every = used | {"notes": [[1], [2, 3], []], "wait": [datetime.timedelta(1)] * 3}
        loose = pd.DataFrame(every | {7: [1j] * 3}).rename(columns={"Yield (t)": " YIELD (T)"})
        text = pd.DataFrame(used).to_csv(index=False)
        self.assert_same(model, text, every, pd.DataFrame(every), pl.DataFrame(every), loose)

    def test_a_named_index_is_a_column(self) -> None:
        frame = pd.DataFrame({"g": list("aba"), "y": Y}).set_index("g")
        self.assert_same(BY_GROUP, frame.to_csv(), frame)

    def test_sources_combine_and_a_dict_wins(self) -> None:
        self.write("latin.csv", "g;y\né;1\nb;-9\né;4\n", "latin-1")
        latin = bmi.Data(self.directory / "latin.csv", encoding="latin-1", missing=["-9"])
        self.assert_same(BY_GROUP, "g,y\né,1\nb,NA\né,4\n", latin)
        self.assert_same(BY_GROUP, "g,y\né,1\nb,2\né,4\n", [{"y": Y}, latin])


class DataTest(unittest.TestCase):
    def test_ordered_categories_keep_their_order(self) -> None:
        order, cells = ["low", "mid", "high"], ["high", "low", "mid"]
        for g in (pd.Categorical(cells, order, ordered=True), pl.Series(cells, dtype=pl.Enum(order))):
            self.assertEqual(BY_GROUP.run({"g": g, "y": Y}).labels("m"), [order])

    def test_ordered_categories_are_an_ordinal_outcome(self) -> None:
        text = "data y\nc ~ dirichlet([1, 1, 1])\ny ~ categorical(c)"
        for order in (["low", "mid", "high"], ["0", "1", "2+"]):
            y = pd.Categorical.from_codes([2, 0, 1, 2], order, ordered=True)
            means = [each.mean for each in bmi.Model(text).run({"y": y}).quantities]
            np.testing.assert_allclose(means, np.array([2, 2, 3]) / 7)
            with self.assertRaisesRegex(bmi.InputError, "a level that no row has"):
                bmi.Model(text).run({"y": y[:2]})

    def test_a_frame_for_a_matrix_is_predicted_by_its_headers(self) -> None:
        model = bmi.Model("data X, y\nb[cols(X)] ~ normal(0, 1000)\ny ~ normal(X @ b, 0.001)")
        for frame in (pd.DataFrame, pl.DataFrame):
            fit = model.run({"X": frame({"one": [1, 1, 1], "x": [0, 1, 2]}), "y": [5, 7, 9]})
            new = {"X": frame({"x": [10, 20], "one": [1, 1]})}
            for rows in (new, bmi.Data(new)):
                self.assertAlmostEqual(fit.predict(on=rows)["y[2]"].mean, 45, places=1)
            with self.assertRaisesRegex(bmi.InputError, "fitted with one, x"):
                fit.predict(on={"X": frame({"x": [10, 20], "z": [1, 1]})})

    def test_midnight_is_one_level_whatever_other_times_there_are(self) -> None:
        times = pd.to_datetime(["2024-02-01 00:00", "2024-02-01 12:00", "2024-02-02 00:00"])
        model = bmi.Model("data g, y\nm[g] ~ normal(0, 100)\ny ~ normal(m[g], 0.001)")
        for fitted, new in (([0, 1, 2], [2]), ([0, 2], [2, 1])):
            fit = model.run({"g": times[fitted], "y": np.array(Y)[fitted]})
            self.assertAlmostEqual(fit.predict(on={"g": times[new]}).quantities[0].mean, 4, places=2)

    def test_polars_keeps_nanoseconds_and_long_integers_apart(self) -> None:
        for g in (pl.Series(np.array([1, 2, 3], "datetime64[ns]")), pl.Series([1, 2, 3], dtype=pl.Int128)):
            self.assertEqual(len(BY_GROUP.run({"g": g, "y": Y}).quantities), 3)

    def test_a_group_is_found_by_its_cell(self) -> None:
        days = pd.to_datetime(["2024-02-01", "2024-02-02", None])
        times = days + pd.to_timedelta([0, 1, 0], "h")
        for g in (days, times, times.to_numpy(), np.array([0.1, 2, np.nan], "f4"), ["a", 7, None]):
            groups = MEAN.run_by(pd.DataFrame({0: g, "y": Y}), 0)
            np.testing.assert_allclose([fit_of(groups[cell])["mu"].mean for cell in g], np.divide(Y, 2))
            self.assertNotIn(["a"], groups)

    def test_what_cannot_be_data_is_named(self) -> None:
        for y, says in [
            ([[1], [2, 3]], "unequal length"),
            ([1j], "complex"),
            (pd.to_timedelta([1, 2], "D"), "durations"),
            (pd.Series([[1], [2]]), "lists"),
            ({1, 2}, "lists"),
            ((x for x in Y), "generator"),
        ]:
            with self.subTest(says), self.assertRaisesRegex(bmi.InputError, f"'y' holds .*{says}"):
                MEAN.run({"y": y})
        with self.assertRaisesRegex(TypeError, "not ndarray"):
            MEAN.run(np.array(Y))
        with self.assertRaisesRegex(bmi.InputError, "more than one dict"):
            MEAN.run([{"y": 1}, {"y": 2}])

    def test_a_misspelt_column_is_suggested(self) -> None:
        model = bmi.Model(MEAN.text.replace("y", "weight"))
        for data in ({"wieght": Y}, pd.DataFrame({"wieght": Y})):
            with self.assertRaisesRegex(bmi.InputError, "did you mean 'wieght'"):
                model.run(data)

    def test_a_misspelt_replacement_warns(self) -> None:
        with self.assertWarnsRegex(UserWarning, "Did you mean 'prizes'"):
            bmi.Model("data prizes = 1\np ~ beta(prizes, 1)").run({"prizse": 4})

    def test_a_bad_cell_is_placed_by_its_row(self) -> None:
        with self.assertRaises(bmi.InputError) as caught:
            MEAN.run(pd.DataFrame({"y": [1, "two", 3]}))
        places = [caught.exception.where, *(note.where for note in caught.exception.notes)]
        self.assertIn(("the data frame", 2), [(place.file, place.line) for place in places])

    def test_a_large_array_is_borrowed_and_watched(self) -> None:
        y = np.ones(200_000)
        frame = pd.DataFrame({"y": y}, copy=False)
        tracemalloc.start()
        fits = [MEAN.run({"y": y}), MEAN.run(frame)]
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        self.assertLess(peak, y.nbytes / 4)
        y[5] = 2
        for fit in fits:
            with self.assertRaisesRegex(bmi.InputError, "'y' has changed"):
                fit.draws["mu"]

    def test_a_small_array_may_be_reused(self) -> None:
        y = np.array(Y)
        fit = MEAN.run({"y": y})
        y += 100
        np.testing.assert_array_equal(fit.draws["mu"], MEAN.run({"y": Y}).draws["mu"])


if __name__ == "__main__":
    unittest.main()
