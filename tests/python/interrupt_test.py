"""Long work leaves the interpreter free: for other threads, Ctrl-C, a fork and an exit."""

import signal
import subprocess
import sys
import textwrap
import threading
import unittest

import bmi

# Its warm-up would last for many minutes.
ENDLESS = """
import os, signal, sys, threading, bmi
model = bmi.Model("x[1..200] ~ student_t(3, 0, 1)\\nfactor -sum(x * x)")
endless = dict(method="nuts", warmup=20_000_000, threads=1)
"""
PATIENCE = 60


def start(script: str) -> subprocess.Popen[str]:
    command = [sys.executable, "-B", "-u", "-c", ENDLESS + textwrap.dedent(script)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


class InterruptTest(unittest.TestCase):
    def finish(self, process: subprocess.Popen[str]) -> str:
        self.addCleanup(process.kill)
        output, errors = process.communicate(timeout=PATIENCE)
        self.assertEqual((process.returncode, errors), (0, ""))
        return output

    def test_ctrl_c_stops_the_work_and_its_threads(self) -> None:
        for call in ("run(", "run_many([None] * 3, "):
            process = start(f"""
                signal.signal(signal.SIGINT, signal.default_int_handler)
                threads = len(os.listdir("/proc/self/task"))
                try:
                    model.{call}**endless, progress=lambda *_: print("begun"))
                except KeyboardInterrupt:
                    print("left", len(os.listdir("/proc/self/task")) - threads)
                """)
            assert process.stdout
            self.assertEqual(process.stdout.readline(), "begun\n")
            process.send_signal(signal.SIGINT)
            self.assertIn("left 0", self.finish(process))

    def test_other_threads_run_and_can_stop_it(self) -> None:
        process = start("""
            stop = threading.Event()
            threading.Timer(0.05, stop.set).start()
            try:
                model.run(**endless, stop=stop)
            except bmi.InputError as fault:
                print(fault.message)
            """)
        self.assertIn("stopped", self.finish(process))

    def test_a_fork_and_an_exit_while_daemon_threads_fit(self) -> None:
        process = start("""
            import warnings
            warnings.simplefilter("ignore", DeprecationWarning)
            begun = threading.Event()
            watched = dict(endless, progress=lambda *_: begun.set())
            threading.Thread(target=model.run, kwargs=watched, daemon=True).start()
            begun.wait()
            small = bmi.Model("p ~ beta(1, 3)")
            if os.fork() == 0:
                sys.exit(print(small.run()["p"].mean))
            print(os.wait()[1])
            threading.Thread(target=lambda: [str(small.run()) for _ in iter(int, 1)], daemon=True).start()
            small.run()
            """)
        self.assertEqual(self.finish(process).split(), ["0.25", "0"])

    def test_progress_comes_on_the_callers_thread_and_may_raise(self) -> None:
        model = bmi.Model("x ~ normal(0, 1)\nfactor -x^4")
        calls = set()
        model.run(method="nuts", progress=lambda stage, *_: calls.add((stage, threading.get_ident())))
        self.assertIn(("sampling", threading.get_ident()), calls)
        with self.assertRaises(ZeroDivisionError):
            model.run(method="nuts", warmup=20_000_000, progress=lambda *_: 1 / 0)


if __name__ == "__main__":
    unittest.main()
