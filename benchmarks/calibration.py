"""How the walking model's settings move its gaps to real head-on passes. Lincoln is kept out of this.

    python benchmarks/calibration.py DATA_FOLDER

Between people, the yardstick is the two-way Juelich corridor, which is simulated with its width and about its
density. Between a person and the robot, it is NavWareSet's frontal approach.
"""

import sys
from pathlib import Path

import pandas as pd

from passerby.experiments.comparison import Habits, compare
from passerby.scenarios import Scenario
from passerby.sim import simulate
from passerby.tracks import Dataset, load

# 3.6 m wide, with a hall at each end. The robot stands in a corner, out of the way.
CORRIDOR = {
    "world": {
        "furniture": [[0, -3, 12, 0], [0, 3.6, 12, 6.6]],
        "walls": [[[-6, -3], [18, -3], [18, 6.6], [-6, 6.6], [-6, -3]]],
        "landmarks": {
            "west": {"type": "end", "at": [-4, 1.8], "radius": 1.8},
            "east": {"type": "end", "at": [16, 1.8], "radius": 1.8},
        },
    },
    "people": {"walker": {"count": 30, "route": ["end"], "stay": [0, 4], "speed": 1.45}},
    "robot": {"patrol": [{"at": [-5.4, -2.4]}]},
}


def between_people(margin, horizon):
    scenario = Scenario.model_validate(CORRIDOR | {"walking": {"margin": margin, "horizon": horizon}})
    truth = simulate(scenario, seconds=90).truth.query("-1 < x < 13").sort_values(["person", "t"])
    return Dataset.from_table(truth.assign(track=(truth["t"].diff().abs() > 1).cumsum())[["track", "t", "x", "y"]])


def with_the_robot(speeds, reactions):
    changes = {"staging.kinds": ["head_on"], "staging.human_speed": speeds, "staging.reactions": reactions}
    return simulate("encounters", encounters=180, overrides=changes)


def table(real, settings, make):
    rows = {"real": real.measures.median()}
    for setting in settings:
        simulated = Habits.of(make(*setting), "head_on")
        gaps = compare({"simulated": simulated, "real": real}).set_index("measure")["mean"]
        rows[str(setting)] = pd.concat(
            [simulated.measures.median(), gaps.rename(lambda name: f"gap: {name.split()[0]}")]
        )
    return pd.DataFrame(rows).T.round(2).to_string()


if __name__ == "__main__":
    data = Path(sys.argv[1])
    juelich = Habits.of(load(data / "juelich/bo-360-050-050.txt"), "head_on")
    print("Medians and gaps, for (walking.margin, walking.horizon)")
    print(table(juelich, [(m, h) for m in (0.1, 0.2, 0.35) for h in (1.5, 2.5, 4.0)], between_people))
    navware = Habits.of(load(data / "navwareset"), "head_on")
    reactions = [[*["ignore", "give_way"] * 2, "keep_distance"], ["ignore", "give_way"], ["keep_distance"]]
    print("Medians and gaps, for (staging.human_speed, staging.reactions)")
    print(table(navware, [(s, r) for s in [(0.5, 1.6), (0.4, 1.4), (0.3, 1.0)] for r in reactions], with_the_robot))
