"""What forecasts are trained and tested on: a split in time, fragments, and one window from each test track."""

from typing import NamedTuple

import numpy as np

from passerby.core.arrays import Bools, Floats, Ints, changes, norm, offsets_of, owners
from passerby.core.errors import InputError
from passerby.dynamics.forecasts.protocol import MAX_SECONDS, forecast_times
from passerby.tracks.paths import MAX_GAP, MIN_DISPLACEMENT, Tracks

TRAINING_SHARE = 0.7  # of the tracks, the earliest
FRAGMENT = 3.0  # m; about what a patrolling robot sees of a passer-by
_SLOW_RATE = 0.75  # s between poses, from which data are scored as is usual for ATC, at 1 Hz
_HORIZONS = (20.0, 12.0, 6.0, 3.0, 2.0, 1.0)  # s; the default is the longest that enough tracks last for
_ENOUGH, _ENOUGH_SHARES = 100, (0.05, 0.3)  # tracks that move; and the least and the most that is asked of them all
_JITTER = 0.05  # s by which a track may fall short of a window, since clocks are not exact


class Horizon(NamedTuple):
    """The seconds that a predictor is shown, that it must look ahead, and between positions."""

    observed: float
    seconds: float
    step: float

    @classmethod
    def suiting(cls, tracks: Tracks, observed: float | None, seconds: float | None, step: float | None) -> "Horizon":
        """Fill in what is None: 3 s and 20 s at 1 Hz for slow data, else 2 s and 6 s at 2 Hz; less for short tracks."""
        intervals = np.diff(tracks.t)[~changes(owners(tracks.lengths))[1:]]
        usual = cls(3.0, 20.0, 1.0) if len(intervals) and np.median(intervals) >= _SLOW_RATE else cls(2.0, 6.0, 0.5)
        step = min(usual.step, seconds or usual.step) if step is None else step
        durations = tracks.durations[tracks.moves()]
        share = np.clip(_ENOUGH / max(len(durations), 1), *_ENOUGH_SHARES)
        lasting = float(np.quantile(durations, 1 - share)) if len(durations) else 0.0
        if observed is None:
            observed = max(usual.observed if lasting >= 2 * usual.observed else usual.observed / 2, step)
        if seconds is None:
            seconds = next((s for s in _HORIZONS if s <= min(usual.seconds, lasting - observed)), _HORIZONS[-1])
            seconds = max(seconds, step)
        seconds = float(forecast_times(seconds, step)[-1])
        if not step <= observed <= MAX_SECONDS:
            raise InputError(f"the observed part must last from one step to {MAX_SECONDS:g} s, not {observed:g} s")
        return cls(float(forecast_times(observed, step)[-1]), seconds, step)

    @property
    def times(self) -> Floats:
        """The seconds ahead at which a forecast is scored."""
        return forecast_times(self.seconds, self.step)


class Windows(NamedTuple):
    """The observed part of some tracks, and what followed."""

    observed: Tracks
    future: Floats  # [track, time, xy]
    ends: Floats  # [track, xy]; where the whole track ended


def split_in_time(tracks: Tracks) -> tuple[Tracks, Tracks]:
    """The earlier tracks and the later ones. What the earlier did after the first later one began is cut off."""
    tracks, count = tracks[tracks.chronological()], int(TRAINING_SHARE * len(tracks))
    early, late = tracks[:count], tracks[count:]
    if not count or (start := late.t[0]) <= early.t[early.first[-1]] == early.t[0]:
        return early, late  # each track has a clock of its own
    lengths = np.bincount(owners(early.lengths), early.t <= start, count).astype(np.int64)
    return early.cut(np.zeros_like(lengths), lengths), late


def fragments(tracks: Tracks, seed: int) -> Tracks:
    """One random piece from each track, along which the person walks about `FRAGMENT` metres."""
    tracks = tracks[tracks.chronological()]
    steps = norm(np.diff(tracks.xy, axis=0, prepend=tracks.xy[:1])) * ~changes(owners(tracks.lengths))
    way = np.rint(steps * 1000 + 0.123).cumsum()  # whole millimetres, so that the origin has no effect
    latest = (way.searchsorted(way[tracks.last] - 1000 * FRAGMENT, "right") - 1).clip(tracks.first, tracks.last)
    start = np.random.default_rng(seed).integers(tracks.first, latest, endpoint=True)
    stop = way.searchsorted(way[start] + 1000 * FRAGMENT).clip(start, tracks.last)
    return tracks.cut(start - tracks.first, stop - start + 1)


def windows(tracks: Tracks, horizon: Horizon, seed: int) -> Windows:
    """One window from each track, at a random pose where the observed part moves 1 m and the horizon was recorded."""
    tracks = tracks[tracks.chronological()]
    track = owners(tracks.lengths)
    starts: Bools = changes(track)
    starts[1:] |= np.diff(tracks.t) > MAX_GAP
    piece, bounds = starts.cumsum() - 1, np.append(np.flatnonzero(starts), len(starts))
    first, last = bounds[piece], bounds[piece + 1] - 1
    clock = (np.diff(tracks.t, prepend=0.0) * ~starts + starts).cumsum()  # one rising time through all pieces

    def positions(rows: Ints, offsets: Floats) -> Floats:
        t = (clock[rows, None] + offsets).clip(clock[first[rows], None], clock[last[rows], None])
        return np.stack([np.interp(t, clock, axis) for axis in tracks.xy.T], axis=-1)

    before, after = clock - clock[first] + _JITTER, clock[last] - clock + _JITTER
    rows = np.flatnonzero((before >= horizon.observed) & (after >= horizon.seconds))
    if len(rows):
        moved = norm(positions(rows, np.array([-horizon.observed]))[:, 0] - tracks.xy[rows])
        rows = rows[moved >= MIN_DISPLACEMENT - 1e-6]
    if not len(rows):
        raise InputError(
            f"no test track moves {MIN_DISPLACEMENT:g} m in {horizon.observed:g} s and then lasts "
            f"{horizon.seconds:g} s more; try a shorter horizon, or a longer observed part"
        )
    counts = np.unique(track[rows], return_counts=True)[1]
    rows = rows[offsets_of(counts)[:-1] + np.random.default_rng(seed).integers(counts)]
    past = np.append(-forecast_times(horizon.observed, horizon.step)[::-1], 0.0)
    t, offsets = (tracks.t[rows, None] + past).ravel(), np.arange(len(rows) + 1) * len(past)
    observed = Tracks(tracks.ids[track[rows]], offsets, t, positions(rows, past).reshape(-1, 2))
    return Windows(observed, positions(rows, horizon.times), tracks.xy[tracks.last[track[rows]]])
