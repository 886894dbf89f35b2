"""Colour, progress and Ctrl-C, on a pseudo-terminal."""

import fcntl
import json
import os
import pty
import re
import select
import signal
import struct
import subprocess
import termios
import unittest

from program import BMI, ProgramTest

ESCAPE = "\x1b["
CTRL_C = b"\x03"
PATIENCE = 120  # Seconds, after which a test fails in place of hanging.

# Every gradient reads every row, so that a short run takes long without storing much.
SLOW_MODEL = "data y\nmu ~ normal(0, 1)\ny ~ student_t(4, mu, 1)\n"
SLOW_DATA = "y\n" + "".join(f"{i / 9973:.6f}\n" for i in range(-10_000, 10_000))
SLOW_RUN = "run slow.bm slow.csv --method nuts --threads 1 --chains 1"


class Terminal:
    """The program in the foreground of a terminal of its own."""

    def __init__(self, test: ProgramTest, arguments: str, columns: int = 80, **environment: str) -> None:
        self.shown = b""
        self.keyboard, screen = pty.openpty()
        fcntl.ioctl(screen, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))

        def take_terminal() -> None:
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            fcntl.ioctl(0, termios.TIOCSCTTY, 0)

        self.process = subprocess.Popen(
            ["bash", "-c", f'exec "$0" {arguments}', BMI],
            cwd=test.directory,
            env={"PATH": os.environ["PATH"], "TERM": "xterm"} | environment,
            stdin=screen,
            stdout=screen,
            stderr=screen,
            start_new_session=True,
            preexec_fn=take_terminal,
        )
        os.close(screen)
        for cleanup in (lambda: os.close(self.keyboard), self.process.wait, self.process.kill):
            test.addCleanup(cleanup)

    def read(self, until: str | None = None) -> str:
        """All that it has shown, once that matches `until`, or else once it has ended."""
        while not (until and re.search(until.encode(), self.shown)):
            if not select.select([self.keyboard], [], [], PATIENCE)[0]:
                raise TimeoutError(self.shown)
            try:
                self.shown += os.read(self.keyboard, 65536)
            except OSError:
                self.process.wait()
                break
        return self.shown.decode(errors="replace")

    def interrupt_at(self, pattern: str) -> str:
        self.read(until=pattern)
        os.write(self.keyboard, CTRL_C)
        return self.read()


class ColourTest(ProgramTest):
    def test_colour_adds_nothing_but_escapes(self) -> None:
        for arguments, plain in (
            ("run m.bm d.csv", self.output("bmi run m.bm d.csv")),
            ("run m.bm", self.output("bmi run m.bm 2>&1", 1)),
        ):
            shown = Terminal(self, arguments).read().replace("\r\n", "\n")
            self.assertIn(ESCAPE, shown)
            self.assertNotIn(ESCAPE, plain)
            self.assertEqual(re.sub(r"\x1b\[[\d;]*[mK]|\r", "", shown), plain)

    def test_there_is_none_where_it_is_not_wanted(self) -> None:
        for arguments in ("run m.bm d.csv", "run m.bm"):
            self.assertNotRegex(Terminal(self, arguments, NO_COLOR="1").read(), r"\x1b\[[\d;]*m")
            self.assertNotIn(ESCAPE, Terminal(self, arguments, TERM="dumb").read())
        Terminal(self, "run m.bm d.csv > table.txt").read()
        self.assertNotIn(ESCAPE, self.read("table.txt"))
        self.assertNotRegex(Terminal(self, "run m.bm d.csv --json").read(), r"\x1b\[[\d;]*m")


class LongRunTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("slow.bm", SLOW_MODEL)
        self.write("slow.csv", SLOW_DATA)

    def test_ctrl_c_shows_the_draws_so_far_and_replaces_no_file(self) -> None:
        for name in ("draws.csv", "draws.partial.csv", "fit.html"):
            self.write(name, "earlier")
        run = Terminal(self, f"{SLOW_RUN} --draws 200000 --json --out draws.csv --html fit.html > r.json", 50)
        shown = run.interrupt_at(r"sampling .*% .* left")
        self.assertEqual(run.process.returncode, -signal.SIGINT)
        self.assertLess(max(len(bar) for bar in re.findall(r"sampling[^\r^]*", shown)), 50)

        result = json.loads(self.read("r.json"))
        self.assertFalse(result["trusted"])
        self.assertIn("stopped", result["warnings"][0])
        self.assertAlmostEqual(result["quantities"][0]["mean"], 0, delta=0.05)
        self.assertEqual(self.read("draws.partial-2.csv").count("\n"), 1 + result["draws"])
        self.assertIn("draws.partial-2.csv", shown)
        self.assertIn("Do not trust", self.read("fit.partial.html"))
        for name in ("draws.csv", "draws.partial.csv", "fit.html"):
            self.assertEqual(self.read(name), "earlier")

    def test_a_second_ctrl_c_ends_a_run_that_cannot_finish(self) -> None:
        os.mkfifo(self.directory / "full")
        pipe = os.open(self.directory / "full", os.O_RDWR | os.O_NONBLOCK)
        self.addCleanup(os.close, pipe)
        os.write(pipe, bytes(fcntl.fcntl(pipe, fcntl.F_GETPIPE_SZ)))
        run = Terminal(self, f"{SLOW_RUN} --draws 200000 > full")
        run.read(until="sampling")
        os.write(run.keyboard, CTRL_C)
        run.interrupt_at("A second Ctrl-C ends it")
        self.assertEqual(run.process.returncode, -signal.SIGINT)

    def test_ctrl_c_with_nothing_to_show_is_an_error(self) -> None:
        run = Terminal(self, f"{SLOW_RUN} --warmup 1000000 --out draws.csv")
        self.assertIn("stopped before there was anything to show", run.interrupt_at("warming up"))
        self.assertEqual(run.process.returncode, -signal.SIGINT)
        self.assertEqual(list(self.directory.glob("*draws*")), [])

    def test_a_file_of_messages_gets_no_bar(self) -> None:
        self.output(f"timeout --foreground -s INT 1 bmi {SLOW_RUN} --warmup 1000000 2> log.txt || true")
        self.assertNotIn("warming up", self.read("log.txt"))


if __name__ == "__main__":
    unittest.main()
