"""Classify an encounter while it is going on."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from passerby.core.arrays import Floats
from passerby.core.errors import InputError
from passerby.tracks.paths import Encounters


class EncounterPrediction(NamedTuple):
    """What the model says of an encounter so far.

    Attributes:
        predicted: the likeliest class.
        confidence: its probability.
        probabilities: of all classes, in the order of the model's `classes_`.
    """

    predicted: Any
    confidence: float
    probabilities: Floats


class LiveEncounter:
    """Made by `EncounterClassifier.live`. `so_far` can be given to any of the model's methods."""

    def __init__(self, classes: list[Any], predict_proba: Callable[[Encounters], Floats]) -> None:
        self._classes, self._predict_proba = classes, predict_proba
        self.so_far = Encounters(np.zeros(1, np.int64), np.zeros(2, np.int64), np.zeros(0), np.zeros((0, 4)))

    def update(self, t: Any, human: Any, robot: Any) -> EncounterPrediction | None:
        """Add poses, and classify the encounter so far.

        Args:
            t: one time or several rising times, in seconds.
            human: the human's x, y in metres, or a row for each time.
            robot: the robot's, in the same form.

        Returns:
            The prediction, or None while the encounter is too short to classify.
        """
        times, rows = np.append(self.so_far.t, t), [np.atleast_2d(xy) for xy in (human, robot)]
        if any(xy.shape != (len(times) - len(self.so_far.t), 2) for xy in rows):
            raise InputError("each time needs one x, y of the human and one of the robot")
        xy = np.vstack([self.so_far.xy, np.hstack(rows)])
        if not np.isfinite(times.sum() + xy.sum()) or (times[1:] <= times[:-1]).any():
            raise InputError("times must rise, and all values must be finite")
        self.so_far = Encounters(self.so_far.ids, np.array([0, len(times)]), times, xy)
        (probabilities,) = self._predict_proba(self.so_far)
        best = probabilities.argmax()
        return (
            None
            if np.isnan(probabilities[0])
            else EncounterPrediction(self._classes[best], float(probabilities[best]), probabilities)
        )
