"""Runs one tool on one model for each seed, and scores the runs."""

import statistics
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from .case import Case
from .scoring import check_draws, least_ess
from .settings import Settings
from .tables import Row, format_cell, progress
from .timing import Cost, RunFailed
from .tools.bmi import Bmi
from .tools.tool import Tool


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
