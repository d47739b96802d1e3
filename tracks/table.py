"""Plain tables, read as people really save them."""

import csv
import re
import warnings
from collections.abc import Collection, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from passerby.tracks.errors import InputError

HEADER_WITHIN = 100  # lines
_MAX_LINE = 100_000  # characters read of a line that may be the header
_SEPARATORS = (",", ";", "\t", "|", " ")
_MISSING = ["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NAN", "null", "NULL", "None", "-"]
_OUR_UNITS = re.compile(r"\s*[(\[](m|s|rad)[)\]]$")
_TOTAL = re.compile(r"((grand |sub)?totals?|sum|mean|average):?", re.IGNORECASE)
_LATEST = 1e11  # s, the year 5138; a larger number is a Unix time in milli-, micro- or nanoseconds


class _Header(NamedTuple):
    line: int
    separator: str
    names: list[str]


def read_table(path: Path, layouts: Sequence[Sequence[str]], numeric: Collection[str]) -> pd.DataFrame:
    """The table in a Parquet or text file that has all the columns of one of the `layouts`.

    The header is the line that holds those names. The index is the line number, for messages.
    Columns that are not `numeric` stay text.
    """
    if path.suffix.lower() == ".parquet":
        table = pd.read_parquet(path).rename(columns=column_name).reset_index(drop=True)
        require_columns(list(table.columns), layouts)
        return table.set_axis(table.index + 1)
    header = _find_header(path, layouts)
    with warnings.catch_warnings():
        warnings.simplefilter("error", pd.errors.ParserWarning)
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)
        try:
            table = pd.read_csv(
                path,
                encoding="utf-8-sig",
                sep=r"\s+" if header.separator == " " else header.separator,
                skiprows=header.line,
                names=header.names,
                index_col=False,
                dtype={name: "str" for name in header.names if name not in numeric},
                na_values={name: _MISSING if name in numeric else [""] for name in header.names},
                keep_default_na=False,
                skip_blank_lines=False,
                skipinitialspace=True,
            )
        except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
            raise InputError(f"the rows do not fit the header on line {header.line}: {error}") from error
    table = table.set_axis(table.index + header.line + 1).dropna(how="all")
    remarks = table.iloc[:, 1:].isna().all(axis=1)
    remarks[remarks] = table.iloc[:, 0][remarks].astype(str).str.match(r"\s*(#|$)")
    table = table[~remarks]
    if len(table) and _is_a_total(table):
        table = table.iloc[:-1]
    for name in set(header.names) - set(numeric):
        table[name] = _tidy_text(table[name])
    return table


def column_name(cell: object) -> str:
    """A header cell in our spelling: `Human X (m)` is `human_x`."""
    return re.sub(r"[\s-]+", "_", _OUR_UNITS.sub("", str(cell).strip().lstrip("#").strip().lower()))


def require_columns(names: Sequence[str], layouts: Sequence[Sequence[str]]) -> None:
    """Raise unless `names` hold one of the `layouts`, naming what the closest one lacks."""
    closest = min(layouts, key=lambda layout: _share_missing(names, layout))
    if missing := [name for name in closest if name not in names]:
        found = ",".join(names)[:200]
        raise InputError(f"no column {', '.join(missing)}: expected {','.join(closest)} but found {found}")
    if twice := [name for name in closest if names.count(name) > 1]:
        raise InputError(f"column {twice[0]} appears twice")


def numbers(column: pd.Series) -> pd.Series:
    """A column as floats. A decimal comma is a decimal point, unless the column has both."""
    if pd.api.types.is_numeric_dtype(column):
        return column.astype(np.float64)
    text = column.astype("str").str.strip().str.replace("\N{MINUS SIGN}", "-")
    text = text.mask(text.isin(_MISSING))
    if not text.str.contains(".", regex=False).any():
        text = text.str.replace(",", ".")
    _refuse_unparsed(text, pd.to_numeric(text, errors="coerce"), "is not a number")
    return text.astype(np.float64)


def seconds(column: pd.Series) -> pd.Series:
    """A column of seconds, Unix times or ISO dates, as seconds. A date without a zone is UTC."""
    if pd.api.types.is_timedelta64_dtype(column):
        return column.dt.total_seconds()
    given = column.dropna()
    if len(given) and re.match(r"\s*\d+[-/.]\w+[-/.]\d+|.*\d:\d", str(given.iloc[0])):
        dates = pd.to_datetime(column, format="ISO8601", utc=True, errors="coerce")
        _refuse_unparsed(column, dates, "is not an ISO date such as 2024-03-01 09:30:00.04")
        return (dates - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
    values = numbers(column)
    typical = values.median() if len(given) else 0.0
    return values / next((unit for unit in (1.0, 1e3, 1e6) if not typical / unit > _LATEST), 1e9)


def _refuse_unparsed(text: pd.Series, parsed: pd.Series, complaint: str) -> None:
    bad = text[parsed.isna() & text.notna()]
    if len(bad):
        raise InputError(f"line {bad.index[0]}, column {text.name}: {bad.iloc[0]!r} {complaint}")


def _share_missing(names: Sequence[str], layout: Sequence[str]) -> float:
    return sum(name not in names for name in layout) / len(layout)


def _find_header(path: Path, layouts: Sequence[Sequence[str]]) -> _Header:
    with path.open(encoding="utf-8-sig") as file:
        lines = list(islice(iter(lambda: file.readline(_MAX_LINE), ""), HEADER_WITHIN))
    candidates = [
        _Header(number, separator, [column_name(cell) for cell in cells])
        for number, line in enumerate(lines, 1)
        if line.strip()
        for separator in _SEPARATORS
        for cells in csv.reader([line.strip("\n ")], delimiter=separator, skipinitialspace=True)
    ]
    if not candidates:
        raise InputError("the file is empty")
    best = min(candidates, key=lambda header: min(_share_missing(header.names, ours) for ours in layouts))
    require_columns(best.names, layouts)
    unique = [
        name if name and name not in best.names[:place] else f"column_{place + 1}"
        for place, name in enumerate(best.names)
    ]
    return best._replace(names=unique)


def _is_a_total(table: pd.DataFrame) -> bool:
    """Whether the last row is a spreadsheet's summary of the others."""
    first = table.iloc[-2:, 0].astype("str").tolist()
    return bool(_TOTAL.fullmatch(str(first[-1]).strip())) and first[0] != first[-1]


def _tidy_text(column: pd.Series) -> pd.Series:
    """Without stray spaces; and as integers if all are, so that ids match between files."""
    codes, distinct = pd.factorize(column)
    names = pd.Series(distinct.astype("str").str.strip())
    names = names.mask(names == "")
    if names.count() and names.dropna().str.fullmatch(r"(0|-?[1-9]\d{0,17})(\.0+)?").all():
        names = names.str.replace(r"\.0+", "", regex=True).astype("Int64")
    return pd.Series(names.array.take(codes, allow_fill=True), index=column.index)
