"""How unusual a walk is, by how rarely anyone went that way in that place. Speed plays no part."""

import numpy as np
from scipy.spatial import KDTree

from passerby.core.arrays import Floats, changes
from passerby.dynamics.flow import Samples, nearest

RECENT_SAMPLES = 12  # the latest samples of a track, on which it is scored
_WALKING = 0.6  # m/s; a slower sample has no direction to speak of
_ALIKE, _NEARBY = 2, 8  # which neighbour's distance counts: by place and direction, and by place alone
_UNWATCHED = 0.3  # the share of a place's rarity that is put down to the robot seldom looking there
_RARE = 0.02  # the share of the training tracks that get a novelty over 1
_LEAST_SCALE = 0.5  # in log distance; where all tracks are alike, a tiny difference is not novel
_CALIBRATION = 2000  # training tracks that set the scale, which bounds the cost
_NOISE = 0.02  # m added to each distance, so that a repeated sample has a finite logarithm
_STANDING_WEIGHT = 0.01  # of a slow sample, so that a track that never walks still has a score
_HAS_DIRECTION = 0.4  # m/s; the direction of a slower velocity is mostly noise; tuned by hand


class Novelty:
    """Nearest-neighbour densities over the training samples.

    Args:
        samples: the samples of the training tracks.
    """

    def __init__(self, samples: Samples) -> None:
        self._track = samples.track
        features = _features(samples)
        self._alike, self._nearby = KDTree(features), KDTree(features[:, :2])
        tracks = np.unique(samples.track)
        latest = samples.track.searchsorted(samples.track, "right") - np.arange(len(samples.track)) <= RECENT_SAMPLES
        chosen = np.isin(samples.track, tracks[:: len(tracks) // _CALIBRATION + 1])
        own = self._rarity(samples.take(latest & chosen), RECENT_SAMPLES)
        self._usual = float(np.median(own))
        self._scale = max(float(np.quantile(own, 1 - _RARE)) - self._usual, _LEAST_SCALE)

    def score(self, samples: Samples) -> Floats:
        """Measure how unusual tracks are.

        Args:
            samples: the latest `RECENT_SAMPLES` samples of each track.

        Returns:
            A score for each track: 0 is usual, and over 1 is rare.
        """
        return (self._rarity(samples) - self._usual) / self._scale

    def _rarity(self, samples: Samples, own: int = 0) -> Floats:
        """With `own`, the samples are from training, and up to that many of their own track's are passed over."""
        features, logs = _features(samples), []
        for tree, rank in ((self._alike, _ALIKE), (self._nearby, _NEARBY)):
            distances, rows = nearest(tree, features[:, : tree.m], rank + own)
            if own:
                is_own = self._track[rows] == samples.track[:, None]
                distances = np.sort(np.where(is_own, distances[:, -1:], distances), axis=1)[:, :rank]
            logs.append(np.log(distances[:, -1] + _NOISE))
        track, weight = changes(samples.track).cumsum() - 1, (np.abs(samples.velocity) > _WALKING) + _STANDING_WEIGHT
        return np.asarray(np.bincount(track, weight * (logs[0] - _UNWATCHED * logs[1])) / np.bincount(track, weight))


def _features(samples: Samples) -> Floats:
    rows = np.empty((len(samples.at), 3), dtype=np.complex128)
    rows[:, 0] = samples.at
    for column, velocity in enumerate((samples.velocity, samples.trend), 1):
        rows[:, column] = np.sign(velocity) * (np.abs(velocity) > _HAS_DIRECTION)
    return rows.view(np.float64)
