"""Each folder includes only the folders before it, and the program only the public API."""

import re
import unittest

from program import ROOT

LAYERS = re.findall(r"add_subdirectory\((\w+)\)", (ROOT / "src/CMakeLists.txt").read_text())
PROJECT_FOLDERS = {"..", "bmi", "grammar", "include", "src", "tests", *LAYERS}


def folders_included_by(folder: str) -> set[str]:
    text = "".join(path.read_text("utf-8") for path in (ROOT / folder).rglob("*.[ch]pp"))
    return set(re.findall(r'#\s*include\s*["<]([^/">]+)/', text)) & PROJECT_FOLDERS


class LayersTest(unittest.TestCase):
    def test_every_folder_is_a_layer(self) -> None:
        self.assertEqual({path.name for path in (ROOT / "src").iterdir() if path.is_dir()}, set(LAYERS))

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
