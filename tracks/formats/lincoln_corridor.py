"""A corridor in Lincoln (Molina, Vintr et al.): the Unix time of each detection by a standing robot, and then a 1."""

from pathlib import Path

import numpy as np
import pandas as pd

from passerby.core.arrays import ranges
from passerby.core.errors import InputError
from passerby.tracks.counts import MINUTE, counts_dataset, recording_periods
from passerby.tracks.dataset import Dataset
from passerby.tracks.formats.reader import Reader
from passerby.tracks.formats.recordings import files_in, opening_numbers
from passerby.tracks.tables.columns import TableOptions
from passerby.tracks.tables.reader import read_table

_COLUMNS = ("t", "detections")
_RECORDED = (1.48e9, 1.55e9)  # Unix seconds; the recordings are from 2017 and 2018


def files(path: Path) -> list[Path]:
    """The files whose first rows have two numbers: a time of the recordings, and 0 or 1."""
    return [file for file in files_in(path, ".txt") if _has_the_rows(opening_numbers(file))]


def read(path: Path) -> Dataset:
    """The detections in each whole minute between the first and the last row of a recording, as one region."""
    if not (found := files(path)):
        raise InputError("expected rows of a Unix time and then 0 or 1, without a header")
    rows = pd.concat([read_table(file, [_COLUMNS], _COLUMNS, TableOptions(header=_COLUMNS)) for file in found]).dropna()
    starts, ends = recording_periods(rows["t"].to_numpy())
    first, last = np.ceil(starts / MINUTE).astype(np.int64), (ends // MINUTE).astype(np.int64)
    minutes = ranges(first, (last - first).clip(0))
    count = rows.groupby((rows["t"] // MINUTE).to_numpy(np.int64))["detections"].sum().reindex(minutes, fill_value=0)
    table = pd.DataFrame({"region": "corridor", "t": minutes * MINUTE, "seconds": MINUTE, "count": count.to_numpy()})
    return counts_dataset(table, {"timezone": "Europe/London"})


def _has_the_rows(rows: pd.DataFrame) -> bool:
    return rows.shape[1] == len(_COLUMNS) and bool(rows[0].between(*_RECORDED).all() and rows[1].isin([0, 1]).all())


READER = Reader("lincoln-corridor", files, read)
