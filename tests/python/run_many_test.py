"""Many fits, on local threads and on the executors of the standard library."""

import gc
import multiprocessing
import os
import unittest
import warnings
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from fixtures import MEAN, fit_of, outcome, posterior_of_mean

import bmi

SETS: list[Any] = [{"y": np.arange(size) / 3} for size in range(1, 21)]
WITH_BAD = [*SETS[:3], {"y": ["one"]}, {"x": [1]}, "absent.csv", {"y": [1j]}, *SETS[3:]]


class LosesItsSecondTask(ThreadPoolExecutor):
    submitted = 0

    def submit(self, task: Any, /, *arguments: Any, **keywords: Any) -> Future[Any]:
        self.submitted += 1
        return super().submit((lambda: 1 / 0) if self.submitted == 2 else task)


def resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


class RunManyTest(unittest.TestCase):
    def setUp(self) -> None:
        self.enterContext(warnings.catch_warnings(action="ignore", category=bmi.UntrustedWarning))

    def test_results_are_in_order(self) -> None:
        for data, result in zip(SETS, MEAN.run_many(iter(SETS)), strict=True):
            mu = fit_of(result)["mu"]
            np.testing.assert_allclose((mu.mean, mu.sd), posterior_of_mean(data["y"]))
        self.assertEqual(MEAN.run_many([]), [])

    def test_a_generator_may_refill_one_large_array(self) -> None:
        y = np.zeros(9999)
        results = MEAN.run_many({"y": np.add(y, 1, out=y)} for _ in range(2))
        np.testing.assert_allclose([fit_of(each)["mu"].mean for each in results], [0.9999, 1.9998])

    def test_each_is_what_run_gives(self) -> None:
        results = MEAN.run_many(SETS[:3], method="nuts", seed=5)
        self.assertEqual(outcome(results[2]), outcome(MEAN.run(SETS[2], method="nuts", seed=5)))

    def test_a_bad_data_set_fails_alone(self) -> None:
        with self.assertWarnsRegex(bmi.UntrustedWarning, "4 of these 24 results. The one at 3") as caught:
            results = MEAN.run_many(WITH_BAD)
        self.assertEqual(caught.filename, __file__)
        for error, says in zip(
            results[3:7], ["'one'", "no data for 'y'", "absent.csv", "complex"], strict=True
        ):
            self.assertIsInstance(error, bmi.InputError)
            self.assertIn(says, str(error))
        self.assertEqual(
            list(map(outcome, results[:3] + results[7:])), list(map(outcome, MEAN.run_many(SETS)))
        )

    def test_executors_give_the_local_results(self) -> None:
        local = MEAN.run_many(WITH_BAD)
        calibration = MEAN.calibrate(rows=3, replicates=23)
        for executor in (ThreadPoolExecutor(3), ProcessPoolExecutor(2, multiprocessing.get_context("fork"))):
            with self.subTest(type(executor).__name__), executor:
                remote = MEAN.run_many(WITH_BAD, executor, batch_size=5)
                self.assertEqual(list(map(outcome, remote)), list(map(outcome, local)))
                np.testing.assert_array_equal(fit_of(remote[1]).draws["mu"], fit_of(local[1]).draws["mu"])
                self.assertEqual(
                    MEAN.calibrate(None, executor, rows=3, replicates=23).to_dict(), calibration.to_dict()
                )

    def test_a_lost_batch_fails_alone(self) -> None:
        with LosesItsSecondTask() as executor:
            results = MEAN.run_many(SETS[:5], executor, batch_size=2)
        self.assertEqual([isinstance(each, bmi.Error) for each in results], [False, False, True, True, False])
        self.assertIn("ZeroDivisionError", str(results[2]))

    def test_progress_counts_the_data_sets(self) -> None:
        calls: list[tuple[str, int, int]] = []
        with ThreadPoolExecutor() as executor:
            MEAN.run_many(SETS, executor, batch_size=10, progress=lambda *call: calls.append(call))
        self.assertEqual(calls, [("fitting", 10, 20), ("fitting", 20, 20)])

    def test_bad_calls_fail_as_a_whole(self) -> None:
        with self.assertRaisesRegex(TypeError, "run_by"):
            MEAN.run_many(SETS[0])
        with ThreadPoolExecutor() as executor:
            for each in (None, executor):
                with self.assertRaisesRegex(bmi.UsageError, "chains"):
                    MEAN.run_many(SETS, each, chains=0)

    def test_ten_thousand_fits_leak_nothing(self) -> None:
        def fit_a_thousand() -> None:
            for result in MEAN.run_many(WITH_BAD * 42, threads=1):
                outcome(result)
            gc.collect()

        for _ in range(3):
            fit_a_thousand()
        before = resident_bytes()
        for _ in range(10):
            fit_a_thousand()
        self.assertLess(resident_bytes() - before, 10_000 * 100)


if __name__ == "__main__":
    unittest.main()
