"""CSV files whose text stays text in a spreadsheet."""

import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from passerby.core.files.inputs import inputs_read
from passerby.core.files.output import PathLike, staged

# What a spreadsheet would run. Numbers, and QTC relations such as -+-0, are not formulas.
FORMULA = re.compile(r"(?!(?:[-+]?\d+\.?\d*|[-+0]+)\Z)\s*[=+\-@]")
_WRITTEN: set[Path] = set()  # a program may write a table, load it, and write it again


def write_csv(tables: pd.DataFrame | Iterable[pd.DataFrame], out: PathLike, *, force: bool = False) -> int:
    """Write a table as CSV. Text that a spreadsheet would take for a formula gets a leading apostrophe.

    Args:
        tables: The table, or its parts in turn.
        out: The file to write.
        force: Whether to replace an existing file. One that the program has read as an input is never replaced.

    Returns:
        The number of rows.
    """
    rows, inputs = 0, set(inputs_read()) - _WRITTEN
    with staged(out, force=force, inputs=inputs) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        for number, table in enumerate([tables] if isinstance(tables, pd.DataFrame) else tables):
            inert(table).to_csv(file, index=False, header=number == 0, lineterminator="\n")
            rows += len(table)
    _WRITTEN.add(Path(out).resolve())
    return rows


def inert(table: pd.DataFrame) -> pd.DataFrame:
    """The table with an apostrophe before each text that a spreadsheet would take for a formula."""
    text = table.select_dtypes(exclude=["number", "bool"])
    return table.assign(**{name: text[name].astype("category").map(_inert) for name in text}).rename(columns=_inert)


def _inert(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell
