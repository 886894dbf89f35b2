"""Effective draws per second on each model, beside the peers."""

import math
import statistics
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ..case import Case
from ..scoring import check_draws, least_ess
from ..settings import CHAINS, DRAWS, Settings
from ..tables import Row, Table, format_cell, progress
from ..timing import Cost, RunFailed
from ..tools import PEERS
from ..tools.bmi import Bmi
from ..tools.tool import Tool


@dataclass
class Result:
    """One tool's good runs on one model, and what was wrong with the others."""

    runs: list[tuple[Cost, float]] = field(default_factory=list)  # each with its ESS
    faults: list[str] = field(default_factory=list)

    @property
    def score(self) -> float:
        return statistics.median(ess / cost.seconds for cost, ess in self.runs)

    def medians(self) -> Row:
        if not self.runs:
            return {}
        return {
            "Seconds": statistics.median(cost.seconds for cost, _ in self.runs),
            "CPU seconds": statistics.median(cost.cpu_seconds for cost, _ in self.runs),
            "ESS": statistics.median(ess for _, ess in self.runs),
            "ESS a second": self.score,
            "ESS a CPU second": statistics.median(ess / cost.cpu_seconds for cost, ess in self.runs),
        }


Results = dict[str, Result]  # of one model, by tool


def measure(tool: Tool, case: Case, settings: Settings) -> Result:
    result = Result()
    with tempfile.TemporaryDirectory() as work:
        try:
            sample = tool.prepare(case, Path(work))
            for seed in range(1, settings.seeds + 1):
                cost, draws = sample(seed)
                try:
                    check_draws(draws, case)
                    result.runs.append((cost, least_ess(draws)))
                except RunFailed as fault:
                    result.faults.append(f"with seed {seed}, {fault}")
                if cost.seconds > settings.repeat_under and not isinstance(tool, Bmi):
                    break
        except Exception as fault:  # A peer may raise anything, and that must not lose the other results.
            result.faults.append(str(fault).partition("\n")[0])
    figures = [f"{heading} {format_cell(value)}" for heading, value in result.medians().items()]
    progress(f"{case.name}, {tool.name}: {'; '.join(figures + result.faults)}")
    return result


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
