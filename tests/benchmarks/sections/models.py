"""Effective draws per second on each model, beside the peers."""

import math
import statistics
from collections.abc import Iterator
from pathlib import Path

from ..case import Case
from ..runs import Result, measure
from ..settings import CHAINS, DRAWS, Settings
from ..tables import Row, Table, format_cell
from ..timing import RunFailed
from ..tools import PEERS
from ..tools.bmi import Bmi
from ..tools.tool import Tool

Results = dict[str, Result]  # of one model, by tool


def leads(results: Results) -> dict[str, float]:
    """bmi's score over that of each peer that gave a right answer."""
    scores = {name: result.score for name, result in results.items() if result.runs}
    ours = scores.pop(Bmi.name, None)
    return {name: ours / theirs for name, theirs in scores.items()} if ours else {}


def least_lead(results: Results) -> float:
    return min(leads(results).values(), default=math.inf)


def comparison(title: str, models: dict[str, Results], peers: list[Tool]) -> Table:
    ran = [peer.name for peer in peers if any(peer.name in results for results in models.values())]
    rows: list[Row] = []
    for name, results in sorted(models.items(), key=lambda item: least_lead(item[1])):
        ours, lead = results[Bmi.name].medians(), leads(results)
        row: Row = {"Model": name, "bmi, seconds": ours.get("Seconds", "failed")}
        row["bmi, ESS a second"] = ours.get("ESS a second")
        if ran:
            row["× the best"] = min(lead.values(), default=None)
        for peer in ran:
            row[f"× {peer}"] = "failed" if peer in results and not results[peer].runs else lead.get(peer)
        rows.append(row)

    means = []
    for heading in ["the best", *ran]:
        if ratios := [ratio for row in rows if isinstance(ratio := row.get(f"× {heading}"), float)]:
            means.append(f"{format_cell(statistics.geometric_mean(ratios))} × {heading} ({len(ratios)})")
    notes = [f"Geometric means, with the number of models: {', '.join(means)}."] if means else []
    for name, results in models.items():
        notes += [f"{tool} failed on {name}: {fault}." for tool in results for fault in results[tool].faults]
    return Table(title, rows, notes)


def run(settings: Settings) -> Iterator[Table]:
    peers = [PEERS[name] for name in settings.peers]
    corpora: dict[Path, dict[str, Results]] = {}
    for case in map(Case, settings.models):
        rivals = [
            peer
            for peer in peers
            if (case.folder / peer.source).exists()
            and (peer.name.lower(), case.name.lower()) not in settings.skip
        ]
        results = {tool.name: measure(tool, case, settings) for tool in [Bmi(settings.bmi), *rivals]}
        corpora.setdefault(case.folder.parent, {})[case.name] = results

    for corpus, models in corpora.items():
        yield comparison(f"Effective draws a second: {corpus.parent.name}/{corpus.name}", models, peers)
    every_model = [item for models in corpora.values() for item in models.items()]
    yield Table(
        "Each tool on each model",
        [
            {"Model": name, "Tool": tool, "Good runs": len(result.runs), **result.medians()}
            for name, results in every_model
            for tool, result in results.items()
        ],
        [f"Medians over the runs that passed the checks. A run is {CHAINS} chains of {DRAWS} draws."],
    )
    if wrong := [name for name, results in every_model if results[Bmi.name].faults]:
        raise RunFailed(f"bmi failed on {', '.join(wrong)}")
