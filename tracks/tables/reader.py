"""Plain tables, read as people really save them."""

import csv
import re
import warnings
from collections.abc import Collection, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from passerby.core.errors import InputError
from passerby.core.files.unpacking import binary_kind, first_bytes, open_text
from passerby.tracks.tables.cells import MISSING, names
from passerby.tracks.tables.columns import TIME_NAMES, UNIT_WORDS, Layouts, TableOptions, share_missing, split_unit

HEADER_WITHIN = 100  # lines
MAX_COLUMNS = 2000
MAX_BYTES = 10**10
MAX_CELLS = 10**9  # of a Parquet file, where a few bytes can stand for any number of rows
_MAX_LINE = 100_000  # characters read of a line that may be the header
_SEPARATORS = (",", ";", "\t", "|", " ")
_NO_UNIT = ("", "-", "#", "id", "px", "pixel", "pixels", "frame", "frames")  # in a row of units
_TOTAL = re.compile(r"((grand |sub)?totals?|sum|mean|average):?", re.IGNORECASE)
_CHUNK = 500_000  # rows; pandas holds a Python object for each text cell of those that it is parsing
_EXACT_FLOATS = {"float_precision": "round_trip"} if pd.__version__.startswith("3.0.") else {}  # later, the default
_AS_OURS = TableOptions()


class Header(NamedTuple):
    """Where the rows of a text table are, and what stands above them."""

    line: int  # the last before the rows
    separator: str
    cells: list[str]
    rows: int | None = None  # if they end before the file does


def read_table(
    path: Path, layouts: Layouts, numeric: Collection[str], options: TableOptions = _AS_OURS
) -> pd.DataFrame:
    """The table in a Parquet or text file that has all the columns of one of the `layouts`.

    The header is the line that holds those names. The index is the line number, for messages.
    Of the `numeric` columns, `t` comes in seconds and the rest in metres. Other columns stay text.
    """
    if is_parquet(path):
        table, header = _read_parquet(path), None
        cells = list(options.header or table.columns)
    else:
        header = _find_header(first_lines(path), layouts, numeric, options)
        cells = header.cells
    options.require(cells, layouts, numeric)
    ours = options.rename(cells, numeric)
    ours = [name if name and name not in ours[:place] else f"column_{place + 1}" for place, name in enumerate(ours)]
    table = _read_text(path, header, ours, numeric) if header else table.set_axis(ours, axis=1)
    for name, cell in zip(ours, cells, strict=True):
        if name in numeric:
            table[name] = options.convert(table[name], cell)
        elif header:
            table[name] = names(table[name])
    pa.default_memory_pool().release_unused()
    return table


def read_cells(path: Path, header: Header) -> pd.DataFrame:
    """The rows under a header as they are, with a column for each of its cells. The index is the line number."""
    if is_parquet(path):
        return _read_parquet(path).reindex(columns=header.cells)
    places = [str(place) for place in range(len(header.cells))]
    return _read_text(path, header, places, places)


def is_parquet(path: Path) -> bool:
    """Whether the file is Parquet, by its name or its content."""
    return path.suffix.lower() == ".parquet" or first_bytes(path, 5) == b"PAR1\x15"


def first_lines(path: Path) -> list[str]:
    """The lines of a text table among which its header is."""
    _check_size(path)
    if kind := binary_kind(path):
        raise InputError(f"this is {kind}, not a text table; unpack it or export the table, as CSV or Parquet")
    with open_text(path, whole=False) as file:
        lines = list(islice(iter(lambda: file.readline(_MAX_LINE), ""), HEADER_WITHIN))
    if not any(line.strip() for line in lines):
        raise InputError("the file is empty")
    return lines


def split(line: str, separator: str) -> list[str]:
    """The cells of one line."""
    return next(csv.reader([line.strip("\n ").removeprefix("# ")], delimiter=separator, skipinitialspace=True), [])


def possible_headers(lines: Sequence[str]) -> list[Header]:
    """Each line that is not empty, split in each way."""
    headers = [
        Header(number, separator, split(line, separator))
        for number, line in enumerate(lines, 1)
        if line.strip()
        for separator in _SEPARATORS
    ]
    _check_width(max(len(header.cells) for header in headers))
    return headers


def with_units(header: Header, lines: Sequence[str], numeric: Sequence[int]) -> Header:
    """The header joined with the row under it, if that holds the units of the columns at these places."""
    line, row = next(iter(_rows_below(header, lines)), (0, []))
    words = [cell.strip().strip("()[]").lower() for cell in row]
    units = dict(zip(numeric, words, strict=True) if len(words) == len(numeric) else enumerate(words))
    stated = [units.get(place, "") for place in numeric]
    worded = any(map(str.isalpha, stated)) or set(words) == {"-"}
    if not worded or any(word not in UNIT_WORDS and word not in _NO_UNIT for word in stated):
        return header
    cells = list(header.cells)
    for place, cell in enumerate(cells):
        if (unit := UNIT_WORDS.get(units.get(place, ""))) and (place in numeric or split_unit(cell)[0] in TIME_NAMES):
            if (own := split_unit(cell)[1]) not in (None, unit):
                raise InputError(f"line {line}: the column {cell!r} is in {own}, but this row says {unit}")
            cells[place] = cell if own else f"{cell} ({unit})"
    return header._replace(line=line, cells=cells)


def _rows_below(header: Header, lines: Sequence[str]) -> list[tuple[int, list[str]]]:
    below = enumerate(lines[header.line :], header.line + 1)
    rows = [(number, split(line, header.separator)) for number, line in below if not line.startswith("#")]
    return [(number, cells) for number, cells in rows if any(cell.strip() for cell in cells)]


def _with_row_names(header: Header, lines: Sequence[str]) -> Header:
    """R writes each row's name before it, quoted or counting up, and nothing above those in the header."""
    rows = _rows_below(header, lines)
    first = [cells[0] for _, cells in rows]
    if not rows or any(len(cells) != len(header.cells) + 1 for _, cells in rows) or len(set(first)) < len(first):
        return header
    quoted = all(lines[number - 1].startswith('"') for number, _ in rows)
    counting = len(first) > 1 and first == [str(row + 1) for row in range(len(first))]
    named = (quoted or counting) and any(cells[-1].strip() for _, cells in rows)
    return header._replace(cells=["", *header.cells]) if named else header


def _check_size(path: Path) -> None:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"the file is larger than the limit of {MAX_BYTES // 10**9} GB")


def _check_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(f"the table is wider than the limit of {MAX_COLUMNS:,} columns; give each pose a row")


def _read_parquet(path: Path) -> pd.DataFrame:
    _check_size(path)
    described = pq.read_metadata(path)
    _check_width(described.num_columns)
    if described.num_rows * described.num_columns > MAX_CELLS:
        raise InputError(f"{described.num_rows:,} rows are past the limit of {MAX_CELLS:,} cells")
    table = pd.read_parquet(path)
    table = table.reset_index(drop=not all(name and name not in table for name in table.index.names))
    return table.set_axis(table.index + 1)


def _find_header(lines: Sequence[str], layouts: Layouts, numeric: Collection[str], options: TableOptions) -> Header:
    candidates = possible_headers(lines)
    if options.header:
        rows = [row for row in candidates if not lines[row.line - 1].lstrip().startswith("#")]
        fitting = [row for row in rows if len(options.header) in (len(row.cells), _filled(row.cells))]
        if not fitting:
            raise InputError(f"no line has the {len(options.header)} columns {','.join(options.header)}")
        first = min(fitting, key=lambda row: (row.line, row.separator == ","))  # which may be a decimal comma
        return Header(first.line - 1, first.separator, [*options.header, ""][: len(first.cells)])

    def misfit(header: Header) -> tuple[float, bool, bool]:
        ours = options.rename(header.cells, numeric)
        missing = min(share_missing(ours, layout) for layout in layouts)
        return missing, len(ours) < min(map(len, layouts)), missing == 1 and lines[header.line - 1].startswith("#")

    header = min(candidates, key=misfit)
    header = _with_row_names(header, lines)
    ours = options.rename(header.cells, numeric)
    return with_units(header, lines, [place for place, name in enumerate(ours) if name in numeric])


def _filled(cells: Sequence[str]) -> int:
    """The number of cells, without the empty one after a separator at the end."""
    return len(cells) - (cells[-1:] == [""])


def _read_text(path: Path, header: Header, ours: list[str], numeric: Collection[str]) -> pd.DataFrame:
    with warnings.catch_warnings():
        warnings.simplefilter("error", pd.errors.ParserWarning)
        try:
            with (
                open_text(path) as text,
                pd.read_csv(
                    text,
                    nrows=header.rows,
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
                    **_EXACT_FLOATS,
                    low_memory=False,
                ) as chunks,
            ):
                table = pd.concat([_without_remarks(chunk) for chunk in chunks])
        except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
            raise InputError(f"the rows do not fit the header on line {header.line}: {error}") from error
    table = table.set_axis(table.index + header.line + 1)
    return table.iloc[:-1] if len(table) and _is_a_total(table) else table


def _without_remarks(rows: pd.DataFrame) -> pd.DataFrame:
    """Without the empty rows, and the comments: those that begin with # and are not whole rows."""
    partial = rows[rows.iloc[:, -1].isna()]
    first = partial.iloc[:, 0].astype("str").fillna("").str.strip()
    remarks = partial.iloc[:, 1:].isna().all(axis=1) & first.str.match("#|```|$") | first.str.match("#( |$)")
    return rows.drop(partial.index[remarks]) if remarks.any() else rows


def _is_a_total(table: pd.DataFrame) -> bool:
    """Whether the last row is a spreadsheet's summary of the others."""
    first = table.iloc[-2:, 0].astype("str").tolist()
    return bool(_TOTAL.fullmatch(str(first[-1]).strip())) and first[0] != first[-1]
