"""QTC_C states enriched with distance, speed and direction, and an encounter as its shares of time in them."""

import numpy as np

from passerby.core.arrays import Floats, Ints, Points, owners, ranges
from passerby.qsr.calculi.base import Frames
from passerby.qsr.qdc import qdc
from passerby.qsr.qtc import QTC_C
from passerby.tracks.paths import Encounters

STEP, SMOOTHING = 0.1, 0.3  # s between frames, and s averaged into each
HALL = qdc({"intimate": 0.45, "personal": 1.2, "social": 3.6, "public": np.inf}, "hall")  # Hall's zones, in m
_LAG = 6  # frames over which a movement is measured
_STILL = 0.1  # m/s; slower motion counts as none
_SPEEDS = np.array([_STILL, 0.25, 0.6])  # m/s between still, creeping, slow and brisk
_MOVED = 0.3  # m from the start, before there is an overall direction
_ANGLES = np.radians([30, 65, 115, 150])  # between the same way, oblique, square, oblique and opposite
_RECENT_FRAMES = 10  # the latest frames, which are counted again by themselves to show what is happening now


def _sector(a: Points, b: Points, defined: np.ndarray) -> Ints:
    """How two directions lie to each other, from 1 to 5; or 0 where that is not defined."""
    return np.asarray((_ANGLES.searchsorted(np.abs(np.angle(a * b.conj()))) + 1) * defined)


def enriched_states(frames: Encounters) -> tuple[Ints, Ints, list[tuple[Ints, int]]]:
    """For each frame but the first: its encounter and its number, and its state in each of several views.

    Each view is a product of a few relations, and comes with its number of states.
    """
    counts = np.maximum(frames.lengths - 1, 0)
    encounter, now = owners(counts), ranges(frames.first + 1, counts)
    first = frames.first[encounter]
    before = np.maximum(now - _LAG, first)
    both = frames.xy.view(np.complex128).T
    at, earlier, seconds = both[:, now], both[:, before], frames.t[now] - frames.t[before]
    steps, so_far = at - earlier, at - both[:, first]
    pair = Frames(at[0], at[1], earlier[0], earlier[1], _STILL * seconds)

    qtc = np.maximum(QTC_C.relate(pair), 0).astype(np.int64)
    radial, zone, speed = qtc // 9, HALL.relate(pair).astype(np.int64), _SPEEDS.searchsorted(np.abs(steps) / seconds)
    moving, moved, line = speed > 0, np.abs(so_far) > _MOVED, at[1] - at[0]
    heading = _sector(steps[0], steps[1], moving[0] & moving[1])
    course = _sector(so_far[0], so_far[1], moved[0] & moved[1])
    # Where each has the other, seen along its own overall way; the robot looks back down the same line.
    bearing = _sector(so_far, line * np.array([[1], [-1]]), moved)
    turned = _sector(steps, so_far, moving & moved)
    views = [
        (qtc, 81),
        (radial * 6 + heading, 54),
        (course * 3 + np.sign(np.abs(so_far[0]) - np.abs(so_far[1])).astype(np.int64) + 1, 18),
        (bearing[0] * 6 + bearing[1], 36),
        (np.minimum(turned[0], 3) * 4 + np.minimum(turned[1], 3), 16),
        (zone * 16 + speed[0] * 4 + speed[1], 64),
    ]
    return encounter, now - first, views


def time_shares(encounters: Encounters) -> Floats:
    """A row for each encounter: the root of its share of time in each state, overall and lately.

    The row of one that is too short to have a state is zero.
    """
    frames = encounters.localised().resample(STEP, SMOOTHING)
    encounter, number, views = enriched_states(frames)
    starts = np.cumsum([0, *(size for _, size in views)])
    cells = np.array([state for state, _ in views]) + starts[:-1, None] + encounter * starts[-1]
    shares = []
    for chosen in (number > 0, number >= frames.lengths[encounter] - _RECENT_FRAMES):
        counts = np.bincount(cells[:, chosen].ravel(), minlength=len(frames) * starts[-1]).reshape(
            len(frames), starts[-1]
        )
        shares.append(counts / np.bincount(encounter[chosen], minlength=len(frames)).clip(1)[:, None])
    return np.asarray(np.sqrt(np.hstack(shares)))


def distances(rows: Floats, others: Floats) -> Floats:
    """The Euclidean distance from each row of `time_shares` to each of the others, by one matrix product."""
    squares = (rows**2).sum(axis=1)[:, None] - 2 * (rows @ others.T) + (others**2).sum(axis=1)
    return np.asarray(np.sqrt(squares.clip(0)))
