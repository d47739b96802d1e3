"""The part of a dataset that a replay shows: a window of time, less the stretches in which nothing moves."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from passerby.core.arrays import Bools, Floats, changes, norm, owners
from passerby.core.errors import reading
from passerby.tracks import Dataset, Encounters, InputError, Tracks, as_paths
from passerby.tracks.paths import Paths

DAY = 86400.0  # s
_UNCUT_SECONDS = 180.0  # s; a window up to this long plays without a cut
MOVES = 0.5  # m that a track must get from its first pose; the tracker's noise moves it less
_MOST_HOURS = 4  # that one replay may play
_MIN_TRUE_SPEED, _MIN_SEEN_SPEED = 0.1, 0.2  # m/s above which a true path moves, and a seen one
_LONG_TRACK = 10.0  # s; a longer track may be of someone who mostly stands
_MARGIN = 2.0  # s shown before and after each movement
PAUSE = 0.5  # s shown before and after an encounter that was recorded apart
_DEFAULT_SECONDS, _APART_SECONDS = 600.0, 3600.0  # s that play by default; and of such encounters, which cost little
_MAX_TRACKS = 500  # moving tracks that a default window is to hold at most, on average


@dataclass(frozen=True, eq=False)
class Excerpt:
    """The part of a dataset that is replayed. `clips` has a row of start and end (s) for each stretch that plays."""

    dataset: Dataset  # with `robot` and `truth` only from a day before the window to a day after
    whole: Dataset
    tracks: Tracks  # all of them
    encounters: Encounters | None  # all of the dataset's own
    clips: Floats
    apart: bool  # encounters without a robot's log, each with its own place and time, which are laid end to end
    opens_anywhere: bool  # nobody asked for its start, so the page may open where there is something to see

    @classmethod
    def of(cls, dataset: Dataset, start: float | None, end: float | None, seconds: float | None = None) -> Self:
        """Cut an excerpt from `start` to `end` (s).

        With only one limit, it holds `seconds` of movement from or up to that limit. With neither, it begins where
        the robot saw most. An episode is never cut, since the waiting matters in it too.
        """
        if not all(np.isfinite(limit) for limit in (start, end) if limit is not None):
            raise InputError("the start and the end must be numbers of seconds")
        if start is not None and end is not None and start >= end:
            raise InputError(f"the start, {start:g} s, must come before the end, {end:g} s")
        own = as_paths(dataset, Encounters) if "encounters" in dataset and dataset.rows("encounters") else None
        apart = own is not None and "robot" not in dataset
        if own is not None and apart:
            own = _end_to_end(own)
            tracks = Tracks(own.ids, own.offsets, own.t, own.xy[:, :2])
        else:
            tracks = as_paths(dataset, Tracks)
        asked = np.array([-np.inf if start is None else start, np.inf if end is None else end])
        if is_episode(dataset):
            logs, clips = _uncut(dataset, asked)
        else:
            logs, clips = _movement(dataset, tracks, own, apart, asked, seconds)
        if not len(clips):
            raise nothing_to_show(tracks)
        if (hours := np.diff(clips).sum() / 3600) > _MOST_HOURS:
            raise InputError(f"that window has {hours:.1f} hours of movement, and the limit is {_MOST_HOURS}")
        opens_anywhere = start is None and not is_episode(dataset) and "episode" not in dataset.manifest
        return cls(
            replace(dataset, tables={**dataset.tables, **logs}), dataset, tracks, own, clips, apart, opens_anywhere
        )

    @property
    def window(self) -> Floats:
        """The first time and the last."""
        return self.clips.ravel()[[0, -1]]

    @property
    def seconds(self) -> float:
        """How long it plays."""
        return float(np.diff(self.clips).sum())

    def time_at(self, played: Floats) -> Floats:
        """The data's time after so many seconds of playing."""
        return np.asarray(np.interp(played, _played(self.clips), self.clips.ravel()))

    def played_at(self, t: Floats) -> Floats:
        """The seconds of playing after which each of the data's times is reached."""
        return np.asarray(np.interp(t, self.clips.ravel(), _played(self.clips)))

    def shows(self, paths: Paths) -> Bools:
        """Which of the paths have a part in a clip."""
        first, last = spans(paths).T
        return np.asarray(self.clips[:, 0].searchsorted(last, "right") > self.clips[:, 1].searchsorted(first))


def is_episode(dataset: Dataset) -> bool:
    """Whether an environment recorded the data."""
    return dataset.manifest.get("source") == "episode" and "robot" in dataset


def _uncut(dataset: Dataset, asked: Floats) -> tuple[dict[str, pd.DataFrame], Floats]:
    """An episode's logs and its one clip, which leaves out the time before the first action."""
    logs = {name: _rows(dataset, name, asked) for name in ("robot", "truth") if name in dataset}
    with reading("the manifest's outcome", AttributeError, TypeError, ValueError):
        start = float(dataset.manifest.get("outcome", {}).get("start", logs["robot"]["t"].min()))
    return logs, _within(np.array([[start, logs["robot"]["t"].max()]]), asked)


def _movement(
    dataset: Dataset, tracks: Tracks, own: Encounters | None, apart: bool, asked: Floats, seconds: float | None
) -> tuple[dict[str, pd.DataFrame], Floats]:
    """The logs around the window, and the clips in which something moves. A limit that was not `asked` is infinite."""
    has_start, has_end = np.isfinite(asked)
    seen = spans(tracks) + np.array([-PAUSE, PAUSE]) if apart else _seen_moving(tracks)
    seconds = seconds or (_APART_SECONDS if apart else _default_seconds(tracks, seen))
    followed = None if apart else own or _of_people(tracks, dataset)
    window = _narrowed(asked, seen, seconds, followed)
    logs = {name: _rows(dataset, name, window) for name in ("robot", "truth") if name in dataset and not apart}
    moves = [] if apart else [_padded(np.concatenate([spans(own or tracks[:0]), *map(_movements, logs.values())]))]
    times = np.concatenate([(seen if apart else spans(tracks)).ravel(), *(log["t"] for log in logs.values())])
    held = np.array([max(window[0], times.min(initial=np.inf)), min(window[1], times.max(initial=-np.inf))])
    clips = _within(seen if apart else _merged(np.concatenate([seen, *moves])), held)
    is_short = window is asked and held[1] - held[0] <= _UNCUT_SECONDS
    if not apart and (is_short or not (len(clips) or has_start or has_end)):
        return logs, _within(np.array([[held[0], held[0] + _UNCUT_SECONDS]]), held)
    if not len(clips) or is_short or (has_start and has_end):
        return logs, clips
    if followed and not (has_start or has_end) and np.diff(clips).sum() > seconds:
        clips = _within(clips, np.array([_busiest(followed, seconds, clips), np.inf]))
    return logs, _last(clips, seconds) if has_end else _first(clips, seconds)


def _of_people(tracks: Tracks, dataset: Dataset) -> Tracks:
    """The tracks that move, less those that are known to be false."""
    tracks = tracks[tracks.displacement() >= MOVES]
    if "labels" not in dataset or "is_false" not in (labels := dataset.labels):
        return tracks
    return tracks[~pd.Index(tracks.ids).isin(labels["track"][labels["is_false"].eq(True).fillna(False)])]


def spans(paths: Paths) -> Floats:
    """A row of first and last time for each path."""
    return np.column_stack([paths.t[paths.first], paths.t[paths.last]])


def nothing_to_show(tracks: Tracks) -> InputError:
    """The error for an empty window, which says where to look instead."""
    known = f"; the tracks run from {tracks.t.min():.0f} to {tracks.t.max():.0f} s" if len(tracks) else ""
    return InputError(f"nothing moves at that time{known}")


def _end_to_end(encounters: Encounters) -> Encounters:
    slots = encounters.durations + 2 * PAUSE
    shift = slots.cumsum() - slots + PAUSE - encounters.t[encounters.first]
    return replace(encounters, t=encounters.t + shift.repeat(encounters.lengths))


def _default_seconds(tracks: Tracks, seen: Floats) -> float:
    """Less in a crowd, since the page's size goes by the tracks."""
    rate = (tracks.displacement() >= MOVES).sum() / max(np.diff(seen).sum(), 1.0)
    return float(max(_MAX_TRACKS / rate, 60.0)) if rate * _DEFAULT_SECONDS > _MAX_TRACKS else _DEFAULT_SECONDS


def _narrowed(window: Floats, seen: Floats, seconds: float, paths: Paths | None) -> Floats:
    """A missing limit is where the tracks alone have moved for long enough, so that little of a long log is read.

    With neither limit, it begins where these `paths` are busiest.
    """
    (start, end), seen = window, _within(seen, window)
    if np.isfinite(window).all() or np.diff(seen).sum() <= seconds or np.ptp(seen) <= _UNCUT_SECONDS:
        return window
    if np.isfinite(end):
        return np.array([_last(seen, seconds)[0, 0], end])
    if paths and not np.isfinite(start):
        start = min(
            _busiest(paths, seconds, np.array([[seen.min() - _MARGIN, seen.max()]])), _last(seen, seconds)[0, 0]
        )
    return np.array([start, _first(_within(seen, np.array([start, end])), seconds)[-1, 1]])


def _busiest(paths: Paths, seconds: float, clips: Floats) -> float:
    """The start of the `seconds` of these clips in which the paths cover most ground. It is just before a path."""
    starts, ground = paths.t[paths.first], paths.displacement()
    order = np.argsort(starts)
    order = order[(starts[order] >= clips.min()) & (starts[order] < clips.max())]
    if not len(order):
        return float(clips.min())
    played, ground = np.interp(starts[order], clips.ravel(), _played(clips)), np.append(0, ground[order].cumsum())
    return float(starts[order][(ground[played.searchsorted(played + seconds)] - ground[:-1]).argmax()] - _MARGIN)


def _played(clips: Floats) -> Floats:
    """The seconds that have been played at the start and at the end of each clip."""
    return np.append(0, np.diff(clips).cumsum()).repeat(2)[1:-1]


def _seen_moving(tracks: Tracks) -> Floats:
    """All of each short track that moves, and those seconds of a long one in which it does."""
    is_long = tracks.durations > _LONG_TRACK
    frames = tracks[is_long].resample(1.0, 1.0)
    moves = (norm(np.diff(frames.xy, axis=0)) > _MIN_SEEN_SPEED * np.diff(frames.t)) & ~changes(owners(frames.lengths))[
        1:
    ]
    short = spans(tracks)[~is_long & (tracks.displacement() >= MOVES)]
    stretches = _padded(np.concatenate([short, np.c_[frames.t[:-1], frames.t[1:]][moves]]))
    return _within(stretches, np.array([tracks.t.min(initial=np.inf), tracks.t.max(initial=-np.inf)]))


def _rows(dataset: Dataset, name: str, window: Floats) -> pd.DataFrame:
    """A log by body and time, with a day on either side, which holds both ends of any rest."""
    source, low, high = dataset.tables[name], window[0] - DAY, window[1] + DAY
    if isinstance(source, Path):
        with reading(source, ValueError):
            rows = pq.read_table(source, filters=[("t", ">=", low), ("t", "<=", high)], pre_buffer=False).to_pandas()
    else:
        rows = source[source["t"].between(low, high)]
    rows = rows.dropna(subset=["t", "x", "y"])
    return rows.sort_values(["person", "t"] if "person" in rows else "t", ignore_index=True)


def beginnings(log: pd.DataFrame) -> Bools:
    """The rows of a sorted `robot` or `truth` that do not go on from the row before."""
    begins = changes(pd.factorize(log["person"])[0] if "person" in log else np.zeros(len(log)))
    if "leaves" in log:
        begins[1:] |= log["leaves"].to_numpy(bool)[:-1]
    return begins


def _movements(log: pd.DataFrame) -> Floats:
    t, xy = log["t"].to_numpy(float), log[["x", "y"]].to_numpy(float)
    moves = (norm(np.diff(xy, axis=0)) > _MIN_TRUE_SPEED * np.diff(t)) & ~beginnings(log)[1:]
    return np.asarray(np.c_[t[:-1], t[1:]][moves])


def _padded(stretches: Floats) -> Floats:
    return _merged(stretches + np.array([-_MARGIN, _MARGIN]))


def _merged(stretches: Floats) -> Floats:
    starts, ends = np.sort(stretches, axis=0).T
    opens = np.append(True, starts[1:] > ends[:-1])[: len(starts)]
    return np.column_stack([starts[opens], ends[np.roll(opens, -1)]])


def _within(clips: Floats, window: Floats) -> Floats:
    clips = np.c_[np.maximum(clips[:, 0], window[0]), np.minimum(clips[:, 1], window[1])]
    return np.asarray(clips[clips[:, 1] > clips[:, 0]])


def _first(clips: Floats, seconds: float) -> Floats:
    played = np.diff(clips).cumsum()
    last = min(int(played.searchsorted(seconds)), len(clips) - 1)
    return _within(clips, np.array([-np.inf, clips[last, 1] - max(played[last] - seconds, 0)]))


def _last(clips: Floats, seconds: float) -> Floats:
    return -_first(-clips[::-1, ::-1], seconds)[::-1, ::-1]
