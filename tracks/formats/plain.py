"""A table with the columns of `tracks` or of `encounters`."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from passerby.tracks.cleaning import BOX_COLUMNS
from passerby.tracks.columns import Spelling
from passerby.tracks.dataset import Dataset
from passerby.tracks.documents import opening
from passerby.tracks.errors import InputError
from passerby.tracks.paths import Encounters, Tracks
from passerby.tracks.table import read_table

_NUMERIC = ("t", *Tracks.COORDINATES, *Encounters.COORDINATES, *BOX_COLUMNS)


def recognises(path: Path) -> bool:
    """Any file may be a table; reading it says what is wrong if it is not."""
    return path.is_file()


def read(
    path: Path,
    *,
    columns: Mapping[str, str] | None = None,
    header: Sequence[str] | None = None,
    unit: str | float | None = None,
    time_unit: str | None = None,
    fps: float | None = None,
) -> Dataset:
    """The tracks or encounters in the table, with its other columns kept."""
    if opening(path):
        raise InputError("this is JSON, but not TrajNet++ lines or a STRANDS export; save it as a CSV table")
    spelling = Spelling(columns or {}, header, unit, time_unit, fps)
    return Dataset.from_table(read_table(path, [Tracks.columns(), Encounters.columns()], _NUMERIC, spelling))
