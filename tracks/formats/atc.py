"""The ATC shopping centre in Osaka (Brscic et al. 2013): tables without a header, timed in Unix seconds.

The original has a file for each day, with `time,id,x,y,z,speed,heading,facing` in millimetres. A downsampled copy has
two files for each hour, with `time,id,x,y,speed,heading` in metres.
"""

from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

import pandas as pd

from passerby.core.errors import InputError, reading
from passerby.tracks.dataset import Dataset
from passerby.tracks.formats.reader import Reader
from passerby.tracks.formats.recordings import HOUR, files_in, opening_numbers
from passerby.tracks.paths import Tracks
from passerby.tracks.tables.columns import TableOptions
from passerby.tracks.tables.reader import read_table

_LAYOUTS = {  # by the number of columns
    6: TableOptions(header=("t", "track", "x", "y", "speed", "angle")),
    8: TableOptions(header=("t", "track", "x", "y", "height", "speed", "angle", "facing"), unit="mm"),
}
_RECORDED = (1.35e9, 1.39e9)  # Unix seconds; the recordings are from October 2012 to November 2013
_JAPAN = 9 * HOUR  # s ahead of UTC


def files(path: Path) -> list[Path]:
    """The files whose first rows have six or eight numbers, starting with a time of the recordings and a whole id."""
    return [file for file in files_in(path, ".csv") if _has_the_rows(file)]


def read(path: Path) -> Dataset:
    """One file, or a folder's files as one recording.

    A person keeps one track across the files of a day. Ids restart each day, so with several days an id starts with
    its date in Japan.
    """
    if not (found := files(path) if path.is_dir() else [path]):
        raise InputError("there is no file of this format here")
    tables = []
    for file in found:
        with reading(file.name, ValueError) if path.is_dir() else nullcontext():
            tables.append(_read_file(file))
    table = pd.concat(tables, ignore_index=True)
    days = (table["t"] + _JAPAN) // (24 * HOUR)
    if days.nunique() > 1:
        dates = {day: f"{pd.Timestamp(day, unit='D'):%Y-%m-%d}/" for day in days.dropna().unique()}
        table["track"] = days.map(dates) + table["track"].astype("str")
    dataset = Dataset.from_table(table)
    return replace(dataset, manifest={**dataset.manifest, "timezone": "Asia/Tokyo"})


def _has_the_rows(file: Path) -> bool:
    rows = opening_numbers(file)
    if rows.shape[1] not in _LAYOUTS:
        return False
    return bool(rows[0].between(*_RECORDED).all() and (rows[1] % 1 == 0).all())


def _read_file(file: Path) -> pd.DataFrame:
    if (options := _LAYOUTS.get(opening_numbers(file).shape[1])) is None:
        raise InputError("expected rows of 6 or 8 numbers that start with time, id, x and y, without a header")
    return read_table(file, [Tracks.columns()], ("t", "x", "y"), options)[list(Tracks.columns())]


READER = Reader("atc", files, read)
