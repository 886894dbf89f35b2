"""Runs the real program, which is $BMI or else build/bmi, in a scratch directory."""

import json
import os
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
BMI = Path(os.environ.get("BMI", ROOT / "build/bmi")).resolve()
IS_SANITIZED = "BMI_SANITIZED" in os.environ

# With MEASUREMENTS, the posterior of mu is normal(1.5, 0.5).
NORMAL_MEAN = "data y\nmu ~ normal(0, 1)\ny ~ normal(mu, 1)\n"
MEASUREMENTS = "y\n1\n2\n3\n"


def shell(command: str, directory: Path) -> subprocess.CompletedProcess[str]:
    """Runs a line of bash in which `bmi` is the program under test."""
    return subprocess.run(
        ["bash", "-o", "pipefail", "-c", command],
        cwd=directory,
        env=os.environ | {"PATH": f"{BMI.parent}{os.pathsep}{os.environ['PATH']}"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=300,
    )


class ProgramTest(unittest.TestCase):
    """Each test starts in a directory that holds m.bm and d.csv."""

    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.directory = Path(scratch.name)
        self.write("m.bm", NORMAL_MEAN)
        self.write("d.csv", MEASUREMENTS)

    def write(self, name: str, text: str, encoding: str = "utf-8") -> None:
        (self.directory / name).write_text(text, encoding)

    def read(self, name: str) -> str:
        return (self.directory / name).read_text("utf-8")

    def output(self, command: str, status: int = 0) -> str:
        done = shell(command, self.directory)
        self.assertEqual(done.returncode, status, f"{command}\n{done.stderr}{done.stdout}")
        return done.stdout

    def result(self, command: str, status: int = 0) -> Any:
        """The command's JSON, with its quantities by name."""
        result = json.loads(self.output(f"{command} --json", status))
        return result | {"quantities": {quantity["name"]: quantity for quantity in result["quantities"]}}

    def assert_fails(self, command: str, status: int, *says: str) -> None:
        done = shell(command, self.directory)
        self.assertEqual((done.returncode, done.stdout), (status, ""), f"{command}\n{done.stderr}")
        for text in says:
            self.assertIn(text, done.stderr, command)


def quoted(path: Path) -> str:
    return shlex.quote(str(path))
