"""Fit the weights that calibrate destination probabilities: `CALIBRATION_WEIGHTS` in dynamics/flow.py.

    python benchmarks/tuning/destination_calibration.py [--plans 6] [--days 8] [--hall DATA_FOLDER/edinburgh]

Models learn from 100 to 5,000 tracks of each place, and vote on the destinations of later tracks. The weights
minimise the log loss of the true destinations. They are fitted on every second generated office, and on the hall if
one is given. The other offices are held out. The script prints the weights and does not change the source.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import minimize

from passerby.core.calibration import scaled
from passerby.dynamics import flow
from passerby.experiments.behaviours.studies import cut_and_split, split_in_time
from passerby.experiments.behaviours.truth import KnownTracks
from passerby.qsr import BehaviourModel
from passerby.scenarios import generate_office
from passerby.sim import simulate
from passerby.tracks import load

TRAINING_SIZES = (100, 300, 1000, 5000)  # tracks


def cases(train, test):
    """For each training size: the votes on the test tracks, their calibration features, and the true landmarks."""
    test = test[test.truth["destination"].notna().to_numpy()]
    ends = flow.Samples.of(test.tracks.resample(flow.STEP, flow.SMOOTHING), 1)
    for size in sorted({min(size, len(train)) for size in TRAINING_SIZES}):
        model = BehaviourModel(n_behaviours=1).fit(train[:size].dataset())  # the clusters play no part in the votes
        chain = model.predictor_.flow
        votes = chain.destinations(ends)
        outcomes = pd.Index(model.landmarks_["name"]).get_indexer(test.truth["destination"])[ends.track]
        yield votes, chain.calibration_features(ends, votes), outcomes


def log_loss(weights, found):
    """The mean over the cases, so that a busy place counts no more than a quiet one."""
    losses = []
    for votes, features, outcomes in found:
        chances = scaled(votes, np.exp(features @ weights)[:, None], flow.CALIBRATION_FLOOR)
        losses.append(-np.log(chances[np.arange(len(outcomes)), outcomes].clip(1e-12)).mean())
    return np.mean(losses)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--plans", type=int, default=6, help="generated offices; 2 or more")
    parser.add_argument("--days", type=int, default=8, help="simulated days in each office")
    parser.add_argument("--hall", type=Path, help="a folder of whole tracks, with landmarks.csv")
    options = parser.parse_args()
    if options.plans < 2:
        parser.error("--plans must be 2 or more, so that one office can be held out")

    fitted_on, held_out = [], []
    for seed in range(options.plans):
        known = KnownTracks.of(simulate(generate_office(seed), days=options.days, seed=seed))
        (held_out if seed % 2 else fitted_on).extend(cases(*split_in_time(known)))
    if options.hall:
        fitted_on += cases(*cut_and_split(load(options.hall, landmarks=options.hall / "landmarks.csv"), 0, None))

    zeros = np.zeros(len(flow.CALIBRATION_WEIGHTS))
    candidates = {
        "uncalibrated": zeros,
        "in use": np.array(list(flow.CALIBRATION_WEIGHTS.values())),
        "fitted": minimize(log_loss, zeros, args=(fitted_on,)).x,
    }
    rows = {name: [*one, log_loss(one, fitted_on), log_loss(one, held_out)] for name, one in candidates.items()}
    print(pd.DataFrame(rows, [*flow.CALIBRATION_WEIGHTS, "log loss, training", "log loss, held out"]).round(3))


if __name__ == "__main__":
    main()
