"""The text files of Forschungszentrum Juelich, from PeTrack and JuPedSim: comments, then `id frame x y z`."""

import re
from functools import partial
from itertools import pairwise, takewhile
from pathlib import Path

import numpy as np
import pandas as pd

from passerby.core.errors import InputError
from passerby.core.files.unpacking import open_text, plain_name
from passerby.tracks.dataset import Dataset
from passerby.tracks.formats.reader import Reader
from passerby.tracks.formats.recordings import files_in, in_turn, opening_lines
from passerby.tracks.tables.cells import numbers
from passerby.tracks.tables.columns import UNIT_WORDS, TableOptions

FRAMES_PER_SECOND = 16.0  # of the HERMES runs, which have no comments
_HEIGHTS = {"m": (1.0, 2.5), "cm": (100.0, 250.0)}  # of a head, which is what z is
_FASTEST = 10.0  # a second; no crowd moves so many metres, and even a standing one sways so many centimetres
_NAME = re.compile(r"[aub][a-z]+(-\d{3}){2,3}\w*\.txt")  # such as bo-360-050-050.txt
_WHOLE = r"-?\d+(\.0*|\.\d+[eE]\+\d+)?"
_ROW = re.compile(rf"({_WHOLE}\s+){{2}}\S+\s+\S+(\s.*)?")
_RATES = (r"(?:frame[ _-]?rate|\bfps)[^\d\n]{0,12}(\d+(?:[.,]\d+)?)", r"(\d+(?:[.,]\d+)?) ?(?:fps|frames per second)")
_LENGTH = r"([cm]?m|(?:centi|milli)?met(?:er|re)s?)\b"
_UNITS = (
    rf"\bx ?[/(\[] ?{_LENGTH}",
    rf"\b(?:x|positions?|coordinates?)\b.*?(?:\bin |[(\[]){_LENGTH}",
    rf"\bunits?\W+{_LENGTH}",
    rf"^#\W*(?:all \w+ )?in {_LENGTH}",
)
_COLUMNS = {"track": r"(pers(on)?_?)?id", "frame": r"fr(ame)?", "x": "x", "y": "y", "z": "z"}


def files(path: Path) -> list[Path]:
    """The files with such comments, or named as the HERMES runs are; and beside them, any with the same rows."""
    found = files_in(path, ".txt", ".dat")
    known = {file for file in found if _is_known(file)}
    return [file for file in found if known and (file in known or _is_bare(file))]


def read(path: Path, *, fps: float | None = None, unit: str | float | None = None) -> Dataset:
    """One run; or a folder's runs, an hour apart in order of name, with the run in each id."""
    runs = (files(path) or list(filter(_is_bare, files_in(path, ".txt")))) if path.is_dir() else [path]
    return Dataset.from_table(in_turn(runs, partial(_read_run, fps=fps, unit=unit)))


def _opening(file: Path) -> tuple[str, str]:
    """The comments in lower case, and the first row."""
    lines = opening_lines(file)
    comments = list(takewhile(lambda line: line.startswith("#"), lines))
    return "\n".join(comments).lower(), "".join(lines[len(comments) :][:1])


def _is_bare(file: Path) -> bool:
    comments, row = _opening(file)
    return bool(_ROW.fullmatch(row)) and len(row.split()) == len(_COLUMNS) and not _column_line(comments)


def _is_known(file: Path) -> bool:
    comments, row = _opening(file)
    if _NAME.fullmatch(plain_name(file).name):
        return True
    if line := _column_line(comments):
        return {"track", "frame", "x", "y"} <= set(_places(line)) and len(row.split()) >= 4
    return bool(_ROW.fullmatch(row)) and ("framerate" in comments or "petrack" in comments)


def _column_line(comments: str) -> list[str]:
    """The names in the last comment that lists columns, without their units."""
    lines = [re.sub(r"#|/\w+|[(\[]\w+[)\]]", " ", line).split() for line in reversed(comments.splitlines())]
    return next((line for line in lines if ("x", "y") in pairwise(line)), [])


def _places(line: list[str]) -> dict[str, int]:
    pairs = reversed(list(enumerate(line)))
    return {ours: place for place, name in pairs for ours, like in _COLUMNS.items() if re.fullmatch(like, name)}


def _stated(patterns: tuple[str, ...], comments: str) -> str | None:
    return next((found[1] for pattern in patterns if (found := re.search(pattern, comments, re.MULTILINE))), None)


def _read_run(file: Path, fps: float | None, unit: str | float | None) -> pd.DataFrame:
    comments = _opening(file)[0]
    with open_text(file) as text:
        rows = pd.read_csv(
            text, sep=r"\s+", header=None, comment="#", na_values=[""], keep_default_na=False, low_memory=False
        )
    places = _places(_column_line(comments))
    if not {"track", "frame", "x", "y"} <= set(places):
        places = _places(["id", "frame", "x", "y", "z"])
    if any(place >= rows.shape[1] for name, place in places.items() if name != "z"):
        raise InputError(f"expected the columns id frame x y z but found {rows.shape[1]}")
    rows = rows.set_axis(rows.index + comments.count("\n") + bool(comments) + 1)
    if (short := rows[min(max(places.values()), rows.shape[1] - 1)].isna()).any():
        raise InputError(f"row {short.argmax() + 1} has too few values, so it is unclear which is which")
    table = pd.DataFrame({name: numbers(rows[at].rename(name)) for name, at in places.items() if at in rows})
    rate = fps or float((_stated(_RATES, comments) or "0").replace(",", "."))
    if not rate and comments and not _NAME.fullmatch(plain_name(file).name):
        raise InputError("the comments state no frame rate; `passerby import` takes it as --fps RATE")
    table["t"] = table["frame"] / (rate or FRAMES_PER_SECOND)
    stated = _stated(_UNITS, comments)
    options = TableOptions(unit=unit or (None if stated else _likely_unit(table)))
    label = f" ({UNIT_WORDS[stated]})" if stated else ""
    position = {axis: options.convert(table[axis], axis + label) for axis in "xy"}
    return pd.DataFrame({"track": table["track"].astype(np.int64), "t": table["t"], **position})


def _likely_unit(table: pd.DataFrame) -> str:
    """Metres or centimetres, which are a hundred times apart: by people's heights, or else by their speeds."""
    for unit, (least, most) in _HEIGHTS.items():
        if "z" in table and table["z"].between(least, most).mean() > 0.5:
            return unit
    steps = table.sort_values("t").groupby("track")[["t", "x", "y"]].diff()
    return "cm" if (np.hypot(steps["x"], steps["y"]) / steps["t"]).quantile(0.9) > _FASTEST else "m"


READER = Reader("juelich", files, read, aliases=("petrack",), is_table=True)
