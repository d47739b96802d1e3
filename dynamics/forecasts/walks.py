"""Tracks as a forecaster reads them: positions at a steady rate, and how a person was moving at each."""

from typing import Any, NamedTuple

import numpy as np

from passerby.core.arrays import Floats, Ints, Points, changes, offsets_of, owners, points, ranges
from passerby.core.errors import InputError
from passerby.core.files.models import StoredModel
from passerby.core.jit import jitable, kernel
from passerby.dynamics import flow
from passerby.tracks.paths import MAX_GAP, Tracks

STEP = 0.5  # s between positions; about one step of a walker
SPANS = (0.5, 1.0, 2.0)  # s over which the latest velocity, the velocity and the trend are measured
LATEST, VELOCITY, TREND = range(3)
_SLACK = 0.05  # s; a clock's jitter does not cost a walk its first position
_SHORTEST_SPAN = 0.2  # s; a velocity over less is mostly noise, and is scaled down
_JUMP = 6.0  # m/s; a faster step is a tracker's error, and cuts a walk in two


class Walks(NamedTuple):
    """Unbroken pieces of tracks, one after another, with a position each `STEP` seconds."""

    lengths: Ints
    at: Points

    @classmethod
    def of(cls, tracks: Tracks) -> "Walks":
        """Cut the tracks at gaps and jumps. A piece that lasts less than a step is dropped."""
        starts = changes(owners(tracks.lengths))
        starts[1:] |= np.diff(tracks.t) > MAX_GAP
        offsets = np.append(np.flatnonzero(starts), len(starts))
        first, last = offsets[:-1], offsets[1:] - 1
        lengths = ((tracks.t[last] - tracks.t[first] + _SLACK) / STEP + 1e-4).astype(np.int64) + 1
        at = np.empty(lengths.sum(), np.complex128)
        _resample(first, last, lengths, np.ascontiguousarray(tracks.t, np.float64), points(tracks.xy), at)
        starts = changes(owners(lengths))
        starts[1:] |= np.abs(np.diff(at)) > _JUMP * STEP
        lengths = np.diff(np.append(np.flatnonzero(starts), len(at)))
        return cls(lengths[lengths > 1], at[(lengths > 1).repeat(lengths)])

    @classmethod
    def joined(cls, parts: list["Walks"]) -> "Walks":
        """The walks of each part in turn."""
        return cls(*map(np.concatenate, zip(NO_WALKS, *parts, strict=True)))

    def arrays(self) -> dict[str, Any]:
        """As a model file holds them."""
        return {"walk_lengths": self.lengths, "walks": self.at}

    @classmethod
    def restored(cls, stored: StoredModel, samples: flow.Samples) -> "Walks":
        """The inverse of `arrays`. A file of format 1 has only its samples, from which halts are missing."""
        if "walks" not in stored:
            lengths = np.bincount(samples.track)
            return cls.of(_steady_tracks(lengths, samples.at, flow.STRIDE * flow.STEP))
        if ((lengths := stored.array("walk_lengths", int, -1)) < 2).any():
            raise InputError("the model is damaged: its walk_lengths do not fit the rest")
        return cls(lengths, stored.array("walks", complex, sum(lengths.tolist())))

    def tracks(self) -> Tracks:
        """The walks as tracks that each begin at time 0."""
        return _steady_tracks(self.lengths, self.at, STEP)

    def motion(self) -> Points:
        """A row for each position, with its velocity over each of `SPANS`. A walk's first takes that of its second."""
        first = offsets_of(self.lengths)[:-1].repeat(self.lengths)[:, None]
        row = np.maximum(np.arange(len(self.at))[:, None], first + 1)
        earlier = np.maximum(row - np.rint(np.divide(SPANS, STEP)).astype(np.int64), first)
        return np.asarray((self.at[row] - self.at[earlier]) / (STEP * (row - earlier)))


NO_WALKS = Walks(np.zeros(0, np.int64), np.zeros(0, np.complex128))


def _steady_tracks(lengths: Ints, at: Points, step: float) -> Tracks:
    t = np.asarray(step * ranges(np.zeros_like(lengths), lengths), np.float64)
    return Tracks(np.arange(len(lengths)), offsets_of(lengths), t, np.c_[at.real, at.imag])


def last_motion(tracks: Tracks) -> tuple[Points, Points]:
    """Each track's last position, and its velocities as in `Walks.motion`. One pose alone is standing still."""
    at, motion = points(tracks.xy), np.empty((len(tracks), len(SPANS)), np.complex128)
    _last_motion(tracks.offsets, np.ascontiguousarray(tracks.t, np.float64), at, motion)
    return at[tracks.last], motion.round(6)


@kernel
def _resample(first: Ints, last: Ints, lengths: Ints, t: Floats, poses: Points, at: Points) -> None:
    done = 0
    for walk in range(len(first)):
        row = end = last[walk]
        for back in range(lengths[walk]):
            row, position = _earlier(t, poses, first[walk], row, end, back * STEP)
            at[done + lengths[walk] - 1 - back] = position
        done += lengths[walk]


@kernel
def _last_motion(offsets: Ints, t: Floats, poses: Points, motion: Points) -> None:
    for track in range(len(motion)):
        first = row = last = offsets[track + 1] - 1
        while first > offsets[track] and t[last] - t[first] < SPANS[TREND] and t[first] - t[first - 1] <= MAX_GAP:
            first -= 1
        for column in range(len(SPANS)):
            seconds = min(SPANS[column], t[last] - t[first])
            row, position = _earlier(t, poses, first, row, last, seconds)
            motion[track, column] = (poses[last] - position) * (1 / max(seconds, _SHORTEST_SPAN))


@jitable
def _earlier(t: Floats, poses: Points, first: int, row: int, last: int, seconds: float) -> tuple[int, complex]:
    """The position so long before the pose `last`; and the row at or before it, which is sought back from `row`."""
    while row > first and t[last] - t[row] < seconds:
        row -= 1
    if row == last:
        return row, poses[row]
    share = max(t[last] - t[row] - seconds, 0.0) / (t[row + 1] - t[row])
    return row, poses[row] + (poses[row + 1] - poses[row]) * share
