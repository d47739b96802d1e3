"""Where people go next, learned by chaining partial tracks, without labels.

Each track is a line of samples: a position, with the recent and the longer-term direction. Where a track
ends, its person is taken to go on as the most similar samples of other tracks did, and so on, until they
halt by a landmark or reach the edge of what was ever seen. That is an absorbing Markov chain over tracks.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from passerby.core.arrays import Floats, Ints, Points, changes, offsets_of, owners, points, ranges
from passerby.core.calibration import scaled
from passerby.tracks.paths import Tracks

STEP, SMOOTHING = 0.1, 0.24  # s; the frames that samples are taken from
STRIDE = 3  # frames between samples
_RECENT, _LONGER = 3, 15  # frames over which the two velocities are measured
_RECENT_WEIGHT, _LONGER_WEIGHT = 2.0, 3.0  # m of distance that a radian of each direction is worth
_SLOW = 0.6  # m/s; below this a direction counts for little, and someone near a landmark has arrived
_ARRIVED_WITHIN = 1.6  # m
_STILL = 0.2  # m/s
_LINKS, _VOTES = 13, 30  # similar samples that continue a track, and that judge a new one
_CHAIN = 40  # tracks that one chain may pass through
# The votes are calibrated by a power, whose logarithm is a constant plus a term for each of: the share of chains that
# end in a halt that was seen, and the logarithms of the tracks that vote, of the landmarks, of the metres still to go
# and of the links in those metres. The weights had the least log loss on true destinations, in offices and halls with
# 100 to 5,000 training tracks.
_POWER, _BY_HALTS, _BY_VOTERS, _BY_LANDMARKS, _BY_WAY, _BY_LINKS = -0.17, 0.38, 0.35, -0.1, -0.58, 0.2
_LONGEST_WAY = 20.0  # m; those places had hardly any longer, so the power falls no further
_FLOOR = 1e-3  # chance that is spread over all landmarks first, since none is impossible


class Samples(NamedTuple):
    """Samples of some tracks, in order of track and time."""

    track: Ints
    at: Points
    velocity: Points
    trend: Points  # the velocity over a longer time

    @classmethod
    def of(cls, frames: Tracks, latest: int | None = None) -> "Samples":
        """Sample resampled tracks, counting back from each one's last frame; at most the `latest` so many."""
        counts = np.where(frames.lengths > 1, np.maximum((frames.lengths - 1) // STRIDE, 1), 0)
        counts = counts if latest is None else np.minimum(counts, latest)
        track, at = owners(counts), points(frames.xy)
        row, first = frames.last[track] + STRIDE * ranges(1 - counts, counts), frames.first[track]
        earlier = np.maximum(row - np.array([[_RECENT], [_LONGER]]), first)
        velocity, trend = (at[row] - at[earlier]) / (frames.t[row] - frames.t[earlier])
        return cls(track, at[row], velocity, trend)

    def take(self, rows: np.ndarray) -> "Samples":
        """Some of the samples."""
        return Samples(self.track[rows], self.at[rows], self.velocity[rows], self.trend[rows])

    def moving(self) -> "Samples":
        """With each stand cut down to one sample, so that it does not outvote those who walk past."""
        still = np.abs(self.velocity) < _STILL
        return self.take(~(still & np.roll(still, 1)) | changes(self.track))

    def latest(self) -> "Samples":
        """The last sample of each track."""
        return self.take(changes(self.track[::-1])[::-1])

    @property
    def features(self) -> Floats:
        """Six numbers in metres for each sample, in which near means alike."""
        rows = np.empty((len(self.at), 3), dtype=np.complex128)
        rows[:, 0] = self.at
        rows[:, 1] = self.velocity * (_RECENT_WEIGHT / np.hypot(np.abs(self.velocity), _SLOW))
        rows[:, 2] = self.trend * (_LONGER_WEIGHT / np.hypot(np.abs(self.trend), _SLOW))
        return rows.view(np.float64)


def nearest(tree: KDTree, rows: Floats, count: int) -> tuple[Floats, Ints]:
    """The distances and numbers of each row's nearest `count` points, or of all if there are fewer."""
    distances, numbers = tree.query(rows, min(count, tree.n))
    return distances.reshape(len(rows), -1), numbers.reshape(len(rows), -1)


def landmarks_ahead(samples: Samples, landmarks: Points) -> Floats:
    """With nothing learned: each landmark's chance of being the goal, by being near and being ahead."""
    offset, velocity = landmarks - samples.at[:, None], samples.velocity[:, None]
    distance, angle = np.abs(offset), np.angle(offset * np.conj(velocity))
    off_course = 1.8 * (angle * np.minimum(np.abs(velocity), 1.0)) ** 2 * np.minimum(distance, 1.0)
    chances = np.exp(-off_course) / (distance + 0.5) ** 3
    return np.asarray(chances / chances.sum(axis=1, keepdims=True))


class Flow:
    """The chain over a set of training samples."""

    def __init__(self, samples: Samples, landmarks: Points) -> None:
        self.samples, self._landmarks = samples, landmarks
        self._tree = KDTree(samples.features)
        near_landmark = KDTree(np.c_[landmarks.real, landmarks.imag]).query(np.c_[samples.at.real, samples.at.imag])[0]
        halts = (np.abs(samples.velocity) < _SLOW) & (near_landmark < _ARRIVED_WITHIN)
        self._piece = np.cumsum(changes(samples.track) | np.roll(halts, 1)) - 1  # tracks, cut at each halt
        last = offsets_of(np.bincount(self._piece))[1:] - 1
        ends = samples.take(last)

        weights, similar = self._similar(ends.features, _LINKS)
        weights *= self._piece[similar] != np.arange(len(last))[:, None]
        their_end = last[self._piece[similar]]
        way = (samples.at[their_end] - ends.at[:, None]) * np.conj(np.sign(ends.velocity))[:, None]
        onward = np.minimum(np.abs(way), np.abs(samples.at[their_end] - samples.at[similar])) * (
            np.abs(np.angle(way)) < 1.8
        )  # m further that each was seen to go, round corners too
        onward = np.where(halts[their_end], 1.0, onward.clip(0, 1))
        progress = (weights * onward).sum(axis=1) / (weights.sum(axis=1) + 1e-12)
        stops = np.where(halts[last], 1.0, np.exp(-((progress / 0.25) ** 2)).clip(0.01))[:, None]
        weights *= onward + 0.1
        weights *= (1 - stops) / (weights.sum(axis=1, keepdims=True) + 1e-12)

        starts = np.arange(len(last) + 1) * similar.shape[1]
        links = sparse.csr_array((weights.ravel(), self._piece[similar].ravel(), starts), shape=(len(last),) * 2)
        self._destinations = guess = landmarks_ahead(ends, landmarks)
        halted, chained = halts[last].astype(np.float64), np.zeros(len(last))
        for _ in range(_CHAIN):
            self._destinations = stops * guess + links @ self._destinations
            halted, chained = stops[:, 0] * halts[last] + links @ halted, links @ (chained + 1)
        self._chains = np.column_stack([halted, chained])  # from each piece: the chance of a halt, and the mean links

        # For looking a few seconds ahead, each piece is joined to one continuation, drawn by its weight.
        draws = np.random.default_rng(0).random((len(last), 1)) * weights.sum(axis=1, keepdims=True)
        drawn = similar[
            np.arange(len(last)), (weights.cumsum(axis=1) < draws).sum(axis=1).clip(max=similar.shape[1] - 1)
        ]
        self._next, self._halts = np.arange(len(halts)) + 1, halts
        self._next[last] = np.where(halts[last], last, drawn + (drawn != last[self._piece[drawn]]))

    def destinations(self, ends: Samples) -> Floats:
        """Each landmark's share of the votes on where these people are going. See also `probabilities`."""
        weights, similar = self._similar(ends.features, _VOTES)
        chances = np.einsum("ns,nsl->nl", weights, self._destinations[self._piece[similar]])
        return np.asarray(chances / chances.sum(axis=1, keepdims=True))

    def probabilities(self, ends: Samples) -> Floats:
        """`destinations`, calibrated by how well founded each person's votes are. The order stays the same."""
        weights, similar = self._similar(ends.features, _VOTES)
        halted, links = np.einsum("ns,nse->en", weights, self._chains[self._piece[similar]])
        votes, track = self.destinations(ends), self.samples.track[similar]
        voters = 1 / np.einsum("ni,nj,nij->n", weights, weights, track[:, :, None] == track[:, None])  # effective
        way = np.minimum((votes * np.abs(self._landmarks - ends.at[:, None])).sum(axis=1), _LONGEST_WAY)
        support = _BY_HALTS * halted + _BY_VOTERS * np.log(voters) + _BY_LANDMARKS * np.log(len(self._landmarks))
        power = np.exp(_POWER + support + _BY_WAY * np.log1p(way) + _BY_LINKS * np.log1p(links))
        return scaled(votes, power[:, None], _FLOOR)

    def futures(self, ends: Samples, seconds: float) -> tuple[Points, Floats]:
        """Places where each person may be after `seconds`, and their weights: one for each similar sample."""
        weights, rows = self._similar(ends.features, _VOTES)
        at, velocity = self.samples.at, self.samples.velocity
        # Each follows those who went before, but at their own pace; slow starters speed up.
        pace = (np.abs(ends.trend)[:, None] + 0.5) / (np.abs(self.samples.trend[rows]) + 0.5)
        steps = np.rint(seconds / (STRIDE * STEP) * pace.clip(0.6, 1.6))
        offset = ends.at[:, None] - at[rows]
        for step in range(int(steps.max(initial=0))):
            later = np.where(step < steps, self._next[rows], rows)
            unseen = (later == rows) & (step < steps) & ~self._halts[rows]
            offset = offset * 0.9 + unseen * velocity[rows] * (STRIDE * STEP)
            rows = later
        return at[rows] + offset, weights

    def _similar(self, features: Floats, count: int) -> tuple[Floats, Ints]:
        distances, rows = nearest(self._tree, features, count)
        weights = np.exp(-((distances / (0.8 * distances[:, -1:] + 1e-9)) ** 2))
        return weights / weights.sum(axis=1, keepdims=True), rows
