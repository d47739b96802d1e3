"""Metric methods to hold the behaviour model against. Each has its `predict` and its `destination`."""

from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.ensemble import ExtraTreesClassifier

from passerby.core.arrays import Floats, Ints, Points, owners, points
from passerby.core.threads import one_thread
from passerby.dynamics import flow
from passerby.dynamics.flow import Samples
from passerby.qsr.behaviours.kmeans import cluster
from passerby.tracks import Tracks

MOST_CLUSTERS = 19  # the paper's most, and about the default's k in `office`; fewer are easier to tell apart
_DIRECTION_WEIGHT = 4.0  # m that a unit of direction is worth beside a position
_RECENT = 1.0  # s over which a velocity is measured


def positions(tracks: Tracks, since: Floats) -> Points:
    """Where each track was at its row of times, counted from its start. Beyond its ends it stands still."""
    if not len(tracks):
        return np.empty(since.shape, np.complex128)
    origins = np.cumsum(np.append(0.0, tracks.durations[:-1] + 1.0))
    clock = tracks.t + (origins - tracks.t[tracks.first])[owners(tracks.lengths)]
    return np.asarray(np.interp(origins[:, None] + since.clip(0, tracks.durations[:, None]), clock, points(tracks.xy)))


def last_motion(tracks: Tracks) -> tuple[Points, Points]:
    """Each track's last position, and its velocity over its last second."""
    earlier, last = positions(tracks, tracks.durations[:, None] - [_RECENT, 0.0]).T
    return last, (last - earlier) / tracks.durations.clip(1e-9, _RECENT)


def straight_ahead(at: Points, velocity: Points, landmarks: pd.DataFrame) -> np.ndarray:
    """The name of the landmark at the least angle to each velocity."""
    offsets = points(landmarks[["x", "y"]].to_numpy()) - at[:, None]
    angles = np.abs(np.angle(offsets * np.conj(velocity[:, None])))
    return np.asarray(landmarks["name"].iloc[angles.argmin(axis=1)])


def chances_ahead(tracks: Tracks, landmarks: pd.DataFrame) -> pd.DataFrame:
    """Probabilities that favour landmarks near and ahead: the default's own prior, before it has learned anything."""
    ends = Samples.of(tracks.resample(flow.STEP, flow.SMOOTHING), 1)
    chances = flow.landmarks_ahead(ends, points(landmarks[["x", "y"]].to_numpy()))
    return pd.DataFrame(chances, ends.track, landmarks["name"]).reindex(range(len(tracks)))


class _MeanPaths:
    """Clusters that each have a mean path, whose end points at their destination."""

    means: Points

    def predict(self, tracks: Tracks) -> Ints:
        raise NotImplementedError

    def destination(self, tracks: Tracks, landmarks: pd.DataFrame) -> np.ndarray:
        """The landmark ahead of each track's cluster."""
        heading = self.means[:, -1] - self.means[:, 0]
        return np.asarray(straight_ahead(self.means[:, -1], heading, landmarks)[self.predict(tracks)])


class CoordinateKMeans(_MeanPaths):
    """k-means on each track's coordinates at ten evenly spaced times."""

    def fit(self, tracks: Tracks, seed: int = 0, k: int | None = None) -> Self:
        """Find the mean paths. By default the silhouette chooses k."""
        rows = self._rows(tracks).view(np.float64)
        corner = rows.min(axis=0)  # `cluster` takes histograms, which are never negative
        centres = cluster(sparse.csr_array(rows - corner), [k] if k else range(6, MOST_CLUSTERS + 1), seed).centres
        self.means = (centres + corner).view(np.complex128)
        return self

    def predict(self, tracks: Tracks) -> Ints:
        """The nearest mean path."""
        return np.asarray(_squared_distances(self._rows(tracks), self.means).argmin(axis=1))

    @staticmethod
    def _rows(tracks: Tracks) -> Points:
        return positions(tracks, tracks.durations[:, None] * np.linspace(0, 1, 10))


class MidpointKMeans(_MeanPaths):
    """k-means on the point midway between each track's ends, and its direction."""

    def fit(self, tracks: Tracks, seed: int = 0, k: int | None = None) -> Self:
        """Find the clusters. By default there are `MOST_CLUSTERS`."""
        rows = self._rows(tracks).view(np.float64)
        k = min(k or MOST_CLUSTERS, len(np.unique(rows.round(3), axis=0)))
        with one_thread("openmp"):
            fitted = KMeans(k, n_init=3, random_state=seed).fit(rows)
        self._centres = fitted.cluster_centers_.view(np.complex128)
        self.means = pd.DataFrame(self._ends(tracks)).groupby(fitted.labels_).mean().reindex(range(k)).to_numpy()
        return self

    def predict(self, tracks: Tracks) -> Ints:
        """The nearest centre."""
        return np.asarray(_squared_distances(self._rows(tracks), self._centres).argmin(axis=1))

    def _rows(self, tracks: Tracks) -> Points:
        first, last = self._ends(tracks).T
        return np.column_stack([(first + last) / 2, _DIRECTION_WEIGHT * np.sign(last - first)])

    @staticmethod
    def _ends(tracks: Tracks) -> Points:
        return np.column_stack([points(tracks.xy[tracks.first]), points(tracks.xy[tracks.last])])


class StartKMeans(MidpointKMeans):
    """k-means on the first position alone. It shows what a score gives to clusters that are only places."""

    def _rows(self, tracks: Tracks) -> Points:
        return points(tracks.xy[tracks.first])[:, None]


class TrajectoryEM(_MeanPaths):
    """Bennewitz-style motion patterns, as the first paper describes its comparison.

    A pattern is a Gaussian for each 0.4 s. Tracks are extended to one length by their last pose. EM fits the
    mixture; a search adds a pattern at the least likely track or drops the least useful one, while the
    Bayesian information criterion improves. A partial track is classified on the steps that it has.
    """

    _STEP = 0.4  # s between Gaussians
    # These bound the cost: seconds of a pattern, training tracks, steps of the search, and rounds of EM.
    _LONGEST, _ROWS, _MOVES, _ROUNDS = 16.0, 3000, 40, 8

    def fit(self, tracks: Tracks, seed: int = 0) -> Self:
        """Find the patterns."""
        rng = np.random.default_rng(seed)
        self._times = np.arange(0, min(np.quantile(tracks.durations, 0.9), self._LONGEST) + self._STEP, self._STEP)
        rows = positions(tracks[rng.permutation(len(tracks))[: self._ROWS]], self._times[None])
        best = self._em(rows, rows[:6])
        for _ in range(self._MOVES):
            _, means, likelihoods = best
            usefulness = [-_log_sum(np.delete(likelihoods, k, axis=0)).sum() for k in range(len(means))]
            fewer = np.delete(means, np.argmin(usefulness), axis=0) if len(means) > 2 else means
            added = rows[[_log_sum(likelihoods).argmin(), rng.integers(len(rows))]]
            kept = means if len(means) < MOST_CLUSTERS else fewer
            tries = [self._em(rows, start) for start in (fewer, *(np.vstack([kept, row]) for row in added))]
            if max(score for score, _, _ in tries) <= best[0] + 1:
                break
            best = max(tries, key=lambda found: found[0])
        self.means = best[1]
        return self

    def predict(self, tracks: Tracks) -> Ints:
        """The likeliest pattern."""
        seen = self._times <= tracks.durations[:, None] + self._STEP / 2
        rows = positions(tracks, self._times[None])
        squares = [(np.abs(rows - mean) ** 2 * seen).sum(axis=1) for mean in self.means]
        return np.asarray(np.argmin(squares, axis=0))

    def _em(self, rows: Points, means: Points) -> tuple[float, Points, Floats]:
        """The criterion, the means, and the log-likelihoods as [pattern, row]."""
        origin = rows[0, 0]
        flat, centres = ((paths - origin).view(np.float64) for paths in (rows, means))
        lengths = (flat**2).sum(axis=1)
        for _ in range(self._ROUNDS):
            squares = -2 * centres @ flat.T + (centres**2).sum(axis=1)[:, None]  # less `lengths`, until the end
            least = squares.min(axis=0)
            variance = max((least + lengths).mean() / flat.shape[1], 1e-4)
            weights = np.exp((least - squares) / (2 * variance))
            weights /= weights.sum(axis=0)
            centres = weights @ flat / (weights.sum(axis=1)[:, None] + 1e-300)
        likelihoods = -(squares + lengths) / (2 * variance) - rows.shape[1] * np.log(variance) - np.log(len(means))
        criterion = float(_log_sum(likelihoods).sum() - means.size * np.log(len(rows)))
        return criterion, centres.view(np.complex128) + origin, likelihoods


def _log_sum(logs: Floats) -> Floats:
    """SciPy's `logsumexp` of each column, without the checks that take most of its time."""
    greatest = logs.max(axis=0)
    return np.asarray(greatest + np.log(np.exp(logs - greatest).sum(axis=0)))


def supervised_destinations(train: Tracks, destinations: pd.Series, test: Tracks, seed: int) -> pd.DataFrame:
    """Probabilities from trees on positions and velocities, trained on the truth: a rough ceiling, not a rival."""

    def features(tracks: Tracks) -> Floats:
        path = positions(tracks, tracks.durations[:, None] - [0.0, 0.4, 1.5, 1e9])
        ways = np.sign(path[:, :1] - path[:, 1:])
        return np.column_stack([path[:, 0], path[:, 3], ways, path[:, 0] - path[:, 1]]).view(np.float64)

    known = destinations.notna().to_numpy()
    trees = ExtraTreesClassifier(100, min_samples_leaf=3, random_state=seed)
    trees.fit(features(train[known]), destinations[known])
    return pd.DataFrame(trees.predict_proba(features(test)), columns=trees.classes_)


def _squared_distances(rows: Points, means: Points) -> Floats:
    a, b = (np.ascontiguousarray(paths - means[0, 0]).view(np.float64) for paths in (rows, means))
    return np.asarray(np.maximum((a**2).sum(axis=1)[:, None] - 2 * a @ b.T + (b**2).sum(axis=1), 0.0))
