"""The ETH walking pedestrians (Pellegrini et al. 2009): `obsmat.txt`, in metres."""

from pathlib import Path

import numpy as np
import pandas as pd

from passerby.core.errors import InputError
from passerby.core.files.unpacking import open_text, plain_name
from passerby.tracks.dataset import Dataset
from passerby.tracks.formats.reader import Reader
from passerby.tracks.formats.recordings import frame_step

SECONDS_PER_ANNOTATION = 0.4
_COLUMNS = ("frame", "track", "x", "z", "y", "vx", "vz", "vy")


def files(path: Path) -> list[Path]:
    """The files named `obsmat.txt`, up to one level down."""
    found = [*path.glob("obsmat.*"), *path.glob("*/obsmat.*")] if path.is_dir() else [path]
    return [file for file in found if plain_name(file).name.lower() == "obsmat.txt"]


def read(path: Path) -> Dataset:
    """One sequence. Sequences differ in frames per annotation, so the usual step gives the clock."""
    found = files(path) if path.is_dir() else [path]
    if len(found) != 1:
        raise InputError(f"{len(found)} files are named obsmat.txt here, each of its own place; give one sequence")
    with open_text(found[0]) as text:
        table = pd.read_csv(text, sep=r"\s+", header=None, dtype=np.float64)
    if table.shape[1] != len(_COLUMNS):
        raise InputError(f"expected the 8 columns {' '.join(_COLUMNS)} but found {table.shape[1]}")
    table = table.set_axis(_COLUMNS, axis=1).astype({"track": np.int64})
    table["t"] = table["frame"] * SECONDS_PER_ANNOTATION / frame_step(table)
    return Dataset.from_table(table[["track", "t", "x", "y"]])


READER = Reader("eth", files, read, has_companions=True)
