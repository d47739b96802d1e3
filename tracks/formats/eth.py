"""The ETH walking pedestrians (Pellegrini et al. 2009): `obsmat.txt`, in metres."""

from pathlib import Path

import numpy as np
import pandas as pd

from passerby.tracks.dataset import Dataset
from passerby.tracks.errors import InputError
from passerby.tracks.formats.recordings import frame_step

SECONDS_PER_ANNOTATION = 0.4
_COLUMNS = ("frame", "track", "x", "z", "y", "vx", "vz", "vy")


def recognises(path: Path) -> bool:
    """A file named `obsmat.txt`, or a folder that holds one."""
    return path.name.lower() == "obsmat.txt" or bool(_sequences(path))


def read(path: Path) -> Dataset:
    """One sequence. Sequences differ in frames per annotation, so the usual step gives the clock."""
    files = _sequences(path) if path.is_dir() else [path]
    if len(files) != 1:
        raise InputError(f"{len(files)} files are named obsmat.txt here, each of its own place; give one sequence")
    table = pd.read_csv(files[0], sep=r"\s+", header=None, dtype=np.float64, encoding="utf-8-sig")
    if table.shape[1] != len(_COLUMNS):
        raise InputError(f"expected the 8 columns {' '.join(_COLUMNS)} but found {table.shape[1]}")
    table = table.set_axis(_COLUMNS, axis=1).astype({"track": np.int64})
    table["t"] = table["frame"] * SECONDS_PER_ANNOTATION / frame_step(table)
    return Dataset.from_table(table[["track", "t", "x", "y"]])


def _sequences(path: Path) -> list[Path]:
    return [*path.glob("obsmat.txt"), *path.glob("*/obsmat.txt")] if path.is_dir() else []
