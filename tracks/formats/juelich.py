"""The HERMES corridor runs of Forschungszentrum Juelich: `id frame x y z`, in centimetres."""

import re
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from passerby.tracks.dataset import Dataset
from passerby.tracks.errors import InputError
from passerby.tracks.formats.recordings import files_in, first_bytes, in_turn

FRAMES_PER_SECOND = 16.0
_NAME = re.compile(r"[aub][a-z]+(-\d{3}){2,3}\w*\.txt")  # such as bo-360-050-050.txt


def recognises(path: Path) -> bool:
    """A file named as the source's are, or a folder of them."""
    return bool(_runs(path))


def read(path: Path, *, fps: float | None = None) -> Dataset:
    """One run; or a folder's runs, an hour apart in order of name, with the run in each id."""
    return Dataset.from_table(in_turn(_runs(path) if path.is_dir() else [path], partial(_read_run, fps=fps)))


def _runs(path: Path) -> list[Path]:
    return [file for file in files_in(path, ".txt") if _NAME.fullmatch(file.name)]


def _read_run(file: Path, fps: float | None) -> pd.DataFrame:
    rows = pd.read_csv(file, sep=r"\s+", header=None, comment="#", dtype=np.float64, encoding="utf-8-sig")
    if rows.shape[1] != 5:
        raise InputError(f"expected the 5 columns id frame x y z but found {rows.shape[1]}")
    comments = first_bytes(file)  # later experiments state their rate and unit there
    stated = re.search(rb"#\s*framerate:?\s*([1-9]\d*\.?\d*)", comments)
    fps, per_metre = fps or (float(stated[1]) if stated else FRAMES_PER_SECOND), 1 if b" x/m" in comments else 100
    track = rows[0].astype(np.int64)
    return pd.DataFrame({"track": track, "t": rows[1] / fps, "x": rows[2] / per_metre, "y": rows[3] / per_metre})
