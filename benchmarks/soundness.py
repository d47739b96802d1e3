"""Audit long runs with shapely: the office, generated floor plans, real maps and the dense benchmark.

python benchmarks/soundness.py [MAP.yaml ...]
"""

import sys
from dataclasses import asdict

import pandas as pd

from passerby.experiments.audit import audit
from passerby.scenarios import generate_office, scenario_from_map
from passerby.sim import simulate


def runs(maps):
    yield "office, 30 days", simulate("office", days=30)
    for seed in range(100, 150):
        yield "50 floor plans, 2 days each", simulate(generate_office(seed), days=2, seed=seed)
    for path in maps:
        yield f"{path.rpartition('/')[2]}, 30 days", simulate(scenario_from_map(path), days=30)
    for seed in range(100, 110):
        yield "benchmark-100, 10 runs of 10 minutes", simulate("benchmark-100", seed=seed)


if __name__ == "__main__":
    rows = []
    for name, dataset in runs(sys.argv[1:]):
        found = audit(dataset)
        rows.append({"run": name, "walks": dataset.rows("walks"), **asdict(found), "failed": not found.passed})
        if not found.passed:
            print(name, "seed", dataset.manifest["seed"], found, flush=True)
    worst = dict.fromkeys(rows[0].keys() - {"run"}, "max") | {"walks": "sum", "least_gap": "min", "failed": "sum"}
    print(pd.DataFrame(rows).groupby("run", sort=False).agg(worst)[list(rows[0])[1:]].round(3).to_string())
    sys.exit(any(row["failed"] for row in rows))
