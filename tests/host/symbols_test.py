"""The library's archives call nothing that prints, exits, or reads files, the environment or the locale."""

import re
import subprocess
import sys
import unittest

FORBIDDEN = {
    "prints": r"(__)?(v?f?printf|f?puts|f?putc|putchar|fwrite|write|perror|assert_fail)(_chk)?|stdout|stderr"
    r"|std::w?(cout|cerr|clog)",
    "exits": r"_?exit|_Exit|quick_exit|raise|kill",
    "reads the environment": r"(secure_)?getenv|(__)?environ",
    "handles signals": r"signal|sigaction|(pthread_sigmask|sigprocmask)",
    "reaches files": r"(f?open(at)?|creat|f?stat|opendir)(64)?|system|popen|dlopen"
    r"|.*std::(filesystem::|basic_filebuf|basic_[io]?fstream).*",
    "follows the C locale": r"setlocale|localeconv|(__isoc\d+_)?(strto(d|f|ld)|atof|sscanf)|strcoll"
    r"|to(lower|upper)|is(alnum|alpha|lower|upper|print|punct|space)|__ctype_\w+",
}


class SymbolsTest(unittest.TestCase):
    def test_what_the_library_never_does(self) -> None:
        listing = subprocess.run(["nm", "-uCA", *ARCHIVES], capture_output=True, text=True, check=True).stdout
        uses = re.findall(r"^(.*?): +U (.*)$", listing, re.MULTILINE)
        self.assertIn("log", {symbol for _, symbol in uses})
        for deed, pattern in FORBIDDEN.items():
            with self.subTest(deed):
                self.assertEqual([use for use in uses if re.fullmatch(pattern, use[1])], [])


if __name__ == "__main__":
    ARCHIVES = sys.argv[1:]
    unittest.main(argv=sys.argv[:1])
