"""Days in the Edinburgh Informatics Forum, as downsampled for Trajectron++: `frame,id,x,y` in pixels, no header.

Every fourth frame was kept, but the frames of each track were then numbered on by one from its first.
"""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from passerby.tracks.dataset import Dataset
from passerby.tracks.formats import edinburgh
from passerby.tracks.formats.reader import Reader
from passerby.tracks.formats.recordings import HOUR, files_in, in_turn, opening_numbers
from passerby.tracks.paths import Tracks
from passerby.tracks.tables.columns import TableOptions
from passerby.tracks.tables.reader import read_table
from passerby.tracks.world import World, landmark_table

_HEADER = ("frame", "track", "x", "y")
_FRAMES_PER_ROW = 4
_IMAGE_WIDTH = 640  # pixels
_FIRST_DAY = "0824"  # the recordings run from 24 August 2009 to 1 August 2010, and a file's name has no year
_DAY = re.compile(r"(0[1-9]|1[0-2])[0-3]\d(?=\.)")
_NEAR_EXIT = 1.5  # m; about the width of a door
_MIN_TRACKS = 10  # fewer could all start near the exits by chance


def files(path: Path) -> list[Path]:
    """The files that are like the source's, in order of their dates."""
    return sorted((file for file in files_in(path, ".csv") if _is_a_day(file)), key=_date_order)


def read(path: Path) -> Dataset:
    """One day's tracks; or a folder's days, 24 hours apart in order of date, with the day in each id."""
    table = in_turn(files(path) if path.is_dir() else [path], _read_day, spacing=24 * HOUR)
    return Dataset.from_table(table, World(landmarks=landmark_table(edinburgh.EXITS)))


def _date_order(file: Path) -> tuple[bool, str]:
    return bool(_DAY.match(file.name)) and file.name < _FIRST_DAY, file.name


def _is_a_day(file: Path) -> bool:
    """Many trackers write frame, id and pixels. So the tracks must also start at the exits, or the name be a date."""
    rows = opening_numbers(file)
    if rows.shape[1] != len(_HEADER) or (rows % 1 != 0).any(axis=None):
        return False
    rows = rows.set_axis(_HEADER, axis=1)
    if not (rows["x"].between(0, _IMAGE_WIDTH) & rows["y"].between(0, edinburgh.IMAGE_HEIGHT)).all():
        return False
    tracks = rows.sort_values("frame").groupby("track")
    if _DAY.match(file.name):
        return bool(tracks["frame"].diff().min() == 1)
    starts = tracks.first()
    x, y = edinburgh.in_metres(starts["x"].to_numpy(), starts["y"].to_numpy())
    distances = np.min([np.hypot(x - exit_x, y - exit_y) for _, _, exit_x, exit_y in edinburgh.EXITS], axis=0)
    return bool(len(starts) >= _MIN_TRACKS and tracks["frame"].diff().min() == 1 and np.median(distances) < _NEAR_EXIT)


def _read_day(file: Path) -> pd.DataFrame:
    table = read_table(file, [Tracks.columns()], ("t", "x", "y"), TableOptions(header=_HEADER, fps=1))
    first = table.groupby("track")["t"].transform("min")
    frame = first + _FRAMES_PER_ROW * (table["t"] - first)
    x, y = edinburgh.in_metres(table["x"].to_numpy(), table["y"].to_numpy())
    return pd.DataFrame({"track": table["track"], "t": frame / edinburgh.FRAMES_PER_SECOND, "x": x, "y": y})


READER = Reader("edinburgh-days", files, read)
