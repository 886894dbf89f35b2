"""Each folder includes only the folders before it, and the program only the public API."""

import re
import unittest

from program import ROOT

LAYERS = re.findall(r"add_subdirectory\((\w+)\)", (ROOT / "src/CMakeLists.txt").read_text())
PROJECT_FOLDERS = {"..", "bmi", "grammar", "include", "src", "tests", *LAYERS}
SOURCES = {".cpp", ".hpp", ".h", ".inc"}


def folders_included_by(folder: str) -> set[str]:
    text = "".join(path.read_text("utf-8") for path in (ROOT / folder).rglob("*") if path.suffix in SOURCES)
    return set(re.findall(r'#\s*include\s*["<]([^/">]+)/', text)) & PROJECT_FOLDERS


class LayersTest(unittest.TestCase):
    def test_every_folder_is_a_layer(self) -> None:
        self.assertEqual({path.name for path in (ROOT / "src").iterdir() if path.is_dir()}, set(LAYERS))

    def test_the_architecture_lists_the_layers_in_order_and_names_their_folders(self) -> None:
        page = (ROOT / "docs/architecture.md").read_text("utf-8")
        self.assertEqual(re.findall(r"^\| `src/(\w+)/`", page, re.MULTILINE), LAYERS)
        # Distributions are in a folder for each kind of support, and Python's folders follow its own rules.
        layers = [layer for layer in LAYERS if layer not in ("dist", "python")]
        folders = {
            path.name for layer in layers for path in (ROOT / "src" / layer).iterdir() if path.is_dir()
        }
        self.assertEqual(folders - set(re.findall(r"`(\w+)/`", page)), set())

    def test_layers_include_only_those_before_them(self) -> None:
        for position, layer in enumerate(LAYERS):
            with self.subTest(layer):
                allowed = {"bmi", "grammar", *LAYERS[: position + 1]}
                self.assertEqual(folders_included_by(f"src/{layer}") - allowed, set())

    def test_the_grammar_and_the_public_headers_stand_alone(self) -> None:
        self.assertEqual(folders_included_by("grammar") - {"grammar"}, set())
        self.assertEqual(folders_included_by("include"), {"bmi"})

    def test_the_program_uses_only_the_public_api(self) -> None:
        self.assertEqual(folders_included_by("src/cli"), {"bmi", "cli"})

    def test_the_c_api_uses_only_the_public_api(self) -> None:
        self.assertEqual(folders_included_by("src/capi"), {"bmi", "capi"})

    def test_the_python_extension_uses_only_the_public_api(self) -> None:
        self.assertEqual(folders_included_by("src/python"), {"bmi", "python"})


if __name__ == "__main__":
    unittest.main()
