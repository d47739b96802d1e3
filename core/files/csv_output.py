"""CSV files whose text stays text in a spreadsheet."""

import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from passerby.core.files.inputs import inputs_read
from passerby.core.files.output import PathLike, staged

# What a spreadsheet would run. Numbers, and QTC relations such as -+-0, are not formulas.
FORMULA = re.compile(r"(?!(?:[-+]?\d+\.?\d*|[-+0]+)\Z)\s*[=+\-@]")
_QUOTED = re.compile(r'[,"\r\n]')  # text with one of these goes in quotes
_BLOCK = 1 << 16  # rows that are held as text at once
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
    with staged(out, force=force, inputs=inputs) as draft, draft.open("wb") as file:
        for number, table in enumerate([tables] if isinstance(tables, pd.DataFrame) else tables):
            safe = inert(table)
            if number == 0:
                file.write(safe[:0].to_csv(index=False, lineterminator="\n").encode())
            for start in range(0, len(safe), _BLOCK):
                file.write(_lines(safe.iloc[start : start + _BLOCK]))
            rows += len(table)
    _WRITTEN.add(Path(out).resolve())
    return rows


def _lines(table: pd.DataFrame) -> pa.Buffer:
    """The rows as pandas writes them. Arrow turns numbers into text several times as fast."""
    missing = '""' if table.shape[1] == 1 else ""  # a blank line would be skipped
    cells = [_cells(column).fill_null(missing) for _, column in table.items()] or [pa.repeat("", len(table))]
    lines = pc.binary_join_element_wise(pc.binary_join_element_wise(*cells, ","), "", "\n")
    return pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "")[0].as_buffer()


def _cells(column: pd.Series) -> pa.Array:
    if column.dtype.kind not in "iuf":
        codes, values = pd.factorize(column)
        words = [
            '"' + word.replace('"', '""') + '"' if _QUOTED.search(word) else word or None for word in map(str, values)
        ]
        return pa.array(words, pa.string()).take(pa.array(codes, mask=codes < 0))
    text = pa.chunked_array(pa.array(column)).combine_chunks().cast(pa.string())
    if column.dtype.kind != "f":
        return text
    whole = pc.ascii_is_decimal(pc.ascii_ltrim(text, "-"))  # these keep a point, so that they are read as floats again
    return pc.if_else(whole, pc.binary_join_element_wise(text, "0", "."), text)


def inert(table: pd.DataFrame) -> pd.DataFrame:
    """The table with an apostrophe before each text that a spreadsheet would take for a formula."""
    text = table.select_dtypes(exclude=["number", "bool"])
    return table.assign(**{name: text[name].astype("category").map(_inert) for name in text}).rename(columns=_inert)


def _inert(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell
