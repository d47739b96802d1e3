"""The paths of bodies, with only the poses that a replay needs."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from passerby.core.arrays import Bools, Floats, Ints, changes, owners
from passerby.report.replay.excerpt import beginnings
from passerby.tracks import Encounters, Tracks
from passerby.tracks.paths import MAX_GAP

TRAIL = 4.0  # s of path behind each body
_STEP = 0.1  # s between the poses that are kept


class Trace(NamedTuple):
    """An unbroken path. `at` has a row of x, y for each time; the robot's also has its heading, unwrapped."""

    t: Floats
    at: Floats
    timeline: int = -1  # the timeline that a click on it selects
    person: str = ""  # whose true path it is

    def pose(self, t: float | Floats) -> Floats:
        """The row of `at` for a time, or a row for each of several times."""
        return np.transpose([np.interp(t, self.t, column) for column in self.at.T])


def present(traces: list[Trace], t: float) -> Iterator[Trace]:
    """The traces that have a pose at this time."""
    return (trace for trace in traces if trace.t[0] <= t <= trace.t[-1])


def traces_of_paths(paths: Tracks | Encounters, window: Floats, first_timeline: int) -> list[Trace]:
    """Each path's traces in the window. The paths' timelines are numbered from `first_timeline`."""
    timeline = owners(paths.lengths) + first_timeline
    steps = np.diff(paths.t, prepend=0.0)
    begins = changes(timeline) | (steps > max(MAX_GAP, 2 * np.median(np.append(steps[~changes(timeline)], 0))))
    return [Trace(paths.t[rows], paths.xy[rows], int(timeline[rows[0]])) for rows in _pieces(paths.t, begins, window)]


def traces_of_log(log: pd.DataFrame, window: Floats) -> list[Trace]:
    """The traces of a sorted `robot` or `truth` in the window."""
    t, at = log["t"].to_numpy(float), log[["x", "y"]].to_numpy(float)
    pieces = _pieces(t, beginnings(log), window)
    if "person" in log:
        return [Trace(t[rows], at[rows], person=str(log["person"].iloc[rows[0]])) for rows in pieces]
    if np.isfinite(heading := log["heading"].to_numpy(float)).all():
        at = np.c_[at, np.unwrap(heading)]
    return [Trace(t[rows], at[rows]) for rows in pieces]


def _pieces(t: Floats, begins: Bools, window: Floats) -> list[Ints]:
    """For each unbroken path in the window, its rows: one for each `_STEP`, and both ends of each rest."""
    ends = np.roll(begins, -1)
    before, after = np.where(begins, t, np.roll(t, 1)), np.where(ends, t, np.roll(t, -1))
    needed = begins | ends | changes(np.floor(t / _STEP)) | (after - t > _STEP)
    inside = (after >= window[0] - TRAIL) & (before <= window[1])
    rows = np.flatnonzero(inside & (needed | changes(inside) | np.roll(changes(inside), -1)))
    return np.split(rows, np.flatnonzero(changes(begins.cumsum()[rows])))[1:]
