"""Motion capture: a row for each time, with columns for each body."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from passerby.core.errors import InputError
from passerby.tracks.dataset import Dataset
from passerby.tracks.formats.reader import Reader
from passerby.tracks.formats.recordings import TABLE_SUFFIXES, files_in, in_turn, opening_lines
from passerby.tracks.tables.bodies import Bodies, Point, find_bodies, is_vicon, refuse_missing_axes
from passerby.tracks.tables.cells import names, refuse
from passerby.tracks.tables.columns import TIME_NAMES, TableOptions, split_unit
from passerby.tracks.tables.reader import read_cells

_LEVEL, _ACROSS = 0.5, 1.0  # m; a body's height varies by less than the first, and a walk covers more than the second
_UNNAMED = "person"  # of the columns x and y, beside others such as robot_x


def files(path: Path) -> list[Path]:
    """The files whose header names bodies."""
    return [file for file in files_in(path, *TABLE_SUFFIXES) if _has_bodies(file)]


def read(
    path: Path,
    *,
    columns: Mapping[str, str] | None = None,
    unit: str | float | None = None,
    time_unit: str | None = None,
    fps: float | None = None,
) -> Dataset:
    """A track for each body, at the mean of its markers if it has several. A folder's files come in turn."""
    if set(columns or {}) - {"t"}:
        raise InputError("in a table with columns for each body, --column can only name t")
    read_file = partial(_read_file, options=TableOptions(columns or {}, None, unit, time_unit, fps))
    return Dataset.from_table(in_turn(files(path) if path.is_dir() else [path], read_file))


def _has_bodies(file: Path) -> bool:
    lines = opening_lines(file)
    if is_vicon(lines) or "".join(lines[:1]).startswith(("Format Version", "NO_OF_FRAMES")):
        return True
    with suppress(ValueError):  # the reader of plain tables gives the cause
        return find_bodies(file) is not None
    return False


def _read_file(file: Path, options: TableOptions) -> pd.DataFrame:
    if (bodies := find_bodies(file)) is None:
        raise InputError("no bodies: expected columns such as Time,Anna X,Anna Y,Robot X,Robot Y")
    refuse_missing_axes(bodies.missing_axes)
    table = read_cells(file, bodies.header)
    t = _times(table, bodies, options)
    parts = [_poses(table, point, bodies, options).assign(t=t) for point in bodies.points]
    poses = _on_the_floor(pd.concat(parts).reset_index(names="line"), bodies.up)
    measures = [name for name in ("t", "x", "y", "heading") if name in poses]
    if len({point.body for point in bodies.points}) < len(bodies.points):
        poses = poses.groupby(["track", "line"], sort=False)[measures].mean().reset_index()
    return poses.assign(track=names(poses["track"]))[["track", *measures]]


def _times(table: pd.DataFrame, bodies: Bodies, options: TableOptions) -> pd.Series:
    cells = bodies.header.cells
    clocks = ("frame", *TIME_NAMES) if options.fps else TIME_NAMES
    ours = replace(options, usual={} if options.columns else {"t": clocks}).rename(cells, ["t"])
    if "t" not in ours and not options.columns and (fps := options.fps or bodies.fps):
        options = replace(options, fps=fps)
        if "t" not in (ours := options.rename(cells, ["t"])):
            return pd.Series(np.arange(len(table)) / fps, index=table.index)
    if "t" not in ours:
        raise InputError(
            f"no column of times among {','.join(cells)[:200]}; try `passerby import` with --column t=NAME, "
            "or with --fps RATE for frames"
        )
    place = ours.index("t")
    t = options.convert(table.iloc[:, place].rename("t"), cells[place])
    if (repeated := t.duplicated() & t.notna()).mean() > 1 / 3:  # at least a half with two ids, and few by accident
        refuse(
            t,
            repeated,
            "comes again, though a table with columns for each body has one row for each time; if a column has "
            "ids, name it with --column track=NAME or --column encounter=NAME",
        )
    return t


def _poses(table: pd.DataFrame, point: Point, bodies: Bodies, options: TableOptions) -> pd.DataFrame:
    poses = pd.DataFrame({"track": point.body or _UNNAMED}, index=table.index)
    for axis, place in point.places.items():
        cell = bodies.header.cells[place]
        stated = f"{cell} ({bodies.unit})" if bodies.unit and not split_unit(cell)[1] else cell
        poses[axis] = options.convert(table.iloc[:, place].rename(axis if axis == "heading" else cell), stated)
    axes = [axis for axis in "xyz" if axis in poses]
    if bodies.zero_is_missing:
        poses.loc[(poses[axes] == 0).all(axis=1), axes] = np.nan
    return poses


def _on_the_floor(poses: pd.DataFrame, up: str) -> pd.DataFrame:
    """With y on the floor. The system's usual axis is up, unless the bodies plainly move along it."""
    if "z" not in poses:
        return poses
    bodies = poses.groupby("track")[["y", "z"]]
    moved, other = (bodies.max() - bodies.min()).max(), "y" if up == "z" else "z"
    if bodies.std().max()[other] < _LEVEL / 2 and moved[up] > max(_ACROSS, 2 * moved[other]):
        up = other
    return poses.assign(y=-poses["z"]) if up == "y" else poses


READER = Reader("mocap", files, read, is_table=True, nameable_columns=("t",))
