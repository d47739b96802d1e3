"""Plain tables, read as people really save them."""

import csv
import re
import warnings
from collections.abc import Collection
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from passerby.tracks.cells import MISSING, names
from passerby.tracks.columns import Layouts, Spelling, share_missing
from passerby.tracks.errors import InputError

HEADER_WITHIN = 100  # lines
MAX_COLUMNS = 2000
MAX_BYTES = 10**10
MAX_CELLS = 10**9  # of a Parquet file, where a few bytes can stand for any number of rows
_MAX_LINE = 100_000  # characters read of a line that may be the header
_SEPARATORS = (",", ";", "\t", "|", " ")
_PACKED = (".xlsx", ".xls", ".ods", ".zip", ".gz", ".bz2", ".xz", ".zst", ".tar", ".tgz", ".7z")
_TOTAL = re.compile(r"((grand |sub)?totals?|sum|mean|average):?", re.IGNORECASE)
_CHUNK = 500_000  # rows; pandas holds a Python object for each text cell of those that it is parsing
_AS_OURS = Spelling()


class _Header(NamedTuple):
    line: int  # the last before the rows
    separator: str
    cells: list[str]


def read_table(path: Path, layouts: Layouts, numeric: Collection[str], spelling: Spelling = _AS_OURS) -> pd.DataFrame:
    """The table in a Parquet or text file that has all the columns of one of the `layouts`.

    The header is the line that holds those names. The index is the line number, for messages.
    Of the `numeric` columns, `t` comes in seconds and the rest in metres. Other columns stay text.
    """
    if path.suffix.lower() in _PACKED:
        raise InputError("this is a workbook or an archive; unpack it, or save the table as CSV")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"the file is larger than the limit of {MAX_BYTES // 10**9} GB")
    if path.suffix.lower() == ".parquet":
        table, header = _read_parquet(path), None
        cells = list(spelling.header or table.columns)
    else:
        header = _find_header(path, layouts, numeric, spelling)
        cells = header.cells
    spelling.require(cells, layouts, numeric)
    ours = spelling.rename(cells, numeric)
    ours = [name if name and name not in ours[:place] else f"column_{place + 1}" for place, name in enumerate(ours)]
    table = _read_text(path, header, ours, numeric) if header else table.set_axis(ours, axis=1)
    for name, cell in zip(ours, cells, strict=True):
        if name in numeric:
            table[name] = spelling.convert(table[name], cell)
        elif header:
            table[name] = names(table[name])
    pa.default_memory_pool().release_unused()
    return table


def _check_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(f"the table is wider than the limit of {MAX_COLUMNS:,} columns; give each pose a row")


def _read_parquet(path: Path) -> pd.DataFrame:
    described = pq.read_metadata(path)
    _check_width(described.num_columns)
    if described.num_rows * described.num_columns > MAX_CELLS:
        raise InputError(f"{described.num_rows:,} rows are past the limit of {MAX_CELLS:,} cells")
    table = pd.read_parquet(path)
    table = table.reset_index(drop=not all(name and name not in table for name in table.index.names))
    return table.set_axis(table.index + 1)


def _find_header(path: Path, layouts: Layouts, numeric: Collection[str], spelling: Spelling) -> _Header:
    with path.open(encoding="utf-8-sig") as file:
        lines = list(islice(iter(lambda: file.readline(_MAX_LINE), ""), HEADER_WITHIN))
    candidates = [
        _Header(number, separator, cells)
        for number, line in enumerate(lines, 1)
        if line.strip()
        for separator in _SEPARATORS
        for cells in csv.reader([line.strip("\n ").removeprefix("# ")], delimiter=separator, skipinitialspace=True)
    ]
    if not candidates:
        raise InputError("the file is empty")
    _check_width(max(len(candidate.cells) for candidate in candidates))
    if spelling.header:
        rows = [row for row in candidates if not lines[row.line - 1].lstrip().startswith("#")]
        fitting = [row for row in rows if len(row.cells) == len(spelling.header)]
        if not fitting:
            raise InputError(f"no line has the {len(spelling.header)} columns {','.join(spelling.header)}")
        first = min(fitting, key=lambda row: (row.line, row.separator == ","))  # which may be a decimal comma
        return _Header(first.line - 1, first.separator, list(spelling.header))

    def misfit(header: _Header) -> tuple[float, bool]:
        ours = spelling.rename(header.cells, numeric)
        return min(share_missing(ours, layout) for layout in layouts), len(ours) < min(map(len, layouts))

    return min(candidates, key=misfit)


def _read_text(path: Path, header: _Header, ours: list[str], numeric: Collection[str]) -> pd.DataFrame:
    with warnings.catch_warnings():
        warnings.simplefilter("error", pd.errors.ParserWarning)
        try:
            with pd.read_csv(
                path,
                encoding="utf-8-sig",
                sep=r"\s+" if header.separator == " " else header.separator,
                skiprows=header.line,
                names=ours,
                index_col=False,
                dtype={name: "str" for name in ours if name not in numeric},
                na_values={name: MISSING if name in numeric else [""] for name in ours},
                keep_default_na=False,
                skip_blank_lines=False,
                skipinitialspace=True,
                chunksize=_CHUNK,
                low_memory=False,
            ) as chunks:
                table = pd.concat([_without_remarks(chunk) for chunk in chunks])
        except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
            raise InputError(f"the rows do not fit the header on line {header.line}: {error}") from error
    table = table.set_axis(table.index + header.line + 1)
    return table.iloc[:-1] if len(table) and _is_a_total(table) else table


def _without_remarks(rows: pd.DataFrame) -> pd.DataFrame:
    """Without the empty rows, and the comments: those that begin with # and are not whole rows."""
    partial = rows[rows.iloc[:, -1].isna()]
    first = partial.iloc[:, 0].astype("str").fillna("").str.strip()
    remarks = partial.iloc[:, 1:].isna().all(axis=1) & first.str.match("#|$") | first.str.match("#( |$)")
    return rows.drop(partial.index[remarks]) if remarks.any() else rows


def _is_a_total(table: pd.DataFrame) -> bool:
    """Whether the last row is a spreadsheet's summary of the others."""
    first = table.iloc[-2:, 0].astype("str").tolist()
    return bool(_TOTAL.fullmatch(str(first[-1]).strip())) and first[0] != first[-1]
