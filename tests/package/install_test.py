"""The manual's programs build and run against a copy that was installed and then moved."""

import re
import unittest
from pathlib import Path

from scratch import BUILD, ROOT, ScratchTest, blocks

# The mean of mu, from a normal(1, 3) prior and three values that sum to 14.7, each with an sd of 2.
MEAN = (1 / 9 + 14.7 / 4) / (1 / 9 + 3 / 4)


class InstallTest(ScratchTest):
    prefix: Path
    libraries: Path

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.shell('cmake --install "$BUILD" --prefix "$PWD/first"; mv first moved')
        cls.prefix = cls.directory / "moved"
        cls.libraries = next(cls.prefix.rglob("libbmi.so")).parent

    def with_pkg_config(self, script: str) -> str:
        """Shows pkg-config no package but bmi."""
        return self.shell(script, PKG_CONFIG_LIBDIR=self.libraries / "pkgconfig")

    def test_the_program_runs_an_installed_example(self) -> None:
        table = self.shell("cd moved/share/doc/bmi/models; ../../../../bin/bmi run eight_schools.{bm,csv}")
        self.assertIn("theta[H]", table)

    def test_a_cmake_project_finds_both_libraries(self) -> None:
        self.write("main.cpp", blocks("install.md", "cpp")[0])
        self.write("main.c", blocks("c.md", "c")[0])
        in_c = "enable_language(C)\nadd_executable(in_c main.c)\ntarget_link_libraries(in_c PRIVATE bmi::c)\n"
        self.write("CMakeLists.txt", blocks("install.md", "cmake")[0] + in_c)
        # The package is found through a link, as /lib is a link to /usr/lib.
        self.shell("mkdir root; ln -s $PWD/moved/lib* root")
        self.shell('cmake -B build -G Ninja -DCMAKE_PREFIX_PATH="$PWD/root"; cmake --build build')
        self.assertAlmostEqual(float(self.shell("build/app")), MEAN, places=4)
        self.assertIn(f"{MEAN:.3f}", self.shell("build/in_c"))

        relink = '"${CXX:-c++}" build/CMakeFiles/app.dir/main.cpp.o $(pkg-config --libs bmi++) -o app; ./app'
        self.assertAlmostEqual(float(self.with_pkg_config(relink)), MEAN, places=4)

    def test_the_c_examples_print_what_the_manual_shows(self) -> None:
        [build] = blocks("c.md", "sh")
        strict = build.replace("cc ", "cc -std=c99 -Wall -Wextra -Wpedantic -Werror ", 1)
        for program, shown in zip(blocks("c.md", "c"), blocks("c.md", "text"), strict=True):
            with self.subTest(shown):
                self.write("main.c", program)
                self.assertEqual(self.with_pkg_config(strict), shown)

    def test_the_shared_library_exports_the_api_alone(self) -> None:
        declared = re.findall(r"\b(bmi_\w+)\(", (self.prefix / "include/bmi/bmi.h").read_text("utf-8"))
        library = self.libraries / "libbmi.so"
        exported = self.shell('nm -D --defined-only --format=just-symbols "$LIBRARY"', LIBRARY=library)
        self.assertCountEqual(exported.split(), declared)
        self.assertIn("[libbmi.so.0]", self.shell('readelf -d "$LIBRARY"', LIBRARY=library))

    def test_a_host_needs_only_the_standard_library(self) -> None:
        for header in (self.prefix / "include/bmi").glob("*.hpp"):
            for included in re.findall(r'#include [<"](.*)[>"]', header.read_text("utf-8")):
                self.assertRegex(included, r"^(\w+|bmi/\w+\.hpp)$", header)
        for path in (*self.libraries.glob("cmake/bmi/*"), *self.libraries.glob("pkgconfig/*")):
            for place in (ROOT, BUILD, self.directory):
                self.assertNotIn(f"{place}/", path.read_text("utf-8"), path)


if __name__ == "__main__":
    unittest.main()
