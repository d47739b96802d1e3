"""A table with the columns of `tracks` or of `encounters`."""

from pathlib import Path

from passerby.tracks.cleaning import BOX_COLUMNS
from passerby.tracks.dataset import Dataset
from passerby.tracks.paths import Encounters, Tracks
from passerby.tracks.table import read_table


def recognises(path: Path) -> bool:
    """Any file may be a table; reading it says what is wrong if it is not."""
    return path.is_file()


def read(path: Path) -> Dataset:
    """The tracks or encounters in the table, with its other columns kept."""
    numeric = ("t", *Tracks.COORDINATES, *Encounters.COORDINATES, *BOX_COLUMNS)
    return Dataset.from_table(read_table(path, [Tracks.columns(), Encounters.columns()], numeric))
