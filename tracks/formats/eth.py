"""The ETH walking pedestrians (Pellegrini et al. 2009): `obsmat.txt`, in metres."""

from pathlib import Path

import numpy as np
import pandas as pd

from passerby.tracks.dataset import Dataset
from passerby.tracks.errors import InputError

SECONDS_PER_ANNOTATION = 0.4
_COLUMNS = ("frame", "track", "x", "z", "y", "vx", "vz", "vy")


def recognises(path: Path) -> bool:
    """A file named `obsmat.txt`, or a folder that holds one sequence."""
    return path.name.lower() == "obsmat.txt" or len(_sequences(path)) == 1


def read(path: Path) -> Dataset:
    """One sequence. Sequences differ in frames per annotation, so the usual step gives the clock."""
    files = _sequences(path) if path.is_dir() else [path]
    if len(files) != 1:
        raise InputError(f"{len(files)} files are named obsmat.txt here; give one sequence")
    table = pd.read_csv(files[0], sep=r"\s+", header=None, dtype=np.float64, encoding="utf-8-sig")
    if table.shape[1] != len(_COLUMNS):
        raise InputError(f"expected the 8 columns {' '.join(_COLUMNS)} but found {table.shape[1]}")
    table = table.set_axis(_COLUMNS, axis=1).astype({"track": np.int64})
    steps = table.sort_values("frame").groupby("track")["frame"].diff()
    if not (steps > 0).any():
        raise InputError("no track has two frames, so the frame rate is unknown")
    table["t"] = table["frame"] * SECONDS_PER_ANNOTATION / steps[steps > 0].mode().iloc[0]
    return Dataset.from_table(table[["track", "t", "x", "y"]])


def _sequences(path: Path) -> list[Path]:
    return [*path.glob("obsmat.txt"), *path.glob("*/obsmat.txt")] if path.is_dir() else []
