"""Baselines for the encounter classifier, which use metric features and no qualitative relations."""

from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from passerby.core.arrays import Floats, Ints, owners
from passerby.core.errors import lookup
from passerby.qsr.encounters.passing_side import LEFT, RIGHT, misses
from passerby.tracks import Encounters

ANGLE, FOREST = "angle between headings", "forest on angle, speeds and distance"


def metric_features(encounters: Encounters) -> Floats:
    """The angle between the overall directions, both mean speeds, both least speeds, and the least distance."""
    both = np.ascontiguousarray(encounters.xy).view(np.complex128)
    ways, frames = both[encounters.last] - both[encounters.first], encounters.resample(0.5, 0.5)
    own, steps = owners(frames.lengths), np.abs(np.diff(frames.xy.view(np.complex128), axis=0)) / 0.5
    speeds = np.abs(ways) / encounters.durations.clip(1e-3)[:, None]
    least = speeds.copy()
    np.minimum.at(least, own[1:][own[1:] == own[:-1]], steps[own[1:] == own[:-1]])
    closest = np.minimum.reduceat(np.abs(both[:, 0] - both[:, 1]), encounters.first)
    return np.asarray(np.c_[np.abs(np.angle(ways[:, 0] * ways[:, 1].conj())), speeds, least, closest])


def _angle_tree(classes: int) -> tuple[Any, slice]:
    return DecisionTreeClassifier(max_leaf_nodes=2 * classes, class_weight="balanced"), slice(1)


def _forest(classes: int) -> tuple[Any, slice]:
    return RandomForestClassifier(50, class_weight="balanced"), slice(None)


# From the number of classes, each makes a classifier and chooses its columns of `metric_features`.
BASELINES = {ANGLE: _angle_tree, FOREST: _forest}


def metric_predictions(method: str, train: Encounters, labels: np.ndarray, test: Encounters, seed: int) -> np.ndarray:
    """Fit one of `BASELINES` on `train` and its `labels`, and predict the class of each encounter of `test`."""
    model, columns = lookup("method", method, BASELINES)(len(set(labels)))
    names, codes = np.unique(labels, return_inverse=True)  # scikit-learn's weights misread a label such as "1"
    model.set_params(random_state=seed).fit(metric_features(train)[:, columns], codes)
    return np.asarray(names[model.predict(metric_features(test)[:, columns])])


def extrapolated_sides(encounters: Encounters) -> Ints:
    """The passing side, if both kept the velocity of their last half second."""
    return np.where(misses(encounters, (0.5,))[:, 0] < 0, LEFT, RIGHT)
