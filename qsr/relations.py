"""Raw relations, frame by frame, between everything that is present together."""

import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from passerby.qsr.calculi import as_calculus
from passerby.qsr.calculus import Calculus, Frames, Points, points
from passerby.tracks.arrays import Floats, offsets_of
from passerby.tracks.errors import InputError
from passerby.tracks.paths import Encounters, Tracks
from passerby.tracks.world import as_landmarks

_BATCH = 1 << 18  # frames in one part of the table
_SAME_FRAME = 1e-6  # s; times this close are one frame


class _Pair(NamedTuple):
    """Two objects over their common frames."""

    names: tuple[Any, ...]  # the encounter if there is one, then a and b
    t: Floats
    a: Points
    b: Points


def relations(
    paths: Tracks | Encounters,
    calculus: Calculus | str,
    *,
    landmarks: pd.DataFrame | None = None,
    tolerance: float = 0.0,
) -> Iterator[pd.DataFrame]:
    """The table `t,a,b,relation` in parts, unsmoothed; `pandas.concat` joins them.

    It has both orders of each pair of tracks present together, and of each track and landmark. For
    encounters it has the human and the robot, and a column `encounter`. `tolerance` is metres per step.
    A relation of motion carries the time of the later frame.
    """
    calculus = as_calculus(calculus)
    if not 0 <= tolerance < math.inf:
        raise InputError(f"the tolerance must be 0 or more metres per step, not {tolerance}")
    if isinstance(paths, Encounters):
        pairs, columns = _encounter_pairs(paths), ["encounter", "a", "b"]
    else:
        pairs, columns = _track_pairs(paths, landmarks), ["a", "b"]
    return (_table(batch, columns, calculus, tolerance) for batch in _batches(pairs))


def _encounter_pairs(encounters: Encounters) -> Iterator[_Pair]:
    for one in encounters:
        yield _Pair((one.ids[0], "human", "robot"), one.t, points(one.xy[:, :2]), points(one.xy[:, 2:]))


def _track_pairs(tracks: Tracks, landmarks: pd.DataFrame | None) -> Iterator[_Pair]:
    fixed = [] if landmarks is None else as_landmarks(landmarks)[["name", "x", "y"]].to_numpy().tolist()
    present: list[Tracks] = []
    for track in tracks[np.argsort(tracks.t[tracks.first], kind="stable")]:
        present = [other for other in present if other.t[-1] >= track.t[0] - _SAME_FRAME]
        for other in present:
            t = _common_frames(other.t, track.t)
            a, b = (np.asarray(np.interp(t, one.t, points(one.xy))) for one in (other, track))
            yield _Pair((other.ids[0], track.ids[0]), t, a, b)
        present.append(track)
        for name, x, y in fixed:
            yield _Pair((track.ids[0], name), track.t, points(track.xy), np.full(len(track.t), x + 1j * y))


def _common_frames(a: Floats, b: Floats) -> Floats:
    """The times that two tracks share; or, if they keep different clocks, those of the sparser one."""
    slack = _SAME_FRAME
    start, end = max(a[0], b[0]) - slack, min(a[-1], b[-1]) + slack
    sparser, denser = sorted((t[t.searchsorted(start) : t.searchsorted(end, "right")] for t in (a, b)), key=len)
    shared: Floats = sparser[denser.searchsorted(sparser - slack) < denser.searchsorted(sparser + slack)]
    return shared if 2 * len(shared) >= len(sparser) else sparser


def _batches(pairs: Iterable[_Pair]) -> Iterator[list[_Pair]]:
    batch: list[_Pair] = []
    frames = 0
    for pair in pairs:
        if frames >= _BATCH:
            yield batch
            batch, frames = [], 0
        *encounter, a, b = pair.names
        batch += [pair, _Pair((*encounter, b, a), pair.t, pair.b, pair.a)]
        frames += 2 * len(pair.t)
    yield batch


def _table(pairs: list[_Pair], columns: list[str], calculus: Calculus, tolerance: float) -> pd.DataFrame:
    order = [*columns[:-2], "t", "a", "b", "relation"]
    if not pairs:
        return pd.DataFrame(columns=order)
    names, *arrays = zip(*pairs, strict=True)
    t, a, b = map(np.concatenate, arrays)
    lengths = np.array([len(pair.t) for pair in pairs])
    now = np.arange(len(t))
    if calculus.of_motion:
        now, lengths = np.delete(now, offsets_of(lengths)[:-1][lengths > 0]), np.maximum(lengths - 1, 0)
    before = now - calculus.of_motion
    codes = calculus.relate(Frames(a[now], b[now], a[before], b[before], tolerance))
    table = {"t": t[now], "relation": pd.Categorical(calculus.all_labels).take(codes)}
    for column, values in zip(columns, zip(*names, strict=True), strict=True):
        table[column] = pd.Categorical(values).repeat(lengths)
    return pd.DataFrame(table, columns=order)
