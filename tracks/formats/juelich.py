"""The HERMES corridor runs of Forschungszentrum Juelich: `id frame x y z`, in centimetres."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from passerby.tracks.dataset import Dataset
from passerby.tracks.errors import InputError

FRAMES_PER_SECOND = 16.0
_NAME = re.compile(r"[ub][a-z]+(-\d{3}){3}\w*\.txt")  # such as bo-360-050-050.txt


def recognises(path: Path) -> bool:
    """A file named as the source's are, or a folder of them."""
    return any(_NAME.fullmatch(file.name) for file in (path.iterdir() if path.is_dir() else [path]))


def read(path: Path) -> Dataset:
    """One run; or a folder's runs, an hour apart in order of name, with the run in each id."""
    files = sorted(file for file in path.iterdir() if _NAME.fullmatch(file.name)) if path.is_dir() else [path]
    runs = []
    for number, file in enumerate(files):
        rows = pd.read_csv(file, sep=r"\s+", header=None, comment="#", dtype=np.float64, encoding="utf-8-sig")
        if rows.shape[1] != 5:
            raise InputError(f"expected the 5 columns id frame x y z but found {rows.shape[1]}")
        ids = rows[0].astype(np.int64)
        track = f"{file.stem}/" + ids.astype("str") if len(files) > 1 else ids
        t = rows[1] / FRAMES_PER_SECOND + 3600.0 * number
        runs.append(pd.DataFrame({"track": track, "t": t, "x": rows[2] / 100, "y": rows[3] / 100}))
    return Dataset.from_table(pd.concat(runs, ignore_index=True))
