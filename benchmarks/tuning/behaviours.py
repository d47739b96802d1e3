"""Choose the settings of the default behaviours, by changing one at a time.

    python benchmarks/tuning/behaviours.py DATA

DATA is the folder of public recordings. Only training data are used: `office` and a generated floor plan with seeds
from 100, the first day of Edinburgh, and the first tracks of ATC. Each cell is the agreement with true routes, and k.
"""

import sys
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np

from passerby.experiments.behaviours.routes import OFFICE_DAYS, whole_and_fragments
from passerby.experiments.behaviours.scores import route_agreement
from passerby.experiments.behaviours.truth import KnownTracks
from passerby.qsr import ROUTE_ENCODING, BehaviourModel
from passerby.scenarios import generate_office
from passerby.sim import simulate
from passerby.tracks import load

ATC_TRACKS = 4000
CONSTANTS = {
    "qtc.HEADING_ANGLE": np.radians([45, 55, 90]),
    "graphlets.route_weights.DECAY": (4.0, 7.0),
    "graphlets.route_weights.DECAY_SHARE": (0.0, 0.35),
    "graphlets.route_weights.SHARPNESS": (1.0, 1.5, 2.5),
    "graphlets.route_weights.NORM": (1.0, 1.5, 2.0),
    "behaviours.merging.MERGE_COST": (0.005, 0.007),
    "behaviours.merging.SPREAD": (0.25, 0.4),
}
ENCODING = {"still_speed": (0.1, 0.4), "min_episode": (0.2,), "nearest": (12,), "walking": (False,)}


def training_data(folder):
    cases = {f"office {seed}": simulate("office", days=OFFICE_DAYS, seed=seed) for seed in (100, 101, 102)}
    cases["plan 100"] = simulate(generate_office(100), days=10, seed=100)
    cases = {name: KnownTracks.of(data) for name, data in cases.items()}
    for name, path in {"Edinburgh": "edinburgh-days/0826.csv", "ATC": "atc"}.items():
        for kind, known in whole_and_fragments(load(folder / path), 100).items():
            cases[f"{name}, {kind}"] = known[:ATC_TRACKS]
    return cases


def show(setting, cases, encoding=ROUTE_ENCODING):
    models = [BehaviourModel(encoding=encoding).fit(known.dataset()) for known in cases.values()]
    scores = [route_agreement(known.truth, model.labels_) for known, model in zip(cases.values(), models, strict=True)]
    cells = (f"{score:.3f} ({model.n_behaviours_:2})" for score, model in zip(scores, models, strict=True))
    print(f"{setting:20}", *cells, sep="  ", flush=True)


if __name__ == "__main__":
    cases = training_data(Path(sys.argv[1]))
    print(*cases, sep="; ")
    show("as chosen", cases)
    for name, values in CONSTANTS.items():
        for value in values:
            with patch(f"passerby.qsr.{name}", value):
                show(f"{name.rpartition('.')[2]} {value:.3g}", cases)
    for name, values in ENCODING.items():
        for value in values:
            show(f"{name} {value}", cases, replace(ROUTE_ENCODING, **{name: value}))
