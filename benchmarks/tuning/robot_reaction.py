"""Calibrate how each walking model avoids the robot: the `calibrated` reactions in sim/people/.

    python benchmarks/tuning/robot_reaction.py DATA_FOLDER/navwareset [--candidates 1024]

Every model tries the same candidates, and takes the one with the lowest mean error in passing distance. The
cross-validated error chooses a candidate without one scene, and scores it on that scene. The radii are the same for
all: 0.2 m for a person, and 0.215 m for the robot. Only `anticipatory` reads `speed_margin` and `sidestep`, so the
search is denser for the others. The script prints the results and does not change the source.
"""

import argparse
from pathlib import Path

import numpy as np
from scipy.stats import qmc

from passerby.experiments.encounters.reenactment import ROBOT_RADIUS, straight_line
from passerby.experiments.encounters.walks import RealWalks
from passerby.sim.people.registry import WALKING_MODELS
from passerby.sim.people.walking_model import Avoidance
from passerby.sim.reenactment import OpenFloor
from passerby.tracks import load


def candidates(count):
    """A Sobol sequence over the settings. Horizons and efforts are spread evenly on a logarithmic scale."""
    margin, horizon, effort, speed_margin, sidestep = qmc.Sobol(5, seed=0).random(count).T
    values = np.column_stack([0.6 * margin, 0.5 * 16**horizon, 0.25 * 32**effort, 0.6 * speed_margin, 1.2 * sidestep])
    return [Avoidance(*row) for row in values.round(2).tolist()]


def cross_validated(errors, scenes):
    """Each walk's error under the candidate that is best on the other scenes. `errors` is [candidate, walk]."""
    best = {scene: errors[:, scenes != scene].mean(axis=1).argmin() for scene in set(scenes)}
    return errors[[best[scene] for scene in scenes], np.arange(len(scenes))]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--candidates", type=int, default=1024)
    options = parser.parse_args()
    walks, tried = RealWalks.of(load(options.data)), candidates(options.candidates)
    floor, scenes = OpenFloor(walks.scripts, ROBOT_RADIUS), walks.details["group"].to_numpy()

    def error(paths):
        return walks.compared(paths)["passing_distance_error"].to_numpy()

    print(f"{len(scenes)} walks in {len(set(scenes))} scenes")
    print(f"straight: {error([straight_line(script) for script in walks.scripts]).mean():.3f} m")
    for model in WALKING_MODELS:
        errors = np.array([error(floor.play(model, one)) for one in tried])
        best, held_out = errors.mean(axis=1).argmin(), cross_validated(errors, scenes).mean()
        print(f"{model}: {errors[best].mean():.3f} m, cross-validated {held_out:.3f} m, {tried[best]}", flush=True)


if __name__ == "__main__":
    main()
