"""The one treatment of missing values, unsorted rows and repeated times."""

import numpy as np
import pandas as pd

from passerby.core.arrays import Bools, Floats, Ints, changes
from passerby.core.errors import InputError
from passerby.tracks.paths import Paths, path_order
from passerby.tracks.tables.cells import numbers, seconds
from passerby.tracks.tables.columns import require_columns

SAME_PERSON_WITHIN = 2.0  # m; two poses at one time that are further apart are not one person
MAX_COORDINATE = 1e8  # m; ten times the largest in UTM
BOX_COLUMNS = ("width", "length")


def clean(table: pd.DataFrame, kind: type[Paths]) -> tuple[pd.DataFrame, dict[str, int]]:
    """The rows grouped by path and sorted by time, and how many were dropped for which reason.

    A row without an id, a time or a position is dropped. Rows of one path at one time become their mean.
    """
    require_columns(list(table.columns), [kind.columns()])
    position = list(kind.COORDINATES)
    measures = position + [name for name in BOX_COLUMNS if name in table]
    table = table.assign(t=seconds(table["t"]), **{name: numbers(table[name]) for name in measures})
    whole = table[kind.KEY].notna().to_numpy(copy=True)
    for name in ("t", *position):
        whole &= np.isfinite(table[name].to_numpy())
    if not whole.any():
        if len(table) and (blank := [name for name in kind.columns() if table[name].isna().all()]):
            raise InputError(f"no {kind.KEY}s: the column {blank[0]} is empty")
        raise InputError(f"no {kind.KEY}s: there is no row with all of {','.join(kind.columns())}")

    rows, is_new = _in_order(table[kind.KEY], table["t"].to_numpy(), np.flatnonzero(whole))
    cleaned = table.reset_index(drop=True).take(rows[is_new]).reset_index(drop=True)
    if isinstance(cleaned[kind.KEY].dtype, pd.Int64Dtype):
        cleaned = cleaned.astype({kind.KEY: np.int64})
    if not is_new.all():
        repeated = np.flatnonzero(~(is_new & np.append(is_new[1:], True)))
        kept = is_new.cumsum()[repeated[is_new[repeated]]] - 1
        means = _means(table.iloc[rows[repeated]], np.flatnonzero(is_new[repeated]), kind)
        cleaned.iloc[kept, cleaned.columns.get_indexer(position)] = means
    _refuse_far(cleaned, kind)
    return cleaned, {"missing value": int((~whole).sum()), "repeated time": int((~is_new).sum())}


def _in_order(ids: pd.Series, t: Floats, rows: Ints) -> tuple[Ints, Bools]:
    """The `rows` by path and then by time, and whether each is the first of its path at its time."""
    codes, t = pd.factorize(ids)[0][rows], t[rows]
    order = path_order(codes, t)
    return rows[order], changes(codes[order]) | changes(t[order])


def _means(table: pd.DataFrame, starts: Ints, kind: type[Paths]) -> Floats:
    values = table[list(kind.COORDINATES)].to_numpy()
    spread = (np.maximum.reduceat(values, starts) - np.minimum.reduceat(values, starts)).max(axis=1)
    if spread.max() > SAME_PERSON_WITHIN:
        worst = starts[spread.argmax()]
        raise InputError(
            f"{kind.KEY} {table[kind.KEY].iloc[worst]} is in two places {spread.max():.1f} m apart at "
            f"t = {table['t'].iloc[worst]}; do two {kind.KEY}s share an id, are the times rounded, or is the unit "
            "not metres?"
        )
    return np.asarray(np.add.reduceat(values, starts) / np.diff(starts, append=len(values))[:, None])


def _refuse_far(table: pd.DataFrame, kind: type[Paths]) -> None:
    for name in kind.COORDINATES:
        if abs(value := table[name].iloc[far := table[name].abs().argmax()]) > MAX_COORDINATE:
            raise InputError(
                f"{kind.KEY} {table[kind.KEY].iloc[far]} has {name} = {value:g} at t = {table['t'].iloc[far]}, past "
                f"the limit of {MAX_COORDINATE:g} m; if that stands for a missing value, leave the cell empty"
            )
