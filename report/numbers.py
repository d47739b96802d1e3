"""Numbers and lists as reports show them."""

import math
from collections.abc import Iterable
from typing import Any

import pandas as pd


def number_text(value: float, decimals: int = 2, *, like: float | None = None) -> str:
    """A number with this many decimals if it is small, and fewer if it is large. With 0, a whole number has none.

    The ends of an interval are rounded `like` its mean.
    """
    if math.isnan(value):
        return ""
    if math.isinf(value):
        return "never"
    size = abs(value if like is None else like)
    if decimals == 0:
        return f"{value:z,.{0 if size >= 100 else 1}f}".removesuffix(".0")
    return f"{value:z,.{0 if size >= 100 else 1 if size >= 5 else decimals}f}"


def interval_text(mean: float, low: float, high: float, *, sign: str = "", decimals: int = 2) -> str:
    """A mean, with its interval in brackets if it has one."""
    form = f"{sign}z.{decimals}f"
    return f"{mean:{form}}" + (f" ({low:{form}} to {high:{form}})" if low < high else "")


def column_texts(column: pd.Series) -> list[str]:
    """The cells of a column. If all its numbers are whole, they are shown whole."""
    values = column.astype(object).tolist()
    whole = all(value.is_integer() for value in values if isinstance(value, float) and math.isfinite(value))
    return [_cell_text(value, 0 if whole else 2) for value in values]


def counted(count: int, noun: str) -> str:
    """Such as "1 seed" or "5 seeds"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(words: Iterable[str]) -> str:
    """Such as "a, b and c"."""
    *first, last = words
    return f"{', '.join(first)} and {last}" if first else last


def over_seeds(table: pd.DataFrame) -> str:
    """What the `low` and `high` of a table of means over seeds are."""
    if table["low"].isna().all():
        return "There are no intervals, since they need two seeds or more."
    return "The values are means over the seeds, with 95% intervals."


def _cell_text(value: Any, decimals: int) -> str:
    if isinstance(value, float):
        return number_text(value, decimals)
    return "" if pd.isna(value) else f"{value:,}" if type(value) is int else str(value)
