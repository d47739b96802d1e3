"""The Edinburgh Informatics Forum: whole tracks from an overhead camera, a file for each day."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from passerby.core.arrays import Floats
from passerby.core.errors import InputError
from passerby.core.files.unpacking import first_bytes, open_text
from passerby.tracks.dataset import Dataset
from passerby.tracks.formats.reader import Reader
from passerby.tracks.formats.recordings import HOUR, files_in, in_turn
from passerby.tracks.world import World, landmark_table

METRES_PER_PIXEL = 0.0247
IMAGE_HEIGHT = 480  # pixels; rows count downwards
FRAMES_PER_SECOND = 9.0
# Model-labelled from where tracks end; the source names no places.
EXITS = [
    ("front_door", "exit", 2.9, 1.0),
    ("south_side", "exit", 6.3, 1.0),
    ("labs", "exit", 15.1, 0.9),
    ("night_exit", "exit", 15.4, 10.6),
    ("lifts", "exit", 12.6, 11.5),
    ("stairs", "exit", 7.3, 11.7),
    ("cafe", "exit", 3.0, 11.6),
]
_TRACK = re.compile(r"\s*TRACK\.(\w+)\s*=\s*(.*)")
_POSES = re.compile(r"\[(\[\s*(-?[\d.]++\s*+){3}\];?\s*)*+\];?\s*")


def files(path: Path) -> list[Path]:
    """The files that start as the source's do."""
    return [file for file in files_in(path, ".txt") if re.search(rb"(Properties|TRACK)\.R\d+\s*=", first_bytes(file))]


def read(path: Path) -> Dataset:
    """One day's tracks; or a folder's days, 24 hours apart in order of name, with the day in each id."""
    table = in_turn(files(path) if path.is_dir() else [path], _read_day, spacing=24 * HOUR)
    return Dataset.from_table(table, World(landmarks=landmark_table(EXITS)))


def in_metres(column: Floats, row: Floats) -> tuple[Floats, Floats]:
    """The x and y (m, with y up) of pixels in the camera's image."""
    return column * METRES_PER_PIXEL, (IMAGE_HEIGHT - row) * METRES_PER_PIXEL


def _read_day(file: Path) -> pd.DataFrame:
    names, poses = [], []
    with open_text(file) as text:
        lines = text.read().splitlines()
    for number, line in enumerate(lines, 1):
        if match := _TRACK.match(line):
            if not _POSES.fullmatch(match[2]):
                raise InputError(f"line {number}: track {match[1]} is not a whole list of [x y frame]")
            names.append(match[1])
            poses.append(np.array(re.findall(r"-?[\d.]+", match[2]), dtype=float).reshape(-1, 3))
    if not poses:
        raise InputError("no tracks: there is no line such as TRACK.R1=[[x y frame];...];")
    column, row, frame = np.concatenate(poses).T
    x, y = in_metres(column, row)
    return pd.DataFrame(
        {
            "track": np.repeat(names, [len(track) for track in poses]),
            "t": frame / FRAMES_PER_SECOND,
            "x": x,
            "y": y,
        }
    )


READER = Reader("edinburgh", files, read, has_own_syntax=True)
