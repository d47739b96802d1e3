"""The built-in policies among recorded people that they were not tuned on, and on the maps of real buildings.

python benchmarks/policies.py recordings DATA
python benchmarks/policies.py experience DATA
python benchmarks/policies.py maps MAP.yaml ...
"""

import sys
from pathlib import Path

import pandas as pd

from passerby.experiments.policies import evaluate_policies
from passerby.scenarios import scenario_from_map

SEED = 8  # no setting was chosen on it
HELD_OUT = ("eth", "thor/exp-3-run-2.csv", "edinburgh-days/0916.csv", "atc/atc-1024-15_train.csv")


def recordings(data):
    """The failures of each policy in 1,000 episodes of each recording."""
    policies = ["blind", "orca", "social-force", "dwa", "reactive"]
    found = {
        name: evaluate_policies("navigate", policies, scenario=Path(data, name), episodes=1000, seed=SEED).episodes
        for name in HELD_OUT
    }
    episodes = pd.concat(found, names=["recording"]).eval("failures = 1 - success").reset_index()
    return episodes.pivot_table("failures", "policy", "recording", "sum", margins=True, sort=False)


def experience(data):
    """`learned` in two later hours of ATC, after it has learned from the hour before each."""
    found = {}
    for hour in (14, 15):
        earlier, later = (Path(data, f"atc/atc-1024-{n}_train.csv") for n in (hour - 1, hour))
        options = {"scenario": later, "experience": earlier, "episodes": 200, "seed": SEED}
        results = evaluate_policies("navigate", ["reactive", "learned"], **options)
        found[hour] = pd.concat([results.summary, results.differences("reactive").assign(policy="difference")])
    return pd.concat(found).droplevel(1).query("metric in ['intrusions', 'time', 'success']")


def maps(*paths):
    """Every built-in policy, in 20 episodes of each task on each map, after two days of patrolling."""
    found = [
        evaluate_policies(task, scenario=scenario, episodes=20, days=2, seed=SEED).episodes
        for scenario in map(scenario_from_map, paths)
        for task in ("approach", "avoid")
    ]
    worst = {"seed": "size", "success": "sum", "collisions": "sum", "longest_wait": "max"}
    return pd.concat(found).groupby("policy", sort=False).agg(worst).rename(columns={"seed": "episodes"})


if __name__ == "__main__":
    print(
        {"recordings": recordings, "experience": experience, "maps": maps}[sys.argv[1]](*sys.argv[2:])
        .round(3)
        .to_string()
    )
