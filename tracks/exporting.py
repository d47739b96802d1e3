"""Write a dataset for other programs, in forms that `load` reads back."""

from collections.abc import Callable
from pathlib import Path

import pyarrow as pa
from pyarrow import csv

from passerby.core.errors import InputError, lookup
from passerby.core.files.csv_output import inert
from passerby.core.files.csv_output import write_csv as write_csv  # the package exports it from here
from passerby.core.files.output import PathLike, staged
from passerby.tracks.dataset import Dataset
from passerby.tracks.formats import bag, trajnet
from passerby.tracks.formats.reader import call_with


def export(
    dataset: Dataset,
    out: PathLike,
    *,
    format: str,
    table: str | None = None,
    fps: float | None = None,
    force: bool = False,
) -> int:
    """Write a dataset in a format that other programs read.

    Args:
        dataset: The data to write.
        out: The file to write, or the folder for a bag.
        format: "csv" for one table, "trajnet" for the tracks, or "ros2" for the tracks and the robot.
        table: For CSV, the name of a table, or "landmarks". By default the tracks; or the encounters, if the data
            have those and no robot table.
        fps: For TrajNet++, frames a second. By default the rate of the tracks.
        force: Whether to replace an existing output. By default it is refused.

    Returns:
        The number of rows or poses written.
    """
    writer = lookup("format", format, WRITERS)
    with staged(out, force=force, inputs=dataset.sources) as draft:
        return call_with(writer, f"the format {format}", {"table": table, "fps": fps}, dataset, draft)


def main_table(dataset: Dataset) -> str:
    """The tracks; or the encounters, where the tracks are merely their people."""
    return "encounters" if "encounters" in dataset and "robot" not in dataset else "tracks"


def _write_table(dataset: Dataset, file: Path, *, table: str | None = None) -> int:
    rows = dataset.world.landmarks if table == "landmarks" else dataset.table(table or main_table(dataset))
    if rows.empty:
        raise InputError(f"the data has no {table or 'tracks'}")
    # Arrow writes ten times as fast as pandas, but cannot take lists or other objects.
    rows = inert(rows.astype(dict.fromkeys(rows.columns[rows.dtypes == "object"], "str")))
    with file.open("wb") as stream:
        stream.write(rows[:0].to_csv(index=False, lineterminator="\n").encode())
        csv.write_csv(pa.Table.from_pandas(rows, preserve_index=False), stream, csv.WriteOptions(include_header=False))
    return len(rows)


WRITERS: dict[str, Callable[..., int]] = {
    "csv": _write_table,
    "trajnet": trajnet.write,
    "ros2": bag.write,
    "bag": bag.write,
}
