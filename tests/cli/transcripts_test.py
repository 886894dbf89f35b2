"""The `console` blocks of the README and the manual show what the program prints.

To write today's output into them: python3 tests/cli/transcripts_test.py --update
"""

import re
import sys
import tempfile
import unittest
from pathlib import Path

from program import ROOT, shell

PAGES = [
    page
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
    if "```console" in page.read_text("utf-8")
]
BLOCK = re.compile(r"(?<=^```console\n).*?(?=^```$)", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ (.*)\n", re.MULTILINE)
CHANCE_REMARKS = re.compile(r", \d+ divergences?|^(Warning:|Note:|  -) .*\n( +.*\n)*", re.MULTILINE)


def replayed(page: Path) -> str:
    """The page with each command's output made anew. Its commands share one directory."""
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "models").symlink_to(ROOT / "models")

        def transcript(command: str) -> str:
            # The program is built already, and that is all that ./dev adds.
            return (
                f"$ {command}\n"
                + shell("exec 2>&1; " + command.replace("./dev", "bmi"), Path(scratch)).stdout
            )

        return BLOCK.sub(
            lambda block: "".join(map(transcript, COMMAND.findall(block[0]))), page.read_text("utf-8")
        )


def stable_part(block: str) -> str:
    """What is the same on every processor: ten digits of a closed form, and the words of a sampled table."""
    if "r-hat" not in block:
        return re.sub(r"\d\.\d{11,}", lambda number: f"{float(number[0]):.10g}", block)
    return " ".join(re.findall(r"[A-Za-z_]{2,}", CHANCE_REMARKS.sub("", block)))


class TranscriptsTest(unittest.TestCase):
    maxDiff = None

    def test_pages_show_real_output(self) -> None:
        for page in PAGES:
            shown = BLOCK.findall(page.read_text("utf-8"))
            self.assertTrue(shown, page)
            for old, new in zip(shown, BLOCK.findall(replayed(page)), strict=True):
                with self.subTest(page.name, command=old.splitlines()[0]):
                    self.assertEqual(stable_part(old), stable_part(new), __doc__)


if __name__ == "__main__":
    if sys.argv[1:] == ["--update"]:
        for path in PAGES:
            path.write_text(replayed(path), "utf-8")
    else:
        unittest.main()
