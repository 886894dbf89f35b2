"""Many fits on a real Dask scheduler, with two worker processes on loopback."""

import logging
import os
import signal
import tempfile
import unittest
import warnings

import numpy as np
from distributed import Client, LocalCluster
from fixtures import MEAN, outcome

import bmi

SETS = [{"y": np.arange(size) / 7} for size in range(1, 41)]


class DaskTest(unittest.TestCase):
    client: Client

    @classmethod
    def setUpClass(cls) -> None:
        cluster = LocalCluster(
            host="127.0.0.1",
            n_workers=2,
            threads_per_worker=1,
            processes=True,
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            local_directory=cls.enterClassContext(tempfile.TemporaryDirectory()),
            silence_logs=logging.CRITICAL,
        )
        cls.client = cls.enterClassContext(Client(cls.enterClassContext(cluster)))
        cls.enterClassContext(warnings.catch_warnings(action="ignore", category=bmi.UntrustedWarning))

    def test_results_equal_the_local_ones_and_a_bad_set_fails_alone(self) -> None:
        sets: list[bmi.DataLike] = [*SETS[:5], {"y": [1, "many"]}, *SETS[5:]]
        remote = MEAN.run_many(sets, executor=self.client.get_executor(), batch_size=4)
        self.assertEqual(list(map(outcome, remote)), list(map(outcome, MEAN.run_many(sets))))
        self.assertEqual([place for place, each in enumerate(remote) if isinstance(each, bmi.Error)], [5])
        self.assertIn("'many'", str(remote[5]))

    def test_calibration_equals_the_local_one(self) -> None:
        remote = MEAN.calibrate(executor=self.client, rows=5, replicates=40, seed=3)
        self.assertEqual(remote.to_dict(), MEAN.calibrate(rows=5, replicates=40, seed=3).to_dict())

    def test_a_killed_worker_loses_nothing(self) -> None:
        self.client.wait_for_workers(2)
        workers = set(self.client.run(os.getpid).values())
        self.assertEqual(len(workers - {os.getpid()}), 2)
        killed: list[int] = []

        def kill_one(stage: str, done: int, total: int) -> None:
            if not killed and done >= 3:
                killed.append(min(workers))
                os.kill(killed[0], signal.SIGKILL)

        remote = MEAN.run_many(SETS, self.client, method="nuts", progress=kill_one)
        self.assertNotIn(killed[0], self.client.run(os.getpid, on_error="ignore").values())
        self.assertEqual(list(map(outcome, remote)), list(map(outcome, MEAN.run_many(SETS, method="nuts"))))


if __name__ == "__main__":
    unittest.main()
