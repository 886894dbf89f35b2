"""Runs the fuzzers side by side, each from a fresh corpus made of the project's own models and files.

Usage: run.py FOLDER MINUTES, where FOLDER holds the fuzzers. Their logs and findings are left there.
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

FILES = [
    'name,"height, cm",y\r\n"Ann ""A""",1.5e2,NA\r\n\r\nBo,-.5,TRUE\r\n',
    "\ufeffA title\n\nx;y\n1,5;2\n3,25;\n",
    "sep=;\nx;y\n1;2\n",
    '# note\nx\ty\n1\t"a\nb"\n2\t−3\n',
    "x y\n1 2\n3  4\n",
    ",x|y\n0,1 000|5%\n",
    '{"n": 2, "y": [1, null], "X": [[1, 2], [3, "NaN"]], "g": ["a", "b"]}',
    '[{"x": 1, "g": "a"}, {"x": true}]',
]


def texts(folder: str, pattern: str) -> list[str]:
    return [path.read_text("utf-8") for path in sorted((ROOT / folder).rglob(pattern))]


def models() -> list[str]:
    """The examples with a few rows of their data, the bad models, and snippets of the tests and manual."""
    found = []
    for path in sorted((ROOT / "models").glob("*.bm")):
        data = path.with_suffix(".csv")
        rows = data.read_text("utf-8").splitlines()[:8] if data.exists() else []
        found.append("\n".join([path.read_text("utf-8"), *(["--- data", *rows] if rows else [])]))
    for text in texts("tests", "*.txt"):
        found += re.findall(r"^=== .*?\n(.*?)^--- says", text, re.DOTALL | re.MULTILINE)
    for text in texts("tests", "*.cpp"):
        found += re.findall(r'R"\((.*?)\)"', text, re.DOTALL)
        found += [line.replace("\\n", "\n") for line in re.findall(r'"([^"\n]*(?:~|report )[^"\n]*)"', text)]
    for text in texts("docs", "*.md"):
        found += re.findall(r"^```\w*\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    return found


def words() -> set[str]:
    """Every name that the manual shows as a call, so that the fuzzer need not guess them."""
    return {word for text in texts("docs", "*.md") for word in re.findall(r"`(\w+\()", text, re.ASCII)}


def start(
    folder: Path, name: str, seeds: list[str], tokens: set[str], seconds: int
) -> subprocess.Popen[bytes]:
    corpus = folder / f"{name}-corpus"
    shutil.rmtree(corpus, ignore_errors=True)
    corpus.mkdir()
    for number, seed in enumerate(seeds):
        (corpus / str(number)).write_text(seed, "utf-8", newline="")
    (folder / f"{name}.dict").write_text("".join(f'"{token}"\n' for token in sorted(tokens)))
    options = [f"-max_total_time={seconds}", "-max_len=2000", "-timeout=25", f"-dict={name}.dict"]
    with (folder / f"{name}.log").open("w") as log:
        return subprocess.Popen(
            [f"./fuzz_{name}", *options, f"-artifact_prefix={name}-", corpus.name], cwd=folder, stderr=log
        )


def main() -> int:
    folder, seconds = Path(sys.argv[1]), round(60 * float(sys.argv[2]))
    tables = ["\n".join(text.splitlines()[:8]) for text in texts("models", "*.csv")]
    fuzzers = {
        "model": start(folder, "model", models(), words(), seconds),
        "data": start(folder, "data", FILES + tables, {"NA", "inf", "null", "e308", "sep="}, seconds),
    }
    for name, fuzzer in fuzzers.items():
        failed = fuzzer.wait() != 0
        lines = (folder / f"{name}.log").read_text("utf-8", "replace").splitlines()
        print(f"{name}:", "a finding" if failed else "no finding")
        print(*lines[-60 if failed else -1 :], sep="\n")
    return int(any(fuzzer.returncode for fuzzer in fuzzers.values()))


if __name__ == "__main__":
    sys.exit(main())
