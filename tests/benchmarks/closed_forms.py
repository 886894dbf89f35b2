"""CPU time and peak memory of closed forms as the data grow: python3 tests/benchmarks/closed_forms.py

Both should grow in proportion to the rows. The first line of each size only reads the file, for comparison.
"""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path
from random import Random

ROWS_PER_LEVEL = 10

BY_ROWS = {
    "reading one column": "data y\nreport total = sum(y)",
    "beta-Bernoulli": "data won\np ~ beta(1, 1)\nwon ~ bernoulli(p)",
    "gamma-Poisson": "data count, time\nrate ~ gamma(2, 1)\ncount ~ poisson(rate * time)",
    "normal mean": "data y\nmu ~ normal(0, 10)\ny ~ normal(mu, 1)",
    "normal variance": "data y\nv ~ inv_gamma(2, 1)\ny ~ normal(0, var = v)",
    "Pareto-uniform": "data time\nend ~ pareto(0.1, 1)\ntime ~ uniform(0, end)",
    "Dirichlet": "data count\np ~ dirichlet(ones(10))\ncount + 1 ~ categorical(p)",
    "regression": "data x, y\na ~ flat()\nb ~ flat()\ns ~ log_flat()\ny ~ normal(a + b * x, s)",
    "inverse Wishart": 'data Y = columns("x", "y")\nS ~ inv_wishart(4, identity(2))\n'
    "Y ~ mv_normal(zeros(2), S)",
}

BY_LEVELS = {
    "beta": "data level, won\np[level] ~ beta(1, 1)\nwon ~ bernoulli(p[level])",
    "gamma": "data level, count, time\nr[level] ~ gamma(2, 1)\ncount ~ poisson(r[level] * time)",
    "truncated sd": "data level, y\ns[level] ~ uniform(0, 10)\ny ~ normal(0, s[level])",
    "normal hierarchy": "data level, y\nmu ~ flat()\nm[level] ~ normal(mu, 1)\ny ~ normal(m[level], 1)",
}


def write_table(path: Path, rows: int) -> None:
    rng = Random(1)
    with path.open("w") as file:
        file.write("level,won,count,time,x,y\n")
        for row in range(rows):
            x = rng.gauss(0, 1)
            counts = f"{row // ROWS_PER_LEVEL},{rng.getrandbits(1)},{rng.randrange(10)}"
            file.write(f"{counts},{0.5 + rng.random():.3f},{x:.3f},{rng.gauss(x, 1):.3f}\n")


def measure(label: str, bmi: Path, model: str, table: Path, *options: str) -> None:
    source = table.with_suffix(".bm")
    source.write_text(model)
    command = [str(bmi), "run", str(source), str(table), "--method", "exact", *options]
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode != 0:
        raise SystemExit(f"{label} failed with status {child.returncode}")
    print(f"  {label:24}{usage.ru_utime + usage.ru_stime:8.3f} s{usage.ru_maxrss / 1024:8.0f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bmi", type=Path, default=Path(__file__).parents[2] / "build/bmi")
    parser.add_argument("--rows", type=int, nargs="*", default=[10**5, 10**6, 10**7])
    parser.add_argument("--levels", type=int, nargs="*", default=[10**4, 10**5])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        table = Path(scratch) / "table.csv"
        for rows in arguments.rows:
            print(f"{rows:,} rows")
            write_table(table, rows)
            for label, model in BY_ROWS.items():
                measure(label, arguments.bmi, model, table)
        for levels in arguments.levels:
            print(f"{levels:,} levels")
            write_table(table, levels * ROWS_PER_LEVEL)
            for label, model in BY_LEVELS.items():
                measure(label, arguments.bmi, model, table)
            measure("gamma, --hdi", arguments.bmi, BY_LEVELS["gamma"], table, "--hdi")


if __name__ == "__main__":
    main()
