"""Joins the C++ examples of some pages into one program: manual.py OUT.cpp PAGE.md..."""

import re
import sys
from pathlib import Path

BLOCK = re.compile(r"(?<=^```cpp\n).*?(?=^```$)", re.MULTILINE | re.DOTALL)
INCLUDE = re.compile(r"^#include .*$", re.MULTILINE)


def program(pages: list[Path]) -> str:
    """Each page is one scope, so that an example may use what an earlier one made."""
    includes, body = ["#undef NDEBUG"], []
    for page in pages:
        text = page.read_text("utf-8")
        body.append("{")
        for block in BLOCK.finditer(text):
            line = text.count("\n", 0, block.start()) + 1
            includes += INCLUDE.findall(block[0])
            body += [f'#line {line} "{page}"', INCLUDE.sub("", block[0])]
        body.append("}")
    return "\n".join([*includes, "int main() {", *body, "}", ""])


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(program([Path(page) for page in sys.argv[2:]]), "utf-8")
