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
_WALKING = 0.3  # m/s; someone slower is standing or shuffling
_LAG = 5  # frames over which a speed is measured, which evens out the tracker's noise
_FIRST_STRETCH = 1.0  # m of the approach that give the line which someone was walking
_RESAMPLES = 200  # of the bootstrap
_SWERVE = 0.15  # m off the line that someone was walking, at which avoidance has started


@dataclass(frozen=True, eq=False)
class Habits:
    """How people walk and pass in one dataset.

    Attributes:
        measures: a row for each encounter, with `speed` in m/s, and the `passing` and `avoidance` distances in metres.
            A measure that an encounter lacks is NaN.
        states: each encounter's share of time in each QTC_C state.
    """

    measures: pd.DataFrame
    states: Floats

    @classmethod
    def of(cls, dataset: Dataset, label: str | None = None) -> Self:
        """Measure the encounters of a dataset. If it has none, they are found in its tracks.

        Without a robot, they are those between people, and the only `label` is head_on.

        Args:
            dataset: the data.
            label: the label of the encounters to use. By default all are used.

        Returns:
            The measures.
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
    """Measure the gap between each two datasets, with a 95% bootstrap interval.

    It is the Wasserstein distance, in the measure's own unit; for states, the Jensen-Shannon divergence.
    Resampling adds a little to any gap, so an interval does not reach zero.

    Args:
        habits: the `Habits` of each dataset, by name.
        seed: the seed of the bootstrap. The default is 0.

    Returns:
        The table `pair,measure,mean,low,high`.
    """
    rng, rows = np.random.default_rng(seed), []
    for (a, first), (b, second) in combinations(habits.items(), 2):
        samples = {
            title: [one.measures[name].dropna().to_numpy() for one in (first, second)]
            for name, title in MEASURES.items()
        }
        for measure, (x, y) in (samples | {STATES: [first.states, second.states]}).items():
            if len(x) and len(y):
                draws = [_gap(rng.choice(x, len(x)), rng.choice(y, len(y))) for _ in range(_RESAMPLES)]
                rows.append((f"{a} and {b}", measure, _gap(x, y), *np.quantile(draws, [0.025, 0.975])))
    return pd.DataFrame(rows, columns=["pair", "measure", "mean", "low", "high"])


def _gap(x: Floats, y: Floats) -> float:
    return float(wasserstein_distance(x, y) if x.ndim == 1 else jensenshannon(x.mean(axis=0), y.mean(axis=0), 2) ** 2)


def _measure(frames: Encounters) -> tuple[float, float, float]:
    """The person's median speed while walking, the least distance, and the distance at which they swerve."""
    human, other = frames.xy.view(np.complex128).T
    distance, speed = np.abs(other - human), np.abs(human[_LAG:] - human[:-_LAG]) / (frames.t[_LAG:] - frames.t[:-_LAG])
    closest = int(distance.argmin())
    # The line that they were walking is that of their first metre, once in reach.
    approach = slice(int((distance <= REACH).argmax()), closest + 1)
    offset = human[approach] - human[approach][0]
    metre = int((np.abs(offset) >= _FIRST_STRETCH).argmax())
    off_line = np.abs((offset * np.sign(offset[metre]).conj()).imag[metre:]) > _SWERVE
    avoidance = distance[approach][metre + off_line.argmax()] if metre and off_line.any() else np.nan
    return np.median(speed[speed > _WALKING]) if (speed > _WALKING).any() else np.nan, distance[closest], avoidance
