"""The usual text files of the ETH and UCY benchmark, and of the first TrajNet: `frame id x y`, without a header."""

import re
from functools import partial
from pathlib import Path

import pandas as pd

from passerby.core.errors import InputError
from passerby.tracks.dataset import Dataset
from passerby.tracks.formats.reader import Reader
from passerby.tracks.formats.recordings import NUMBER, files_in, in_turn, opening_lines
from passerby.tracks.paths import Tracks
from passerby.tracks.tables.columns import TableOptions
from passerby.tracks.tables.reader import HEADER_WITHIN, read_table

HEADER = ("frame", "track", "x", "y")
_ROW = re.compile(rf"({NUMBER})[\s,;]+({NUMBER})([\s,;]+({NUMBER}|\?|nan?)){{2}}[,;]?", re.IGNORECASE)


def files(path: Path) -> list[Path]:
    """The files that have only rows of two whole numbers and a position."""
    return [file for file in files_in(path, ".txt", ".tsv", ".csv") if _has_the_rows(file)]


def read(path: Path, *, fps: float | None = None, unit: str | float | None = None) -> Dataset:
    """One recording, or a folder's in turn."""
    if not fps:
        raise InputError(
            "there is no header, and the rows look like frame, id, x, y; `passerby import` reads them so with "
            f"--fps RATE, which is 25 for the usual ETH and UCY files. That is --header {','.join(HEADER)}; "
            "for another order, give your own --header"
        )
    options = TableOptions(header=HEADER, unit=unit, fps=fps)
    return Dataset.from_table(in_turn(files(path) if path.is_dir() else [path], partial(_read_file, options=options)))


def _has_the_rows(file: Path) -> bool:
    rows = map(_ROW.fullmatch, lines := opening_lines(file)[:HEADER_WITHIN])
    return bool(lines) and all(row and float(row[1]).is_integer() and float(row[2]).is_integer() for row in rows)


def _read_file(file: Path, options: TableOptions) -> pd.DataFrame:
    return read_table(file, [Tracks.columns()], ("t", "x", "y"), options)[list(Tracks.columns())]


READER = Reader("ucy", files, read, is_table=True, header=HEADER)
