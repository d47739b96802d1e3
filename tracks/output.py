"""Outputs that appear whole or not at all."""

import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from passerby.tracks.errors import InputError

PathLike = str | Path

_OUR_FOLDERS_HOLD = ("tracks.parquet", "report.html", "passerby.db3")
# What a spreadsheet would run. Numbers, and QTC relations such as -+-0, are not formulas.
FORMULA = re.compile(r"(?!(?:[-+]?\d+\.?\d*|[-+0]+)\Z)\s*[=+\-@]")


def check_free(out: PathLike, force: bool) -> None:
    """Refuse an output path that is taken. Even `force` spares a folder that Passerby did not write."""
    out = Path(out)
    if not out.exists() or (out.is_dir() and not any(out.iterdir())):
        return
    if out.is_dir() and not any((out / name).exists() for name in _OUR_FOLDERS_HOLD):
        raise InputError(f"{out} is a folder that Passerby did not write; choose another output")
    if not force:
        raise InputError(f"{out} exists; replace it with --force (force=True in Python)")


@contextmanager
def staged(out: PathLike, *, force: bool = False, resumable: bool = False) -> Iterator[Path]:
    """Yield `OUT.partial` to be written as a file or a folder, and rename it to `out` on success.

    A failure removes it, unless it is `resumable` and the input was not at fault.
    """
    check_free(out, force)
    out = Path(out).resolve()
    partial = out.with_name(out.name + ".partial")
    out.parent.mkdir(parents=True, exist_ok=True)
    if not resumable:
        remove(partial)
    try:
        yield partial
    except BaseException as error:
        if not resumable or isinstance(error, InputError):
            remove(partial)
        raise
    if out.is_dir() or partial.is_dir():
        remove(out)
    partial.replace(out)


def remove(path: Path) -> None:
    """Delete a file or a folder, if it is there."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def write_csv(tables: pd.DataFrame | Iterable[pd.DataFrame], out: PathLike, *, force: bool = False) -> int:
    """Write a table, or its parts in turn, and return the number of rows.

    Text that a spreadsheet would take for a formula gets a leading apostrophe.
    """
    rows = 0
    with staged(out, force=force) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        for number, table in enumerate([tables] if isinstance(tables, pd.DataFrame) else tables):
            inert(table).to_csv(file, index=False, header=number == 0, lineterminator="\n")
            rows += len(table)
    return rows


def inert(table: pd.DataFrame) -> pd.DataFrame:
    """The table with an apostrophe before each text that a spreadsheet would take for a formula."""
    text = table.select_dtypes(exclude=["number", "bool"])
    return table.assign(**{name: text[name].astype("category").map(_inert) for name in text}).rename(columns=_inert)


def _inert(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell
