"""The robot's poses in a recording: one of its tracks, or a table of their own."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from passerby.core.arrays import Floats, changes
from passerby.core.errors import InputError, suggest
from passerby.tracks.dataset import Dataset
from passerby.tracks.paths import Tracks
from passerby.tracks.tables.cells import names, radians
from passerby.tracks.tables.cleaning import clean
from passerby.tracks.tables.columns import TIME_NAMES, TableOptions, split_unit
from passerby.tracks.tables.plausibility import PLAUSIBLE, walking_speed
from passerby.tracks.tables.reader import read_table

_MOVED = 0.05  # m; a shorter way is mostly noise, and shows no direction
_HEADINGS = ("heading", "yaw", "theta")
_NAMES = {
    "t": TIME_NAMES,
    "x": ("x", "robot_x"),
    "y": ("y", "robot_y"),
    "heading": (*_HEADINGS, *(f"robot_{name}" for name in _HEADINGS)),
}


def with_track_as_robot(dataset: Dataset, name: str | int) -> Dataset:
    """The dataset with the track of this name taken from the people, and made the robot."""
    _refuse_encounters(dataset)
    tracks, wanted = dataset.tracks, str(names(pd.Series([str(name)])).iloc[0])
    ids = {str(track): track for track in tracks["track"].unique()}
    if not (found := _named(wanted, ids)):
        raise InputError(f"no track {wanted!r} to take as the robot; {suggest(wanted, ids)}")
    if len(found) == len(ids):
        raise InputError(f"{wanted!r} is the only track, so there are no people besides the robot")
    own = tracks["track"].isin([ids[one] for one in found])
    poses = tracks[own].sort_values("t")
    if changes(poses["track"].to_numpy()).sum() > len(found):
        raise InputError(f"{found[0]} and {found[1]} are there at the same time; give the robot's whole name")
    poses = poses[["t", "x", "y"]].assign(heading=_own_heading(poses))
    people = replace(dataset, tables={**dataset.tables, "tracks": tracks[~own].reset_index(drop=True)})
    return people.with_robot(_rows(poses))


def with_robot_table(dataset: Dataset, path: Path, options: TableOptions, *, any_speed: bool = False) -> Dataset:
    """The dataset with the robot's poses from a table of `t,x,y` and perhaps `heading`.

    The `options` of the tracks hold for this table too, except where its own header differs.
    """
    _refuse_encounters(dataset)
    known = {**_NAMES, "t": ("frame", *TIME_NAMES)} if options.fps else _NAMES
    usual = {ours: (*filter(None, [options.columns.get(ours)]), *theirs) for ours, theirs in known.items()}
    table = read_table(path, [("t", "x", "y")], list(_NAMES), replace(options, columns={}, header=None, usual=usual))
    poses, dropped = clean(table.assign(track="robot"), Tracks)
    t = dataset.table("tracks", ["t"])["t"]
    if poses["t"].max() <= t.min() or poses["t"].min() >= t.max():
        raise InputError(
            f"the robot's times, {poses['t'].min():.2f} to {poses['t'].max():.2f} s, do not overlap the tracks', "
            f"{t.min():.2f} to {t.max():.2f} s; both need the same clock and unit"
        )
    if not any_speed and (speed := walking_speed(Tracks.from_table(poses)) or 0.0) > PLAUSIBLE[1]:
        raise InputError(
            f"the robot's median speed is {speed:.3g} m/s; give its units in the header, as in t (ms),x (cm),y (cm), "
            "or --any-speed if the data are right as they are"
        )
    counts = {f"robot's {reason}": rows for reason, rows in dropped.items() if rows}
    manifest = {**dataset.manifest, "dropped_rows": {**dataset.manifest.get("dropped_rows", {}), **counts}}
    return replace(dataset, manifest=manifest).with_robot(_rows(poses))


def _named(wanted: str, ids: Collection[str]) -> list[str]:
    """The id itself; or else those that differ in letter case, or that have a file's name before it."""
    if wanted in ids:
        return [wanted]
    return [known for known in ids if f"/{known}".casefold().endswith(f"/{wanted}".casefold())]


def _own_heading(poses: pd.DataFrame) -> pd.Series | float:
    for column in poses:
        name, unit = split_unit(column)
        if name in _HEADINGS:
            with suppress(InputError):  # the people's table may mean anything by such a column
                return radians(poses[column], unit)
    return np.nan


def _refuse_encounters(dataset: Dataset) -> None:
    if "encounters" in dataset:
        raise InputError("these data already are encounters, each with the robot's positions")


def _rows(poses: pd.DataFrame) -> Floats:
    """Rows of t, x, y and heading. A missing heading is interpolated; without any, it is the direction of travel."""
    t, x, y = poses[["t", "x", "y"]].to_numpy(np.float64).T
    heading = poses["heading"].to_numpy(np.float64) if "heading" in poses else np.full(len(t), np.nan)
    if not (known := np.isfinite(heading)).any():
        return np.column_stack([t, x, y, _directions((x + 1j * y).tolist())])
    between = np.angle(np.exp(1j * np.interp(t, t[known], np.unwrap(heading[known]))))
    return np.column_stack([t, x, y, np.where(known, heading, between)])


def _directions(path: list[complex]) -> Floats:
    ways, start = np.full(len(path), np.nan, np.complex128), 0
    for row, at in enumerate(path):
        if abs(at - path[start]) >= _MOVED:
            ways[row], start = at - path[start], row
    return np.asarray(pd.Series(np.angle(ways)).ffill().bfill().fillna(0.0))
