"""How far two datasets are from each other in how people walk and pass."""

from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np
import pandas as pd
from scipy.spatial.distance import jensenshannon
from scipy.stats import wasserstein_distance

from passerby.core.arrays import Floats
from passerby.qsr.encounters.features import SMOOTHING, STEP, enriched_states
from passerby.tracks import Dataset, Encounters, InputError, as_paths
from passerby.tracks.classes import encounter_classes
from passerby.tracks.passing import REACH, find_encounters, passes_between_people

MEASURES = {"speed": "walking speed (m/s)", "passing": "passing distance (m)", "avoidance": "avoidance starts at (m)"}
STATES = "QTC states (bits)"
_WALKING = 0.3  # m/s
_SWERVE = 0.15  # m off the line that someone was walking, at which avoidance has started


@dataclass(frozen=True, eq=False)
class Habits:
    """Each encounter's measures, which are NaN where it has none, and its shares of time in the QTC_C states."""

    measures: pd.DataFrame
    states: Floats

    @classmethod
    def of(cls, dataset: Dataset, label: str | None = None) -> Self:
        """From a dataset's encounters, with this label if they have labels; or else those that can be found.

        Without a robot, they are those between people, and the only `label` is head_on.
        """
        if "encounters" not in dataset and "robot" in dataset:
            dataset = find_encounters(dataset, source="truth" if "truth" in dataset else "tracks")
        if "encounters" not in dataset:
            if label not in (None, "head_on"):
                raise InputError(f"passes between people can be chosen only as head_on, not as {label!r}")
            encounters = passes_between_people(dataset)
            ways = (encounters.xy[encounters.last] - encounters.xy[encounters.first]).view(np.complex128)
            encounters = encounters[((ways[:, 0] * ways[:, 1].conj()).real < 0) | (label is None)]
        else:
            encounters = as_paths(dataset, Encounters)
            if label:
                encounters = encounters[encounter_classes(dataset, {label: [label]}).notna().to_numpy()]
        frames = encounters.resample(STEP, SMOOTHING)
        own, _, ((state, size), *_) = enriched_states(frames)
        counts = np.bincount(own * size + state, minlength=len(frames) * size).reshape(-1, size)
        measures = pd.DataFrame([_measure(frames[row]) for row in np.unique(own)], columns=list(MEASURES))
        return cls(measures, counts[np.unique(own)] / np.bincount(own)[np.unique(own), None])


def compare(habits: dict[str, Habits], seed: int = 0) -> pd.DataFrame:
    """`pair,measure,mean,low,high`: the gap between each two datasets, with a 95% bootstrap interval.

    It is the Wasserstein distance, in the measure's own unit; for states, the Jensen-Shannon divergence.
    Resampling adds a little to any gap, so an interval does not reach zero.
    """
    rng, rows = np.random.default_rng(seed), []
    for (a, first), (b, second) in combinations(habits.items(), 2):
        samples = {
            title: [one.measures[name].dropna().to_numpy() for one in (first, second)]
            for name, title in MEASURES.items()
        }
        for measure, (x, y) in (samples | {STATES: [first.states, second.states]}).items():
            if len(x) and len(y):
                draws = [_gap(rng.choice(x, len(x)), rng.choice(y, len(y))) for _ in range(200)]
                rows.append((f"{a} and {b}", measure, _gap(x, y), *np.quantile(draws, [0.025, 0.975])))
    return pd.DataFrame(rows, columns=["pair", "measure", "mean", "low", "high"])


def _gap(x: Floats, y: Floats) -> float:
    return float(wasserstein_distance(x, y) if x.ndim == 1 else jensenshannon(x.mean(axis=0), y.mean(axis=0), 2) ** 2)


def _measure(frames: Encounters) -> tuple[float, float, float]:
    """The person's median speed while walking, the least distance, and the distance at which they swerve."""
    human, other = frames.xy.view(np.complex128).T
    distance, speed = np.abs(other - human), np.abs(human[5:] - human[:-5]) / (frames.t[5:] - frames.t[:-5])
    closest = int(distance.argmin())
    # The line that they were walking is that of their first metre, once in reach.
    approach = slice(int((distance <= REACH).argmax()), closest + 1)
    offset = human[approach] - human[approach][0]
    metre = int((np.abs(offset) >= 1.0).argmax())
    off_line = np.abs((offset * np.sign(offset[metre]).conj()).imag[metre:]) > _SWERVE
    avoidance = distance[approach][metre + off_line.argmax()] if metre and off_line.any() else np.nan
    return np.median(speed[speed > _WALKING]) if (speed > _WALKING).any() else np.nan, distance[closest], avoidance
