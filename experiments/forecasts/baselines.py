"""The simple predictors that a forecaster must beat."""

import numpy as np
from scipy.spatial import KDTree

from passerby.core.arrays import Floats, norm, offsets_of, points
from passerby.dynamics.forecasts.walks import STEP, VELOCITY, Walks, last_motion
from passerby.tracks import Dataset, Tracks, as_paths

_TURN = np.radians(25)  # the deviation of the heading of constant velocity's samples
_NEIGHBOURS = 40  # training windows; enough for a steady median, and for 20 different samples
_WEIGHTS = np.array([1.0, 2.0])  # s; the metres that 1 m/s of the velocity, and of the trend, is worth
_MEDIAN_ROUNDS, _SOFTNESS = 15, 0.05  # of Weiszfeld's algorithm, and m added to each distance


class ConstantVelocity:
    """Goes on at the velocity of the last two steps. Each sample turns that velocity by a random angle."""

    def fit(self, data: Dataset) -> None:
        """Learn nothing."""

    def paths(self, tracks: Tracks, times: Floats, samples: int) -> Floats:
        """See `Predictor.paths`."""
        at, last, earlier = points(tracks.xy), tracks.last, np.maximum(tracks.last - 2, tracks.first)
        velocity = (at[last] - at[earlier]) / (tracks.t[last] - tracks.t[earlier]).clip(1e-9)
        turns = np.random.default_rng(0).normal(0, _TURN, (len(tracks), 1 + samples)) * (np.arange(1 + samples) > 0)
        paths = at[last, None, None] + (velocity[:, None] * np.exp(1j * turns))[..., None] * times
        return np.stack([paths.real, paths.imag], axis=-1)


class NearestWindows:
    """Moves as the most similar training windows did. The best path is their geometric median.

    A window must last the whole horizon. Where too few do, as among fragments, each goes on at its last velocity.
    """

    def fit(self, data: Dataset) -> None:
        """Keep the tracks."""
        tracks = as_paths(data, Tracks)
        self._walks = Walks.of(tracks[tracks.chronological()])
        self._motion = self._walks.motion()
        self._last = (offsets_of(self._walks.lengths)[1:] - 1).repeat(self._walks.lengths)
        self._indexes: dict[float, tuple[np.ndarray, KDTree]] = {}

    def paths(self, tracks: Tracks, times: Floats, samples: int) -> Floats:
        """See `Predictor.paths`."""
        if not len(self._last):
            return ConstantVelocity().paths(tracks, times, samples)
        (rows, tree), (at, motion), known = self._index(times[-1]), last_motion(tracks), self._walks.at
        count = min(_NEIGHBOURS, len(rows))
        rows = rows[tree.query(_features(at, motion), count)[1]].reshape(len(at), count, 1)
        clock, last = rows + times / STEP, self._last[rows]
        before = np.minimum(clock.astype(np.int64), last - 1)
        step = np.where(clock > last, self._motion[last, VELOCITY] * STEP, known[before + 1] - known[before])
        moved = known[before + 1] + step * (clock - before - 1) - known[rows] + at[:, None, None]
        paths = np.stack([moved.real, moved.imag], axis=-1)
        middle = paths.mean(axis=1, keepdims=True)
        for _ in range(_MEDIAN_ROUNDS):
            pull = 1 / (norm(paths - middle)[..., None] + _SOFTNESS)
            middle = (paths * pull).sum(axis=1, keepdims=True) / pull.sum(axis=1, keepdims=True)
        return np.concatenate([middle, paths[:, np.arange(samples) * count // max(samples, 1)]], axis=1)

    def _index(self, seconds: float) -> tuple[np.ndarray, KDTree]:
        if seconds not in self._indexes:
            left = (self._last - np.arange(len(self._last))) * STEP
            whole = np.flatnonzero(left >= seconds)
            enough = len(np.unique(self._last[whole])) >= len(self._walks.lengths) / 10
            rows = (whole if enough else np.flatnonzero(left > 0))[::2]
            self._indexes[seconds] = rows, KDTree(_features(self._walks.at[rows], self._motion[rows]))
        return self._indexes[seconds]


def _features(at: np.ndarray, motion: np.ndarray) -> Floats:
    return np.column_stack([at, motion[:, VELOCITY:] * _WEIGHTS]).view(np.float64)
