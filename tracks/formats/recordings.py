"""What several formats share: a file for each recording, and frame numbers for a clock."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from passerby.tracks.errors import InputError, reading

HOUR = 3600.0


def files_in(path: Path, *suffixes: str) -> list[Path]:
    """The file itself, whatever its name; or a folder's files with these suffixes, or else its subfolders'."""
    if not path.is_dir():
        return [path]
    for pattern in ("[!.]*", "[!.]*/[!.]*"):
        if found := sorted(file for file in path.glob(pattern) if file.suffix.lower() in suffixes and file.is_file()):
            return found
    return []


def first_bytes(file: Path) -> bytes:
    """Enough of a file to recognise it by."""
    with file.open("rb") as stream:
        return stream.read(4096)


def in_turn(files: Sequence[Path], read: Callable[[Path], pd.DataFrame], spacing: float = HOUR) -> pd.DataFrame:
    """The tracks of recordings that each have their own clock and ids.

    Each starts at the first multiple of `spacing` after the one before, and has its file's name in its ids.
    """
    if not files:
        raise InputError("there is no file of this format here")
    if len(files) == 1:
        return read(files[0])
    tables, start = [], 0.0
    unique = len({file.stem for file in files}) == len(files)
    for file in files:
        with reading(file.name, ValueError):
            table = read(file)
        name = file.stem if unique else f"{file.parent.name}/{file.stem}"
        tables.append(table.assign(track=f"{name}/" + table["track"].astype("str"), t=table["t"] + start))
        t = tables[-1]["t"].to_numpy()
        start = spacing * (t.max(where=np.isfinite(t), initial=start) // spacing + 1)
    return pd.concat(tables, ignore_index=True)


def frame_step(table: pd.DataFrame) -> float:
    """The usual difference in `frame` between one pose of a `track` and its next."""
    steps = table.sort_values("frame").groupby("track")["frame"].diff()
    if not (steps > 0).any():
        raise InputError("no track has two frames, so the frame rate is unknown")
    return float(steps[steps > 0].mode().iloc[0])
