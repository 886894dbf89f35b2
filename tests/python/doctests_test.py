"""The manual's Python examples run, and print what it says."""

import contextlib
import doctest
import re
import tempfile
import unittest
from pathlib import Path

from program import ROOT


class ManualTest(unittest.TestCase):
    def test_examples(self) -> None:
        for page in ("README.md", "docs/python.md", "docs/many.md"):
            blocks = re.findall(r"^```pycon\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.S | re.M)
            examples = doctest.DocTestParser().get_doctest("\n".join(blocks), {}, page, page, 0)
            with self.subTest(page), tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
                Path("models").symlink_to(ROOT / "models")
                failed, attempted = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(
                    examples
                )
                self.assertEqual(failed, 0)
                self.assertGreater(attempted, 0)

    def test_pip_users_are_told_the_packages_that_the_build_needs(self) -> None:
        (needed,) = re.findall(r"^build_packages=\((.*?)\)", (ROOT / "dev").read_text(), re.S | re.M)
        for page in ("docs/python.md", "pyproject.toml"):
            (told,) = re.findall(r"apt-get install (.*\n.*)", (ROOT / page).read_text("utf-8"))
            packages = set(told.replace("\\", "").split())
            self.assertEqual(packages ^ set(needed.split()), {"cmake", "ninja-build", "python3-dev"}, page)


if __name__ == "__main__":
    unittest.main()
