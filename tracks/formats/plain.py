"""A table with the columns of `tracks` or of `encounters`, or a folder of them."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import pandas as pd

from passerby.core.errors import InputError, reading
from passerby.core.files.json_input import opening
from passerby.tracks.dataset import Dataset
from passerby.tracks.formats.reader import Reader
from passerby.tracks.formats.recordings import TABLE_SUFFIXES, file_names, files_in, holds_poses, one_after_another
from passerby.tracks.paths import MAX_GAP, UNIX_TIMES, Encounters, Tracks
from passerby.tracks.tables.cells import names, numbers
from passerby.tracks.tables.cleaning import BOX_COLUMNS
from passerby.tracks.tables.columns import TableOptions, id_columns
from passerby.tracks.tables.reader import read_table

_NUMERIC = ("t", *Tracks.COORDINATES, *Encounters.COORDINATES, *BOX_COLUMNS)
_LAYOUTS = (Tracks.columns(), Encounters.columns())


def files(path: Path) -> list[Path]:
    """Any file, since reading it says what is wrong if it is no table; or a folder's tables of poses."""
    return [file for file in files_in(path, *TABLE_SUFFIXES) if file == path or holds_poses(file)]


def read(
    path: Path,
    besides: Collection[Path] = (),
    *,
    columns: Mapping[str, str] | None = None,
    header: Sequence[str] | None = None,
    unit: str | float | None = None,
    time_unit: str | None = None,
    fps: float | None = None,
) -> Dataset:
    """The tracks or encounters in the table, with its other columns kept; or in a folder's, `besides` these files."""
    options = TableOptions(columns or {}, header, unit, time_unit, fps)
    if not path.is_dir():
        if opening(path):
            raise InputError("this is JSON, but not TrajNet++ lines or a STRANDS export; save it as a CSV table")
        return Dataset.from_table(_without_placeholders(read_table(path, _LAYOUTS, _NUMERIC, options)))
    parts = [file for file in files(path) if file.resolve() not in besides]
    if not parts:
        raise InputError("there is no table of poses here")
    tables = {name: _read_part(file, name, options) for file, name in zip(parts, file_names(parts), strict=True)}
    return Dataset.from_table(_joined(tables))


def _without_placeholders(table: pd.DataFrame) -> pd.DataFrame:
    """MOTChallenge files have -1 for each of x, y and z where the position is unknown."""
    if not {"x", "y", "z"} <= set(table) or not (same := (table["x"] == table["y"]) & (table["x"] < 0)).any():
        return table
    unknown = table.index.isin(table.index[same][pd.to_numeric(table["z"][same].astype("str"), errors="coerce") == -1])
    return table if unknown.all() else table.assign(x=numbers(table["x"]).mask(unknown))


def _read_part(file: Path, name: str, options: TableOptions) -> pd.DataFrame:
    """One table of a folder. Without a column of ids, it is one track or encounter, named after the file."""
    with reading(file.name, ValueError):
        table = read_table(file, [layout[1:] for layout in _LAYOUTS], _NUMERIC, options)
        layout = _LAYOUTS["human_x" in table and "robot_x" in table]
        if layout[0] not in table:
            if any(table[column].nunique() > 1 for column in id_columns(table.columns)):
                TableOptions().require(list(table.columns), [layout], _NUMERIC)
            table.insert(0, layout[0], name)
        return _without_placeholders(table)


def _joined(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """The tables as one recording, unless their ids and clocks show that they are several."""
    keys = {
        name: "encounter" if "encounter" in table and "human_x" in table else "track" for name, table in tables.items()
    }
    if len(kinds := {key: name for name, key in keys.items()}) > 1:
        raise InputError(f"{kinds['track']} has tracks, but {kinds['encounter']} has encounters; keep them apart")
    key = next(iter(kinds))
    parts = {name: table.assign(**{key: table[key].astype("str")}) for name, table in tables.items()}
    whole = pd.concat(parts, names=["_file", None]).reset_index("_file").reset_index(drop=True)
    spans = whole.groupby([key, "_file"])["t"].agg(["min", "max"]).sort_values("min")
    gaps = (spans["min"] - spans.groupby(key)["max"].shift()).dropna()  # of each id, from one file to the next
    clocks = whole.groupby("_file")["t"].agg(["min", "max"]).sort_values("min")
    apart, dated = not (clocks["min"] < clocks["max"].shift()).any(), clocks["min"].min() > UNIX_TIMES[0]
    one_each = len(spans) == len(clocks)
    if gaps.empty or ((apart or (dated and not one_each)) and gaps.median() <= MAX_GAP):
        return whole.assign(**{key: names(whole[key])}).drop(columns="_file")
    if apart or dated or one_each or key == "encounter":
        return whole.assign(**{key: whole["_file"] + "/" + whole[key]}).drop(columns="_file")
    return one_after_another(parts)


READER = Reader("table", files, read, aliases=("csv", "parquet"), is_table=True, takes_any_table=True)
