"""Uses the build, which is $BMI_BUILD or else build/, from a directory outside the checkout."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BMI_BUILD", ROOT / "build")).resolve()


def blocks(page: str, language: str) -> list[str]:
    """The code in one language on a page of the manual."""
    text = (ROOT / "docs" / page).read_text("utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)


class ScratchTest(unittest.TestCase):
    """The tests of a class share one directory."""

    directory: Path
    maxDiff = None

    @classmethod
    def setUpClass(cls) -> None:
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.directory = Path(scratch.name)

    @classmethod
    def shell(cls, script: str, **environment: str | Path) -> str:
        """The output of some lines of bash, in which $BUILD is the build. Each must succeed."""
        done = subprocess.run(
            ["bash", "-e", "-o", "pipefail", "-c", script],
            cwd=cls.directory,
            env={**os.environ, "BUILD": BUILD, **environment},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=300,
        )
        if done.returncode != 0:
            raise AssertionError(f"{script}\n{done.stdout}{done.stderr}")
        return done.stdout

    @classmethod
    def write(cls, name: str, text: str) -> None:
        (cls.directory / name).write_text(text, "utf-8")
