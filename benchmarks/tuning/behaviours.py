"""Compare the settings of the default behaviours with other values, one at a time.

    python benchmarks/tuning/behaviours.py DATA [--only NAME ...]

DATA is the folder of public recordings. Only training data are used: `office` and a generated floor plan with seeds
from 100, the first day of Edinburgh, and the first tracks of ATC. Each cell is the agreement with true routes, the gain
over k-means on midpoint and direction at the same k, and k. The source need not hold the best value of any one column.
"""

import argparse
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np

from passerby.experiments.behaviours.baselines import MidpointKMeans
from passerby.experiments.behaviours.routes import OFFICE_DAYS, whole_and_fragments
from passerby.experiments.behaviours.scores import route_agreement
from passerby.experiments.behaviours.truth import KnownTracks
from passerby.qsr import ROUTE_ENCODING, BehaviourModel
from passerby.scenarios import generate_office
from passerby.sim import simulate
from passerby.tracks import load

MOST_TRACKS = 5000  # of a recording; the later ones are for testing
SETTINGS = {  # other values for each constant, and for fields of the encoding
    "HEADING_ANGLE": np.radians([45, 55, 90]),
    "DECAY": (4.0, 7.0),
    "DECAY_SHARE": (0.0, 0.35),
    "SHARPNESS": (1.0, 1.5, 2.5),
    "NORM": (1.0, 1.5, 2.0),
    "MERGE_COST": (0.005, 0.007),
    "SPREAD": (0.25, 0.4),
    "still_speed": (0.1, 0.4),
    "min_episode": (0.2,),
    "nearest": (12,),
    "walking": (False,),
}
MODULES = {
    "HEADING_ANGLE": "qtc",
    **dict.fromkeys(("DECAY", "DECAY_SHARE", "SHARPNESS", "NORM"), "graphlets.route_weights"),
    **dict.fromkeys(("MERGE_COST", "SPREAD"), "behaviours.merging"),
}


def training_data(folder):
    cases = {f"office {seed}": simulate("office", days=OFFICE_DAYS, seed=seed) for seed in (100, 101, 102)}
    cases["plan 100"] = simulate(generate_office(100), days=10, seed=100)
    cases = {name: KnownTracks.of(data) for name, data in cases.items()}
    for name, path in {"Edinburgh": "edinburgh-days/0826.csv", "ATC": "atc"}.items():
        for kind, known in whole_and_fragments(load(folder / path), 100).items():
            cases[f"{name}, {kind}"] = known[:MOST_TRACKS]
    return cases


def variants(names):
    """Each title and encoding to try. A constant keeps its other value until the next one is asked for."""
    yield "as chosen", ROUTE_ENCODING
    for name in names:
        for value in SETTINGS[name]:
            if name in MODULES:
                with patch(f"passerby.qsr.{MODULES[name]}.{name}", value):
                    yield f"{name} {value:.3g}", ROUTE_ENCODING
            else:
                yield f"{name} {value}", replace(ROUTE_ENCODING, **{name: value})


def cell(known, encoding):
    model = BehaviourModel(encoding=encoding).fit(known.dataset())
    baseline = MidpointKMeans().fit(known.tracks, k=model.n_behaviours_).predict(known.tracks)
    own, other = (route_agreement(known.truth, labels) for labels in (model.labels_, baseline))
    return f"{own:.3f} {own - other:+.3f} ({model.n_behaviours_:2})"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--only", nargs="+", choices=SETTINGS, default=SETTINGS, metavar="NAME")
    arguments = parser.parse_args()
    cases = training_data(arguments.data)
    print(*cases, sep="; ")
    for title, encoding in variants(arguments.only):
        print(f"{title:20}", *(cell(known, encoding) for known in cases.values()), sep="  ", flush=True)
