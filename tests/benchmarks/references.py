"""Rewrites the reference posteriors of the benchmark's own models, from long runs of CmdStan.

Run it from tests/ as: python3 -m benchmarks.references [MODEL...]
"""

import json
import re
import sys
import tempfile
from pathlib import Path

from arviz_stats.base import array_stats

from .case import OWN_CORPUS, Case, model_folders
from .scoring import least_ess
from .settings import CHAINS
from .tools.cmdstan import CmdStan, read_columns

LONG_DRAWS = 2500
TARGET_ACCEPTS = (0.9, 0.995)  # the second if the first diverges
SEED = 1000  # apart from the seeds that are timed


def rewrite_reference(case: Case, work: Path) -> None:
    for target_accept in TARGET_ACCEPTS:
        cmdstan = CmdStan(f"num_samples={LONG_DRAWS}", "adapt", f"delta={target_accept}")
        _, draws = cmdstan.prepare(case, work)(SEED)
        divergences = int(read_columns(work, ["divergent__"])[0].sum())
        if divergences == 0:
            break
    rhat = max(float(array_stats.rhat(x)) for x in draws.values())
    source = (
        f"CmdStan {cmdstan.version()} on model.stan: {CHAINS} chains of {LONG_DRAWS:,} draws, "
        f"adapt delta {target_accept}; least ESS {least_ess(draws):,.0f}, largest R-hat {rhat:.3f}, "
        f"{divergences} divergences."
    )
    reference = {
        name: {"mean": float(f"{x.mean():.5g}"), "sd": float(f"{x.std(ddof=1):.4g}")}
        for name, x in draws.items()
    }
    text = json.dumps(case.description | {"source": source, "reference": reference}, indent=2)
    one_line_each = re.sub(r'\{\s+("mean": \S+)\s+("sd": \S+)\s+\}', r"{\1 \2}", text)
    (case.folder / "case.json").write_text(one_line_each + "\n")
    print(f"{case.name}: {source}", flush=True)


if __name__ == "__main__":
    for folder in [OWN_CORPUS / name for name in sys.argv[1:]] or model_folders(OWN_CORPUS):
        with tempfile.TemporaryDirectory() as scratch:
            rewrite_reference(Case(folder), Path(scratch))
