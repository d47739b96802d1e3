"""Columns of numbers, times and names, in the spellings that people and spreadsheets write."""

import re
import warnings
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.tseries.api import guess_datetime_format

from passerby.core.errors import InputError
from passerby.core.files.csv_output import FORMULA

MISSING = ["", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NAN", "null", "NULL", "None", "-", "--", "?", "NaT", "<NA>"]
_LATEST = 1e11  # s, the year 5138; a larger number is a Unix time in milli-, micro- or nanoseconds
_DATE = re.compile(r"\s*\d+[-/.]\w+[-/.]\d+|.*\d:\d")
_CLOCK = r"\d+:\d\d:\d\d(\.\d+)?"
_DURATION = r"-?\d+ days?(,? \+?\d+:\d\d:\d\d(\.\d+)?)?|-?P(\d+D)?T[\d.HMS]+"  # as pandas and ISO 8601 write them
_SPACES = "[\\s\xa0\u2000-\u200a\u202f\u205f\u3000]+"
_INVISIBLE = "[\xad\u200b\u200e\u200f\u2060\ufeff]"
_FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}  # ASCII as East Asian keyboards type it
_WHOLE = r"(0|-?[1-9]\d{0,17})(\.0+)?"
_SCIENTIFIC = r"\d(\.\d+)?[eE]\+(0\d|1[0-4])"  # as NumPy, R and spreadsheets write numbers
_FULL_TURN = 6.3  # rad, rounded up
_EPOCH = pd.Timestamp(0, tz="UTC")


def numbers(column: pd.Series) -> pd.Series:
    """A column as floats, whether its decimal mark is a point or a comma, and its thousands are grouped or not."""
    if pd.api.types.is_numeric_dtype(column):
        return column.astype(np.float64)
    text = column.astype("str")
    with suppress(pa.ArrowInvalid):  # the usual reason for text: decimal commas, and nothing else
        return _cast(_with_decimal_points(text))
    text = text.str.strip()
    text = text.mask(text.isin(MISSING))
    plain = _with_decimal_points(_ungrouped(text.str.replace("\N{MINUS SIGN}", "-")))
    refuse(text, pd.to_numeric(plain, errors="coerce").isna(), "is not a number")
    return plain.astype(np.float64)


def seconds(column: pd.Series, per_second: float | None = None) -> pd.Series:
    """A column of times as seconds. A date without a zone is UTC.

    Numbers count `per_second` to the second. Without that they are seconds, or a Unix time in a smaller unit.
    """
    if per_second:
        return numbers(column) / per_second
    if pd.api.types.is_timedelta64_dtype(column):
        return column.dt.total_seconds()
    if pd.api.types.is_datetime64_any_dtype(column):
        return _since_epoch(pd.to_datetime(column, utc=True))
    first = str(column.iloc[column.notna().argmax()]).strip() if len(column) else ""
    if re.fullmatch(_DURATION, first):
        return _durations(column.astype("str").str.strip())
    if _DATE.match(first) and not re.fullmatch(r"\d{1,3}(\.\d{3})+(,\d+)?", first):
        for zone in (None, "UTC"):
            with suppress(pa.ArrowInvalid):  # the usual forms, in a tenth of pandas' time and memory
                stamps = pa.array(column.astype("str")).cast(pa.timestamp("ns", zone)).cast(pa.int64())
                return pd.Series(stamps.to_numpy(zero_copy_only=False) / 1e9, index=column.index)
        text = column.astype("str").str.strip().str.replace(r"(:\d\d),(\d)", r"\1.\2", regex=True)
        text = text.mask(text.isin(MISSING))
        return _clock_times(text) if re.fullmatch(_CLOCK, first.replace(",", ".")) else _dates(text)
    values = numbers(column)
    typical = values.median() if values.count() else 0.0
    return values / next((unit for unit in (1.0, 1e3, 1e6) if not typical / unit > _LATEST), 1e9)


def radians(column: pd.Series, unit: str | None = None) -> pd.Series:
    """A column of angles in `unit`, which is deg or rad. Without one they are radians, if they can be."""
    angles = numbers(column)
    if unit is None:
        complaint = f"is over a full turn in radians; name the column {column.name} (deg) or {column.name} (rad)"
        refuse(angles, np.isfinite(angles) & (angles.abs() > _FULL_TURN), complaint)
    return np.radians(angles) if unit == "deg" else angles


def names(column: pd.Series) -> pd.Series:
    """Without stray spaces, or the apostrophe that `write_csv` adds; as integers if all are, so that ids match."""
    codes, distinct = pd.factorize(column)
    tidy = pd.Series(distinct.astype("str").str.strip())
    odd = tidy[tidy.str.contains("[^ -~]|  ")].str.normalize("NFC").str.replace(_INVISIBLE, "", regex=True)
    tidy.update(odd.str.replace(_SPACES, " ", regex=True).str.strip())
    narrow = tidy[odd.index].str.translate(_FULL_WIDTH)  # other names keep their spelling
    tidy.update(narrow[narrow.isin(tidy) | narrow.str.fullmatch(_WHOLE)])
    tidy = tidy.mask(tidy == "")
    guarded = tidy[tidy.str.startswith("'")].str[1:]
    tidy.update(guarded[[bool(FORMULA.match(name)) for name in guarded]])
    if tidy.count() and tidy.dropna().str.fullmatch(f"({_WHOLE}|{_SCIENTIFIC})").all():
        scientific = tidy[tidy.str.contains("[eE]")].astype(np.float64)
        if (scientific % 1 == 0).all():
            tidy.update(scientific.astype(np.int64).astype("str"))
            tidy = tidy.str.replace(r"\.0+", "", regex=True).astype("Int64")
    return pd.Series(tidy.array.take(codes, allow_fill=True), index=column.index)


def one_spelling(column: pd.Series) -> pd.Series:
    """Words that differ only in letter case, in their commonest spelling."""
    words = column.astype("str")
    commonest = {word.casefold(): word for word in reversed(words.value_counts().index)}
    return words.map({word: commonest[word.casefold()] for word in words.dropna().unique()}).astype("str")


def refuse(column: pd.Series, bad: pd.Series, complaint: str) -> None:
    """Raise at the first `bad` cell that is not empty. The index is the line number."""
    if len(found := column[bad & column.notna()]):
        raise InputError(f"line {found.index[0]}, column {column.name}: {str(found.iloc[0])[:80]!r} {complaint}")


def _cast(text: pd.Series) -> pd.Series:
    return pd.Series(pa.array(text).cast(pa.float64()), index=text.index, name=text.name, dtype=np.float64)


def _ungrouped(text: pd.Series) -> pd.Series:
    for group, point in [(",", "."), (".", ","), (" ", ".,"), ("\xa0", ".,"), ("\u202f", ".,"), ("'", ".")]:
        if len(marked := text[text.str.contains(group, regex=False)]):
            # One mark before three digits may be a decimal mark; with another mark beside it, it cannot.
            certain = group not in ",." or marked.str.contains("[,.].*[,.]").any()
            if certain and marked.str.fullmatch(rf"[-+]?[1-9]\d{{0,2}}([{group}]\d{{3}})+([{point}]\d+)?").all():
                text = text.str.replace(group, "")
    return text


def _with_decimal_points(text: pd.Series) -> pd.Series:
    commas = text.str.contains(",", regex=False)
    if not commas.any() or text.str.contains(".", regex=False).any():
        return text
    if text[~commas].str.fullmatch(r"-?\d{3}").any() and text[commas].str.fullmatch(r"-?[1-9]\d{0,2},\d{3}").all():
        refuse(text, commas, "may have a decimal comma or grouped thousands; save the numbers without grouping")
    return text.str.replace(",", ".")


def _durations(text: pd.Series) -> pd.Series:
    text = text.mask(text.isin(MISSING))
    refuse(text, ~text.str.fullmatch(f"({_DURATION})"), "is not a duration such as 0 days 00:00:01.5")
    return pd.to_timedelta(text).dt.total_seconds()


def _clock_times(text: pd.Series) -> pd.Series:
    refuse(text, ~text.str.fullmatch(_CLOCK), "is not a time such as 09:30:00.04")
    times = pd.to_timedelta(text).dt.total_seconds()
    refuse(text, times.diff() < -23 * 3600, "seems to be after midnight; give the dates too")
    return times


def _dates(text: pd.Series) -> pd.Series:
    """ISO dates; or another spelling, if all the rows together leave no doubt which number is the day."""
    first = text.dropna().iloc[0]
    spellings = {"ISO8601"}
    if not re.match(r"\d{4}-\d", first):
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # that the day cannot come first
            orders = [False] if re.match(r"\d{4}", first) else [True] if re.match(r"\d+\.", first) else [True, False]
            spellings = {guess_datetime_format(first, dayfirst=order) or "ISO8601" for order in orders}
    readings = sorted((_parse_dates(text, spelling) for spelling in sorted(spellings)), key=lambda one: -one.count())
    best, other = readings[0], readings[-1]
    refuse(text, best.isna(), "is not a date and time such as 2024-03-01 09:30:00.04")
    if other.count() == best.count():
        refuse(text, best != other, "may have the day or the month first; write dates as 2024-03-01 09:30:00.04")
    return best


def _parse_dates(text: pd.Series, spelling: str) -> pd.Series:
    whole = spelling.replace(".%f", "")  # programs leave out a fraction of zero
    times = pd.Series(np.nan, index=text.index)
    for form in {whole, whole.replace("%S", "%S.%f")}:
        times = times.fillna(_since_epoch(pd.to_datetime(text, format=form, utc=True, errors="coerce", cache=False)))
    return times


def _since_epoch(dates: pd.Series) -> pd.Series:
    return (dates - _EPOCH).dt.total_seconds()
