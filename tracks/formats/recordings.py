"""What several formats share: a file for each recording, and frame numbers for a clock."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import mode

import numpy as np
import pandas as pd

from passerby.core.errors import InputError, reading
from passerby.core.files.unpacking import binary_kind, first_bytes, plain_name
from passerby.tracks.tables.columns import UNIT_WORDS
from passerby.tracks.tables.reader import HEADER_WITHIN, is_parquet

HOUR = 3600.0
NUMBER = r"[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?"
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".parquet")
_OPENING = 65_536  # bytes; the comments of a file and its first rows
_NOTES = re.compile(r"read_?me|licen[cs]e", re.IGNORECASE)


def files_in(path: Path, *suffixes: str) -> list[Path]:
    """The file itself, whatever its name; or a folder's files with these suffixes, or else its subfolders'."""
    if not path.is_dir():
        return [path]
    for pattern in ("[!.]*", "[!.]*/[!.]*"):
        named = (file for file in path.glob(pattern) if plain_name(file).suffix.lower() in suffixes and file.is_file())
        if found := sorted(file for file in named if not _NOTES.match(file.name) and not in_a_dataset(file)):
            return found
    return []


def in_a_dataset(file: Path) -> bool:
    """Whether the file is part of a dataset folder, as when an import was saved beside its recordings."""
    return (file.parent / "manifest.json").exists() and (file.parent / "tracks.parquet").exists()


def opening_lines(file: Path) -> list[str]:
    """The first whole lines that are not empty, stripped. They are enough to tell formats."""
    lines = (start := first_bytes(file, _OPENING)).decode("utf-8-sig", errors="replace").splitlines()
    cut = len(start) == _OPENING and len(lines) > 1
    return [line.strip() for line in lines[: -1 if cut else None] if line.strip()]


def opening_numbers(file: Path) -> pd.DataFrame:
    """The first rows of a table of numbers without a header. For any other file the result has no columns.

    Comments, and rows with more or fewer numbers than most, are left out.
    """
    rows = [re.split(r"[\s,;|]+", line.replace('"', "").rstrip(",;")) for line in opening_lines(file) if line[0] != "#"]
    numeric = [row for row in rows if all(re.fullmatch(NUMBER, cell) for cell in row)]
    if not numeric or numeric[0] is not rows[0]:
        return pd.DataFrame()
    width = mode(map(len, numeric))
    return pd.DataFrame([row for row in numeric if len(row) == width]).astype(np.float64)


def holds_poses(file: Path) -> bool:
    """Whether a file is a table with a time and a position, unlike notes, landmarks or a camera's 3 by 3 matrix."""
    if plain_name(file).suffix.lower() not in TABLE_SUFFIXES or _NOTES.match(file.name):
        return False
    if is_parquet(file) or not (lines := opening_lines(file)) or binary_kind(file):
        return file.stat().st_size > 0
    lines = lines[:HEADER_WITHIN]
    words = (set(re.findall("[a-z]+", line.lower())) for line in lines)
    if named := next((line for line in words if {"x", "y"} <= line), None):
        return "name" not in named or not named <= {"name", "type", "x", "y", "z", *UNIT_WORDS}
    counts = [len(re.findall(rf"(?<![\w.]){NUMBER}(?![\w.])", line)) for line in lines]
    return counts != [3, 3, 3] and sum(count >= 3 for count in counts) >= len(lines) / 2


def file_names(files: Sequence[Path]) -> list[str]:
    """A short name for each file that no other has."""
    stems = [plain_name(file).stem for file in files]
    within = [f"{file.parent.name}/{stem}" for file, stem in zip(files, stems, strict=True)]
    for names in (stems, within):
        if len(set(names)) == len(files):
            return names
    twice = [file.name for file, name in zip(files, within, strict=True) if within.count(name) > 1]
    raise InputError(f"{twice[0]} and {twice[1]} may be the same recording; remove one, or rename it")


def in_turn(files: Sequence[Path], read: Callable[[Path], pd.DataFrame], spacing: float = HOUR) -> pd.DataFrame:
    """The tracks of files that each have their own clock and ids. See `one_after_another`."""
    if not files:
        raise InputError("there is no file of this format here")
    if len(files) == 1:
        return read(files[0])
    tables = {}
    for file, name in zip(files, file_names(files), strict=True):
        with reading(file.name, ValueError):
            tables[name] = read(file)
    return one_after_another(tables, spacing)


def one_after_another(recordings: Mapping[str, pd.DataFrame], spacing: float = HOUR) -> pd.DataFrame:
    """Each recording starts at the first multiple of `spacing` after the one before, and has its name in its ids."""
    tables, start = [], 0.0
    for name, table in recordings.items():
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
