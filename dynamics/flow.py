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
HORIZON = 3.0  # s that a target area looks ahead by default, which is a few metres of walking
STRIDE = 3  # frames between samples
_RECENT, _LONGER = 3, 15  # frames over which the two velocities are measured
_RECENT_WEIGHT, _LONGER_WEIGHT = 2.0, 3.0  # m of distance that a radian of each direction is worth
_SLOW = 0.6  # m/s; below this a direction counts for little, and someone near a landmark has arrived
_ARRIVED_WITHIN = 1.6  # m
_STILL = 0.2  # m/s
_LINKS, _VOTES = 13, 30  # similar samples that continue a track, and that vote on a new one
_CHAIN = 40  # tracks that one chain may pass through
_COLUMNS, _CACHED = 32, 8000  # landmarks, and values, that are worked on at once, to stay in the processor's cache

# The numbers below were tuned by hand.
_KERNEL_WIDTH = 0.8  # of the distance to the furthest neighbour, so that the kernel adapts to the density
_WIDEST_TURN = 1.8  # rad; a neighbour whose track ends further round than this went back, and is no continuation
_FULL_PROGRESS = 1.0  # m that a neighbour must go on, to count fully as a continuation
_STOP_PROGRESS = 0.25  # of full progress; where the neighbours go on less than this, a chain probably ends
_LEAST_STOP = 0.01  # the chance that a chain ends at any link, so that loops die out
_LEAST_ONWARD = 0.1  # the weight that a neighbour keeps even if it does not go on
_OFF_COURSE = 1.8  # per rad²; how fast a landmark's prior falls with its angle from the heading
_SURE_SPEED, _SURE_DISTANCE = 1.0, 1.0  # m/s and m; below these, that angle is noisy and counts for less
_NEAR, _DISTANCE_POWER = 0.5, 3  # m, and no unit; the prior falls as this power of the distance plus `_NEAR`

# Votes are calibrated by a power, whose logarithm is the sum of `Flow.calibration_features` with these weights. They
# had the least log loss on true destinations, in offices and halls with 100 to 5,000 training tracks.
# benchmarks/tuning/destination_calibration.py makes such a fit.
CALIBRATION_WEIGHTS = {"constant": -0.17, "halts": 0.38, "voters": 0.35, "landmarks": -0.1, "way": -0.58, "links": 0.2}
CALIBRATION_FLOOR = 1e-3  # chance that is spread over all landmarks first, since none is impossible
_LONGEST_WAY = 20.0  # m; those places had hardly any longer, so the power falls no further


class Samples(NamedTuple):
    """Samples of some tracks, in order of track and time.

    Attributes:
        track: the number of each sample's track.
        at: its position as x + iy, in metres.
        velocity: its velocity over the last 0.3 s, in m/s.
        trend: its velocity over the last 1.5 s, in m/s.
    """

    track: Ints
    at: Points
    velocity: Points
    trend: Points

    @classmethod
    def of(cls, frames: Tracks, latest: int | None = None) -> "Samples":
        """Take a sample every `STRIDE` frames, counting back from each track's last frame.

        Args:
            frames: tracks that are resampled with `STEP` and `SMOOTHING`.
            latest: the most samples to take from each track. By default all are taken.

        Returns:
            The samples. A track with fewer than two frames has none.
        """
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
        """The samples with each halt cut down to one, so that it does not outvote those who walk past."""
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
    """Guess destinations without learning, by favouring landmarks that are near and ahead.

    Args:
        samples: each person's position and velocity.
        landmarks: their positions as x + iy, in metres.

    Returns:
        Probabilities, with a row for each sample and a column for each landmark.
    """
    offset, velocity = landmarks - samples.at[:, None], samples.velocity[:, None]
    distance, angle = np.abs(offset), np.angle(offset * np.conj(velocity))
    sure_of_heading = np.minimum(np.abs(velocity) / _SURE_SPEED, 1.0)
    off_course = _OFF_COURSE * (angle * sure_of_heading) ** 2 * np.minimum(distance / _SURE_DISTANCE, 1.0)
    chances = np.exp(-off_course) / (distance + _NEAR) ** _DISTANCE_POWER
    return np.asarray(chances / chances.sum(axis=1, keepdims=True))


class Flow:
    """The absorbing Markov chain over a set of training samples.

    Args:
        samples: the samples of the training tracks.
        landmarks: the possible destinations as x + iy, in metres.
    """

    def __init__(self, samples: Samples, landmarks: Points) -> None:
        self.samples, self._landmarks = samples, landmarks
        self._tree = KDTree(samples.features)
        near_landmark = KDTree(np.c_[landmarks.real, landmarks.imag]).query(np.c_[samples.at.real, samples.at.imag])[0]
        self._halts = (np.abs(samples.velocity) < _SLOW) & (near_landmark < _ARRIVED_WITHIN)
        self._piece = np.cumsum(changes(samples.track) | np.roll(self._halts, 1)) - 1  # tracks, cut at each halt
        self._last = offsets_of(np.bincount(self._piece))[1:] - 1  # the last sample of each piece
        weights, similar, stops = self._link_pieces()
        self._destinations, self._chains = self._follow_chains(weights, similar, stops)

    def _link_pieces(self) -> tuple[Floats, Ints, Floats]:
        """For each piece: the chances of going on from similar samples, those samples, and the chance of stopping."""
        at, last, ends = self.samples.at, self._last, self.samples.take(self._last)
        weights, similar = self._similar(ends.features, _LINKS)
        weights *= self._piece[similar] != np.arange(len(last))[:, None]
        their_end = last[self._piece[similar]]
        way = (at[their_end] - ends.at[:, None]) * np.conj(np.sign(ends.velocity))[:, None]
        further = np.minimum(np.abs(way), np.abs(at[their_end] - at[similar]))  # m, round corners too
        further *= np.abs(np.angle(way)) < _WIDEST_TURN
        onward = np.where(self._halts[their_end], 1.0, (further / _FULL_PROGRESS).clip(0, 1))
        progress = (weights * onward).sum(axis=1) / (weights.sum(axis=1) + 1e-12)
        stops = np.where(self._halts[last], 1.0, np.exp(-((progress / _STOP_PROGRESS) ** 2)).clip(_LEAST_STOP))[:, None]
        weights *= onward + _LEAST_ONWARD
        weights *= (1 - stops) / (weights.sum(axis=1, keepdims=True) + 1e-12)
        return weights, similar, stops

    def _follow_chains(self, weights: Floats, similar: Ints, stops: Floats) -> tuple[Floats, Floats]:
        """For each piece: the chance of each landmark; and the chance of ending in a halt, with the mean links."""
        pieces, halts = len(self._last), self._halts[self._last]
        starts = np.arange(pieces + 1) * similar.shape[1]
        links = sparse.csr_array((weights.ravel(), self._piece[similar].ravel(), starts), shape=(pieces, pieces))
        links.eliminate_zeros()
        destinations = np.empty((pieces, len(self._landmarks)))
        for rows in np.array_split(np.arange(pieces), destinations.size // _CACHED + 1):
            destinations[rows] = landmarks_ahead(self.samples.take(self._last[rows]), self._landmarks)
        for first in range(0, len(self._landmarks), _COLUMNS):
            part = np.ascontiguousarray(destinations[:, first : first + _COLUMNS])
            stopping = stops * part
            for _ in range(_CHAIN):
                part = links @ part
                part += stopping
            destinations[:, first : first + _COLUMNS] = part
        halted, chained = halts.astype(np.float64), np.zeros(pieces)
        for _ in range(_CHAIN):
            halted, chained = stops[:, 0] * halts + links @ halted, links @ (chained + 1)
        return destinations, np.column_stack([halted, chained])

    def destinations(self, ends: Samples) -> Floats:
        """Let similar training samples vote on where people are going.

        Args:
            ends: the last sample of each person.

        Returns:
            Each landmark's share of the votes, with a row for each person. `probabilities` calibrates them.
        """
        return self._votes(*self._similar(ends.features, _VOTES))

    def _votes(self, weights: Floats, similar: Ints) -> Floats:
        pieces = self._piece[similar]
        if pieces.size * len(self._landmarks) <= _CACHED:  # a sparse matrix takes longer to make than this takes
            chances = np.einsum("ns,nsl->nl", weights, self._destinations[pieces])
        else:
            cells = weights.ravel(), pieces.ravel(), np.arange(len(pieces) + 1) * pieces.shape[1]
            chances = sparse.csr_array(cells, shape=(len(pieces), len(self._last))) @ self._destinations
        return np.asarray(chances / chances.sum(axis=1, keepdims=True))

    def probabilities(self, ends: Samples) -> Floats:
        """`destinations`, calibrated by how well founded each person's votes are. The order stays the same."""
        voters = self._similar(ends.features, _VOTES)
        votes = self._votes(*voters)
        log_power = (self._foundation(ends, votes, *voters) * list(CALIBRATION_WEIGHTS.values())).sum(axis=1)
        return scaled(votes, np.exp(log_power)[:, None], CALIBRATION_FLOOR)

    def calibration_features(self, ends: Samples, votes: Floats) -> Floats:
        """Measure how well founded each person's votes are.

        Args:
            ends: the last sample of each person.
            votes: their `destinations`.

        Returns:
            A row for each person, in the order of `CALIBRATION_WEIGHTS`: 1, the share of chains that end in a halt
            that was seen, and the logarithms of the tracks that vote, of the landmarks, of the metres still to go,
            and of the links in those metres.
        """
        return self._foundation(ends, votes, *self._similar(ends.features, _VOTES))

    def _foundation(self, ends: Samples, votes: Floats, weights: Floats, similar: Ints) -> Floats:
        halted, links = np.einsum("ns,nse->en", weights, self._chains[self._piece[similar]])
        track = self.samples.track[similar]
        voters = 1 / np.einsum("ni,nj,nij->n", weights, weights, track[:, :, None] == track[:, None])  # effective
        way = np.minimum((votes * np.abs(self._landmarks - ends.at[:, None])).sum(axis=1), _LONGEST_WAY)
        ones = np.ones(len(votes))
        landmarks = ones * np.log(len(self._landmarks))
        return np.column_stack([ones, halted, np.log(voters), landmarks, np.log1p(way), np.log1p(links)])

    def _similar(self, features: Floats, count: int) -> tuple[Floats, Ints]:
        distances, rows = nearest(self._tree, features, count)
        weights = np.exp(-((distances / (_KERNEL_WIDTH * distances[:, -1:] + 1e-9)) ** 2))
        return weights / weights.sum(axis=1, keepdims=True), rows
