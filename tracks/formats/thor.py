"""THOR (Rudenko et al. 2020), as downsampled for CLiFF-LHMP: `time,person,x,y,speed,angle`, without a header."""

import re
from pathlib import Path

import pandas as pd

from passerby.core.files.unpacking import first_bytes
from passerby.tracks.dataset import Dataset
from passerby.tracks.formats.reader import Reader
from passerby.tracks.formats.recordings import files_in, in_turn
from passerby.tracks.paths import Tracks
from passerby.tracks.tables.columns import TableOptions
from passerby.tracks.tables.reader import read_table

_HEADER = ("t", "track", "x", "y", "speed", "angle")
# Seconds with a fraction, a whole id, a position, a speed that is not negative, and an angle of one digit
_ROWS = re.compile(rb"(\xef\xbb\xbf)?(\d+\.\d+,\d+(\.0)?(,-?[\d.e-]+){2},\d[\d.e-]*,-?[0-6]\.[\de-]+\s+){3}")


def files(path: Path) -> list[Path]:
    """The files whose first rows are like the source's."""
    return [file for file in files_in(path, ".csv") if _ROWS.match(first_bytes(file))]


def read(path: Path) -> Dataset:
    """One run; or a folder's runs, an hour apart in order of name, with the run in each id."""
    return Dataset.from_table(in_turn(files(path) if path.is_dir() else [path], _read_run))


def _read_run(file: Path) -> pd.DataFrame:
    return read_table(file, [Tracks.columns()], ("t", "x", "y"), TableOptions(header=_HEADER))[list(Tracks.columns())]


READER = Reader("thor", files, read)
