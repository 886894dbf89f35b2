"""Times bmi beside whichever peers are installed, and prints Markdown tables."""

import argparse
import json
import sys
from dataclasses import asdict
from pathlib import Path

from .case import OWN_CORPUS, model_folders
from .machine import describe_machine
from .sections import SECTIONS, Section
from .settings import FULL_ROWS, ROOT, Settings
from .tables import Table, progress
from .timing import RunFailed, stopwatch
from .tools import PEERS
from .wide.races import worst_gaps


def names(text: str) -> list[str]:
    return [name for name in text.lower().split(",") if name]


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)

    def add_list(option: str, description: str) -> None:
        parser.add_argument(option, type=names, metavar="A,B", help=description)

    add = parser.add_argument
    add_list("--sections", f"of {', '.join(SECTIONS)} (default: all)")
    add_list("--peers", f"of {', '.join(PEERS)}; '' for none (default: all that are installed)")
    add_list("--models", "by their folders' names (default: all)")
    add_list("--tasks", "the wide sections' rows, by parts of their names (default: all)")
    add_list("--skip", "runs to leave out, each as PEER:MODEL")
    add("--corpus", type=Path, action="append", metavar="DIR", help="a folder of models; may be repeated")
    add("--seeds", type=int, default=3, metavar="N", help="take the median of seeds 1 to N (default: 3)")
    add("--repeat-under", type=float, default=2, metavar="S", help="a longer run gets one seed (default: 2)")
    add("--rows", type=int, default=FULL_ROWS, metavar="N", help="scales every size (default: 1000000)")
    add("--timeout", type=float, default=30, metavar="S", help="for a run in a wide section (default: 30)")
    add("--bmi", type=Path, default=ROOT / "build/bmi", metavar="FILE", help="the program to time")
    add("--json", type=Path, metavar="FILE", help="also write the tables here, unrounded")
    return parser


def read_settings(parser: argparse.ArgumentParser, arguments: argparse.Namespace) -> Settings:
    def choose(kind: str, wanted: list[str] | None, known: list[str]) -> list[str]:
        if unknown := [name for name in wanted or [] if name not in known]:
            parser.error(f"there is no {kind} '{unknown[0]}'; choose from {', '.join(known)}")
        return known if wanted is None else wanted

    folders: list[Path] = []
    for corpus in arguments.corpus or [OWN_CORPUS]:
        folders += model_folders(corpus) or parser.error(f"no folder in {corpus} holds a case.json")
    if not arguments.bmi.is_file():
        parser.error(f"there is no program at {arguments.bmi}")
    if arguments.seeds < 1 or arguments.rows < 10_000:
        parser.error("--seeds must be at least 1, and --rows at least 10000")

    known_models = [folder.name.lower() for folder in folders]
    skip = [(peer, model) for peer, _, model in (pair.partition(":") for pair in arguments.skip or [])]
    choose("peer", [peer for peer, _ in skip], list(PEERS))
    choose("model", [model for _, model in skip], known_models)
    models = choose("model", arguments.models, known_models)
    peers = choose("peer", arguments.peers, list(PEERS))
    if missing := [name for name in peers if not PEERS[name].version()]:
        progress(f"Not installed, so left out: {', '.join(missing)}")
    return Settings(
        sections=choose("section", arguments.sections, list(SECTIONS)),
        bmi=arguments.bmi.resolve(),
        models=[folder for folder in folders if folder.name.lower() in models],
        peers=[name for name in peers if name not in missing],
        skip=skip,
        seeds=arguments.seeds,
        repeat_under=arguments.repeat_under,
        rows=arguments.rows,
        tasks=arguments.tasks or [],
        timeout=arguments.timeout,
    )


def main() -> int:
    parser = make_parser()
    arguments = parser.parse_args()
    settings = read_settings(parser, arguments)
    tables: list[tuple[str, Table]] = []  # each with its section
    sections: dict[str, Section] = {
        "machine": describe_machine,
        **{name: SECTIONS[name] for name in settings.sections},
        "gaps": lambda _: worst_gaps([table for _, table in tables]),
    }
    failed = False
    for name, section in sections.items():
        try:
            with stopwatch() as cost:
                for table in section(settings):
                    print(table.markdown(), flush=True)
                    tables.append((name, table))
            progress(f"The section '{name}' took {cost.seconds:.0f} s")
        except RunFailed as fault:
            progress(f"The section '{name}' failed: {fault}")
            failed = True
        if arguments.json:
            record = [{"section": source, **asdict(table)} for source, table in tables]
            arguments.json.write_text(json.dumps({"arguments": sys.argv[1:], "tables": record}, indent=1))
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
