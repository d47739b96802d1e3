"""Search the settings of `TrafficModel`, and the `DETOUR` of a planned patrol.

    python benchmarks/tuning/traffic.py [DATA_FOLDER/atc]

It uses only training data: generated departments with seeds below 100, and the hours of ATC before 13:00. The script
prints its scores and does not change the source.
"""

import itertools
import sys

import numpy as np
import pandas as pd

from passerby.dynamics import TrafficModel
from passerby.experiments.traffic import plan_patrol, trips, truth
from passerby.scenarios import generate_department
from passerby.sim import simulate
from passerby.tracks import Tracks, as_paths, load

SEEDS = (0, 1)
GRID = {"smoothing": (0, 1, 2, 3, 5, 8), "min_displacement": (0.3, 0.5, 1.0)}
ATC_HOUR = 1351036800 + 3600 * (np.arange(24) - 9)  # the Unix time of each hour of its day, in Japan


def smoothing():
    """The correlation with the true rates after three days, in cells that were watched for 10 to 60 minutes."""
    for seed in SEEDS:
        data, true = simulate(generate_department(seed), days=3, seed=seed), None
        for values in itertools.product(*GRID.values()):
            settings = dict(zip(GRID, values, strict=True))
            model = TrafficModel(**settings).fit(data)
            true = truth.true_density(model, data) if true is None else true
            yield {**settings, "correlation": truth.correlation(model, true, most=3600)}


def detours():
    """The intrusions in a day of planned patrols."""
    for seed in SEEDS:
        scenario = generate_department(seed)
        model = TrafficModel().fit(simulate(scenario, days=6, seed=seed))
        for detour in (1.0, 1.15, 1.5, 2.0):
            later = simulate(plan_patrol(model, scenario, detour=detour), days=1, seed=seed + 10)
            yield {"detour": detour, "intrusions": truth.patrol_scores(later)["intrusions"].mean()}


def routes(atc):
    """Fit on the hours from 9 to 11, and drive through the next two."""
    tracks = as_paths(load(atc), Tracks)
    hour = np.searchsorted(ATC_HOUR, tracks.t[tracks.first], "right") - 1
    settings = [{}, {"min_speed": 0.2}, {"min_speed": 0.5}, {"smoothing": 0}, {"smoothing": 8}]
    models = {str(one): TrafficModel(**one).fit(tracks[hour < 11]) for one in settings}
    driven = trips.route_intrusions(models, {h: tracks[hour == h] for h in (11, 12)}, 40, 1.15, seed=0)
    return trips.relative_to_shortest(driven, 0).pivot(index="method", columns="measure", values="mean")


if __name__ == "__main__":
    if sys.argv[1:]:
        print(routes(sys.argv[1]).round(3), flush=True)
    print(pd.DataFrame(smoothing()).groupby(list(GRID))["correlation"].mean().unstack().round(3), flush=True)
    print(pd.DataFrame(detours()).groupby("detour").mean().round(1))
