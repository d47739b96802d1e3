"""Training walks, indexed so that moments like a person's present, and continuations of each walk, are found."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from passerby.core.arrays import Floats, Ints, Points, changes, offsets_of, owners
from passerby.dynamics.forecasts.settings import ForecasterSettings
from passerby.dynamics.forecasts.walks import LATEST, STEP, TREND, VELOCITY, Walks

PARTICLES = 88  # for each person; the time of a forecast grows with them
LINKS = 24  # moments of other walks from which a walk may be continued
_SLACK = 1.5  # how inexact the search may be, as scipy's `eps`; it is far quicker, and no less accurate
_FRAGMENTS = 5.0  # m; where the usual walk is shorter, walks also count backwards. Whole ones gain nothing by it
_SPACING, _FRAGMENT_SPACING = 0.75, 0.5  # m between a walk's indexed moments, so that analogues come from many walks
_STANDING = 0.15  # m/s at which time counts towards that spacing, so that a halt has some too
_LEAST_PROGRESS = 0.5  # m; less than this past a walk's end never counts fully as going on


class Library(NamedTuple):
    """The training walks as compiled code reads them."""

    at: Points  # of each moment
    motion: Points
    walk: Ints
    last: Ints  # of each walk: its last moment
    weight: Floats
    links: Ints  # the moments that may continue it, and then -1
    progress: Floats  # how far other walks go past its end, from 0 to 1


class Analogues:
    """Finds the moments of these walks that are most like a person's present."""

    def __init__(self, walks: Walks, settings: ForecasterSettings) -> None:
        self._settings, weight, original = settings, np.ones(len(walks.lengths)), np.arange(len(walks.lengths))
        ends = offsets_of(walks.lengths)
        usual = float(np.median(np.abs(walks.at[ends[1:] - 1] - walks.at[ends[:-1]]))) if len(weight) else 0.0
        if usual < _FRAGMENTS:
            walks = Walks.joined([walks, Walks(walks.lengths[::-1], walks.at[::-1])])
            weight, original = np.append(weight, weight * settings.reverse_weight), np.append(original, original[::-1])
        at, motion, walk, last = walks.at, walks.motion(), owners(walks.lengths), offsets_of(walks.lengths)[1:] - 1
        way = np.cumsum(np.abs(motion[:, VELOCITY]) + _STANDING) * STEP
        way -= way[last - walks.lengths + 1][walk]
        spaced = changes(walk, (way / (_FRAGMENT_SPACING if usual < _FRAGMENTS else _SPACING) + 1e-4).astype(np.int64))
        rows = np.flatnonzero(spaced & (np.arange(len(at)) < last[walk]))
        self._tree = KDTree(self._features(at[rows], motion[rows]), leafsize=32, balanced_tree=False)
        self._rows = np.append(rows, -1)  # the tree numbers a missing neighbour as one past its last
        links = self.nearest(at[last], motion[last], LINKS)[1]
        links[original[walk[links]] == original[:, None]] = -1
        links = np.take_along_axis(links, np.argsort(links < 0, axis=1, kind="stable"), axis=1)
        full = max(settings.full_progress * usual, _LEAST_PROGRESS)
        progress = self._progress(at, motion[last, VELOCITY], last, last[walk[links]], links, full)
        self.library = Library(at, motion, walk, last, weight, links, progress)

    def nearest(self, at: Points, motion: Points, count: int = PARTICLES) -> tuple[Floats, Ints]:
        """For each person: the distances to analogues and their moments, nearest first; then infinity and -1."""
        found = self._tree.query(
            self._features(at, motion), count, eps=_SLACK, distance_upper_bound=self._settings.reach
        )
        return found[0], self._rows[found[1]]

    def _features(self, at: Points, motion: Points) -> Floats:
        """Six numbers in metres, in which near means alike."""
        settings, rows = self._settings, np.empty((len(at), 3), np.complex128)
        rows[:, 0], velocities = at, motion[:, VELOCITY : TREND + 1].copy()
        velocities[:, 0] += settings.latest_share * (motion[:, LATEST] - motion[:, VELOCITY])
        weights = (settings.velocity_weight, settings.trend_weight) / np.hypot(np.abs(velocities), settings.slow)
        rows[:, 1:] = velocities * weights
        return rows.view(np.float64)

    def _progress(self, at: Points, velocity: Points, last: Ints, their_last: Ints, links: Ints, full: float) -> Floats:
        """Where a sensor lost someone, other walks go further. At an exit, or the edge of its view, they end too."""
        further = ((at[their_last] - at[last, None]) * np.conj(np.sign(velocity))[:, None]).real / full
        longer = np.abs(at[their_last] - at[links]) / full
        progress = (np.minimum(further, longer).clip(0, 1) * (links >= 0)).sum(axis=1)
        return np.asarray(progress / (links >= 0).sum(axis=1).clip(1))
