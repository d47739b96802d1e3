"""The built-in policies among recorded people and in buildings that they were not tuned on.

python benchmarks/policies.py recordings DATA
python benchmarks/policies.py experience DATA
python benchmarks/policies.py buildings
python benchmarks/policies.py maps MAP.yaml ...
"""

import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from passerby.experiments.policies import POLICIES, evaluate_policies
from passerby.scenarios import generate_department, scenario_from_map
from passerby.sim import observe
from passerby.tracks import load

SEED = 21  # no setting was chosen on it, for the parts that use it
EXPERIENCE_SEED, MAPS_SEED = 22, 24  # for these parts, earlier seeds showed faults that were then mended
HELD_OUT = (
    "thor/exp-3-run-2.csv",
    "edinburgh-days/0916.csv",
    "edinburgh-days/0918.csv",
    "atc/atc-1024-14_train.csv",
    "atc/atc-1024-15_train.csv",
)
BUILDINGS = range(SEED, SEED + 12)


class Shuffled(POLICIES["learned"]):
    """The control: the places and times of its traffic model are mixed up."""

    mixed = None, None

    def __init__(self, briefing):
        if Shuffled.mixed[0] is not briefing:
            memory = replace(briefing.memory, traffic=briefing.memory.traffic.shuffled(SEED))
            Shuffled.mixed = briefing, replace(briefing, recall=lambda: memory)
        super().__init__(Shuffled.mixed[1])


def recordings(data):
    """The failures of each policy in 1,000 episodes of each recording."""
    policies = ["blind", "orca", "social-force", "dwa", "reactive"]
    found = {
        name: evaluate_policies("navigate", policies, scenario=Path(data, name), episodes=1000, seed=SEED).episodes
        for name in HELD_OUT
    }
    episodes = pd.concat(found, names=["recording"]).eval("failures = 1 - success").reset_index()
    return episodes.pivot_table("failures", "policy", "recording", "sum", margins=True, sort=False)


def against_reactive(episodes, unit):
    """Each policy's totals as multiples of `reactive`'s, with a bootstrap over the `unit`; and its failures."""
    totals = episodes.groupby(["policy", unit])[["intrusions", "time"]].sum()
    theirs, rows = totals.loc["reactive"].to_numpy(), {}
    draws = np.random.default_rng(0).integers(len(theirs), size=(2000, len(theirs)))
    for policy, own in episodes.groupby("policy", sort=False):
        ours = totals.loc[policy].to_numpy()
        (intrusions, time), resampled = ours.sum(axis=0) / theirs.sum(axis=0), ours[draws, 0] / theirs[draws, :1].sum(1)
        low, high = np.quantile(resampled.sum(axis=1), [0.025, 0.975])
        rows[policy] = own["intrusions"].mean(), intrusions, low, high, time, (1 - own["success"]).sum()
    return pd.DataFrame(rows, ["intrusions", "ratio", "low", "high", "time ratio", "failures"]).T


def experience(data):
    """`learned` in two later hours of ATC, after the hour before each: from whole tracks, or from its own patrol.

    As an upper bound, it also learns from the whole tracks of the very hour that it drives in.
    """
    found = {}
    for hour in (14, 15):
        earlier, later = (Path(data, f"atc/atc-1024-{n}_train.csv") for n in (hour - 1, hour))
        options = {"scenario": later, "episodes": 200, "seed": EXPERIENCE_SEED}
        whole = evaluate_policies("navigate", ["reactive", "learned", Shuffled], experience=earlier, **options)
        with TemporaryDirectory() as folder:
            observe(load(earlier), earlier, seed=SEED).save(seen := Path(folder, "seen"))
            own = evaluate_policies("navigate", {"own sensor": "learned"}, experience=seen, **options)
        true = evaluate_policies("navigate", {"same hour": "learned"}, experience=later, **options)
        found[hour] = against_reactive(pd.concat([whole.episodes, own.episodes, true.episodes]), "block")
    return pd.concat(found)


def buildings():
    """`avoid` after ten days: in `department`, and in twelve generated buildings of its kind."""

    def played(scenario, episodes):
        policies = ["reactive", "learned", Shuffled]
        return evaluate_policies("avoid", policies, scenario=scenario, episodes=episodes, days=10, seed=SEED).episodes

    generated = pd.concat(played(generate_department(n), 80).assign(place=n) for n in BUILDINGS)
    department = played("department", 1000)
    return pd.concat(
        {"department": against_reactive(department, "seed"), "generated": against_reactive(generated, "place")}
    )


def maps(*paths):
    """Every built-in policy, in 20 episodes of each task on each map, after two days of patrolling."""
    found = [
        evaluate_policies(task, scenario=scenario, episodes=20, days=2, seed=MAPS_SEED).episodes
        for scenario in map(scenario_from_map, paths)
        for task in ("approach", "avoid")
    ]
    worst = {"seed": "size", "success": "sum", "collisions": "sum", "longest_wait": "max"}
    return pd.concat(found).groupby("policy", sort=False).agg(worst).rename(columns={"seed": "episodes"})


if __name__ == "__main__":
    parts = {part.__name__: part for part in (recordings, experience, buildings, maps)}
    print(parts[sys.argv[1]](*sys.argv[2:]).round(3).to_string())
