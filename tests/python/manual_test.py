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


if __name__ == "__main__":
    unittest.main()
