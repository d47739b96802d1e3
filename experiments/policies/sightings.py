"""Encounters as the robot saw them, named without the truth."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from passerby.core.arrays import owners, points
from passerby.qsr.encounters.passing_side import passing_sides
from passerby.tracks import Dataset, Encounters, InputError, Tracks, as_paths
from passerby.tracks.passing import find_encounters, kinds_by_heading

_GAP, _JUMP = 0.8, 1.1  # s and m within which a track that begins is taken for one that ended
_MOVED = 0.5  # m that each must go
LEAD, _AFTER = 3.0, 1.5  # s around the closest approach; beyond them lie other walks
_WITHIN = 2.5  # m; two who stay further apart hardly affect each other


def seen_encounters(tracks: pd.DataFrame, robot: pd.DataFrame) -> pd.DataFrame:
    """A day's `encounters` in which both moved, labelled `head_on`, `overtaking` or `crossing` by their ways."""
    try:
        table = find_encounters(Dataset({"tracks": _joined_tracks(tracks), "robot": robot}), within=_WITHIN).encounters
    except InputError:  # there are none
        return pd.DataFrame(columns=[*Encounters.columns(), "label"], dtype=float)
    encounters = Encounters.from_table(table)
    closest, own = passing_sides(encounters)[1], owners(encounters.lengths)
    near = (encounters.t >= closest[own] - LEAD) & (encounters.t <= closest[own] + _AFTER)
    encounters = Encounters.from_table(encounters.to_table()[near])
    human, robot = (encounters.xy[encounters.last] - encounters.xy[encounters.first]).view(np.complex128).T
    labels = kinds_by_heading(human, robot)
    moved = np.minimum(np.abs(human), np.abs(robot)) >= _MOVED
    return encounters[moved].to_table().assign(label=np.repeat(labels[moved], encounters.lengths[moved]))


def _joined_tracks(table: pd.DataFrame) -> pd.DataFrame:
    """The tracks, each joined to the first that begins soon after and near its end."""
    tracks = as_paths(table, Tracks)
    tracks = tracks[np.argsort(tracks.t[tracks.first], kind="stable")]
    t, at, count = tracks.t, points(tracks.xy), len(tracks)
    following = np.minimum(t[tracks.first].searchsorted(t[tracks.last], "right"), count - 1)
    gap, jump = t[tracks.first[following]] - t[tracks.last], np.abs(at[tracks.first[following]] - at[tracks.last])
    ends = np.flatnonzero((gap > 0) & (gap < _GAP) & (jump < _JUMP))
    ends = ends[np.unique(following[ends], return_index=True)[1]]
    chains = connected_components(coo_array((np.ones(len(ends)), (ends, following[ends])), (count, count)), False)[1]
    return tracks.to_table().assign(track=np.repeat(chains, tracks.lengths))
