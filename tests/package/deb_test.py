"""The Debian package, unpacked, has everything and runs."""

import json
import shutil
import unittest

from scratch import ROOT, ScratchTest


@unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "it takes Debian's tools")
class DebTest(ScratchTest):
    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.shell('cpack --config "$BUILD/CPackConfig.cmake" -D CPACK_DEBIAN_COMPRESSION_TYPE=none')
        cls.shell("dpkg-deb --extract bmi_*.deb root")

    def test_its_program_fits_a_model(self) -> None:
        self.write("coin.bm", "data heads\np ~ beta(1, 1)\nheads ~ binomial(10, p)\n")
        fit = json.loads(self.shell("root/usr/bin/bmi run coin.bm --set heads=8 --json"))
        self.assertAlmostEqual(fit["quantities"][0]["mean"], 9 / 12)
        self.assertEqual(self.shell("dpkg-deb --field bmi_*.deb Version").strip(), fit["version"])

    def test_it_depends_only_on_the_compilers_runtime(self) -> None:
        needs = {need.split()[0] for need in self.shell("dpkg-deb --field bmi_*.deb Depends").split(",")}
        self.assertEqual(needs - {"libgcc-s1"}, {"libc6", "libstdc++6"})

    def test_it_has_the_libraries_and_the_notices(self) -> None:
        names = {path.name for path in (self.directory / "root/usr").rglob("*")}
        wanted = {
            "libbmi.so.0",
            "libbmi++.a",
            "bmi.h",
            "bmi.hpp",
            "bmi.pc",
            "bmi-config.cmake",
            "tutorial.md",
        }
        self.assertEqual(wanted - names, set())
        notices = (ROOT / "THIRD_PARTY_NOTICES.md").read_text("utf-8")
        self.assertEqual(self.shell("cat root/usr/share/doc/bmi/copyright"), notices)


if __name__ == "__main__":
    unittest.main()
