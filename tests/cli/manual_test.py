"""The manual's links lead somewhere, and it leaves out no page, distribution, function or option."""

import re
import unittest
from pathlib import Path

from program import ROOT, ProgramTest

DOCS = sorted(ROOT.glob("docs/*.md"))
PAGES = [*ROOT.glob("*.md"), *DOCS, ROOT / "models/README.md", ROOT / "tests/benchmarks/README.md"]


def read(path: Path) -> str:
    return path.read_text("utf-8")


def prose_of(page: Path) -> str:
    return re.sub(r"^```.*?^```", "", read(page), flags=re.MULTILINE | re.DOTALL)


def anchors_of(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page: Path) -> list[tuple[str, str]]:
    """The file and the anchor of each link within the project. Either may be empty."""
    return re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", re.sub(r"`[^`\n]*`", "", prose_of(page)))


class ManualTest(ProgramTest):
    def test_links_lead_somewhere(self) -> None:
        for page in PAGES:
            for file, anchor in links_of(page):
                with self.subTest(page.name, file=file, anchor=anchor):
                    target = page.parent / file if file else page
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors_of(target))

    def test_the_readme_leads_to_every_page(self) -> None:
        linked = {ROOT / file for file, _ in links_of(ROOT / "README.md")}
        self.assertEqual(set(DOCS) - linked, set())

    def test_every_distribution_has_a_row(self) -> None:
        names = re.findall(r"^BMI_DISTRIBUTION\((\w+)\)", read(ROOT / "src/dist/families.def"), re.MULTILINE)
        rows = re.findall(r"^\| `(\w+)\(", read(ROOT / "docs/distributions.md"), re.MULTILINE)
        self.assertEqual(set(names), set(rows))

    def test_every_function_is_described(self) -> None:
        tables = "".join(map(read, ROOT.glob("src/model/lowering/functions/*.cpp")))
        names = set(re.findall(r'\{"(\w+)", \d', tables))
        self.assertIn("softmax", names)
        code = " ".join(re.findall(r"`([^`\n]+)`", prose_of(ROOT / "docs/language.md")))
        self.assertEqual(names - set(re.findall(r"\w+", code)), set())

    def test_every_option_is_described(self) -> None:
        commands = re.findall(r"^\| `bmi (\w+) ", read(ROOT / "docs/commands.md"), re.MULTILINE)
        self.assertIn("run", commands)
        described = set(re.findall(r"--[a-z-]+", "".join(map(read, DOCS))))
        for command in commands:
            with self.subTest(command):
                options = set(re.findall(r"--[a-z-]+", self.output(f"bmi {command} --help")))
                self.assertEqual(options - described, set())


if __name__ == "__main__":
    unittest.main()
