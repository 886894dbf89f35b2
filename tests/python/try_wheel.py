"""Tries the package and the command of a wheel, in a fresh environment outside the checkout."""

import json
import subprocess
import sys
import tempfile
import unittest
import venv
import zipfile
from pathlib import Path

SCRIPT = """
import bmi, importlib.metadata
fit = bmi.Model.from_file("m.bm").run("d.csv", method="nuts")
assert fit.draws["mu"].shape[0] == 4 and bmi.__version__ == importlib.metadata.version("bmi-bayes")
print(fit.to_json())
"""


class WheelTest(unittest.TestCase):
    wheel: Path

    def test_it_holds_the_types_and_the_notices_and_no_library(self) -> None:
        with zipfile.ZipFile(self.wheel) as archive:
            names = {Path(name).name for name in archive.namelist()}
        self.assertLessEqual({"py.typed", "_core.pyi", "THIRD_PARTY_NOTICES.md"}, names)
        self.assertEqual({name for name in names if name.endswith((".a", ".hpp", ".pyc"))}, set())

    def test_the_package_and_the_command_agree(self) -> None:
        home = Path(self.enterContext(tempfile.TemporaryDirectory()))
        venv.create(home)
        python, command = home / "bin/python", home / "bin/bmi"
        pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check", "--python", str(python)]
        subprocess.run([*pip, "install", "--no-compile", str(self.wheel)], check=True)
        (home / "m.bm").write_text("data y\nmu ~ normal(0, 1)\ny ~ normal(mu, 1)\n")
        (home / "d.csv").write_text("y\n1\n2\n3\n")

        result = json.loads(subprocess.check_output([python, "-I", "-c", SCRIPT], cwd=home))
        (mu,) = result["quantities"]
        self.assertAlmostEqual(mu["mean"], 1.5, delta=4 * mu["mcse"])
        printed = subprocess.check_output(
            [command, "run", "m.bm", "d.csv", "--method", "nuts", "--json"], cwd=home
        )
        self.assertEqual(json.loads(printed), result)
        self.assertEqual(command.read_bytes()[:4], b"\x7fELF")


if __name__ == "__main__":
    WheelTest.wheel = Path(sys.argv.pop()).resolve()
    unittest.main()
