"""The one treatment of missing values, unsorted rows and repeated times."""

import numpy as np
import pandas as pd

from passerby.tracks.arrays import changes
from passerby.tracks.errors import InputError
from passerby.tracks.paths import Paths, path_order
from passerby.tracks.table import numbers, require_columns, seconds

SAME_PERSON_WITHIN = 2.0  # m; two poses at one time that are further apart are not one person
BOX_COLUMNS = ("width", "length")


def clean(table: pd.DataFrame, kind: type[Paths]) -> tuple[pd.DataFrame, dict[str, int]]:
    """The rows grouped by path and sorted by time, and how many were dropped for which reason.

    A row without an id, a time or a position is dropped. Rows of one path at one time become their mean.
    """
    require_columns(list(table.columns), [kind.columns()])
    position = list(kind.COORDINATES)
    measures = position + [name for name in BOX_COLUMNS if name in table]
    table = table.assign(t=seconds(table["t"]), **{name: numbers(table[name]) for name in measures})
    whole = table[kind.KEY].notna() & np.isfinite(table[["t", *position]]).all(axis=1)
    if len(table) and (blank := [name for name in kind.columns() if table[name].isna().all()]):
        raise InputError(f"no {kind.KEY}s: the column {blank[0]} is empty")
    table = table[whole]
    if table.empty:
        raise InputError(f"no {kind.KEY}s: there is no row with all of {','.join(kind.columns())}")

    codes = pd.factorize(table[kind.KEY])[0]
    order = path_order(codes, table["t"].to_numpy())
    table = table.iloc[order]
    is_new = changes(codes[order], table["t"].to_numpy())
    if not is_new.all():
        table = _merge(table, np.flatnonzero(is_new), kind)
    if isinstance(table[kind.KEY].dtype, pd.Int64Dtype):
        table = table.astype({kind.KEY: np.int64})
    dropped = {"missing value": int((~whole).sum()), "repeated time": int((~is_new).sum())}
    return table.reset_index(drop=True), {reason: rows for reason, rows in dropped.items() if rows}


def _merge(table: pd.DataFrame, starts: np.ndarray, kind: type[Paths]) -> pd.DataFrame:
    position = list(kind.COORDINATES)
    values = table[position].to_numpy()
    spread = (np.maximum.reduceat(values, starts) - np.minimum.reduceat(values, starts)).max(axis=1)
    merged = table.iloc[starts].copy()
    if spread.max() > SAME_PERSON_WITHIN:
        worst = int(spread.argmax())
        raise InputError(
            f"{kind.KEY} {merged[kind.KEY].iloc[worst]} is in two places {spread[worst]:.1f} m apart at "
            f"t = {merged['t'].iloc[worst]}; do two {kind.KEY}s share an id, or are the times rounded?"
        )
    merged[position] = np.add.reduceat(values, starts) / np.diff(starts, append=len(values))[:, None]
    return merged
