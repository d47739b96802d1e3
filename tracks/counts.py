"""Counts of people, or their presence, by region: data that have no tracks."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from passerby.core.arrays import Floats
from passerby.core.errors import InputError
from passerby.tracks.dataset import TABLES, Dataset
from passerby.tracks.paths import Tracks
from passerby.tracks.tables.cells import numbers
from passerby.tracks.tables.columns import require_columns

LAYOUTS = [(*TABLES["counts"], "count"), (*TABLES["counts"], "present")]
MINUTE = 60.0  # s
MAX_PERIOD = 86_400.0  # s; a longer count says nothing about the time of day
RECORDING_GAP = 900.0  # s without anyone, after which a sensor is taken to be off; Lincoln's longest lull is 750


def checked_counts(table: pd.DataFrame) -> pd.DataFrame:
    """A sorted table of `region,t,seconds` and either `count` or `present`, with a row for each watched period."""
    require_columns(list(table.columns), LAYOUTS)
    value = "count" if "count" in table else "present"
    counts = pd.DataFrame({name: numbers(table[name]).astype(float) for name in ("t", "seconds", value)})
    faults = {
        "a value is missing": table["region"].isna() | ~np.isfinite(counts).all(axis=1),
        f"seconds must be above 0 and at most {MAX_PERIOD:,.0f}": ~counts["seconds"].between(0, MAX_PERIOD, "right"),
        f"{value} must not be negative": counts[value] < 0,
        "present must be 0 or 1": ~counts[value].isin([0, 1]) & (value == "present"),
    }
    for fault, rows in faults.items():
        if rows.any():
            raise InputError(f"row {rows.idxmax()}: {fault}")
    counts.insert(0, "region", table["region"].astype("str"))
    counts = counts.drop_duplicates().sort_values(["region", "t"], ignore_index=True)
    if (twice := counts.duplicated(["region", "t"])).any():
        region, t = counts.loc[twice.idxmax(), ["region", "t"]]
        raise InputError(f"region {region!r} has two different rows for the time {t:.12g}")
    if counts.empty:
        raise InputError("the table of counts has no rows")
    return counts


def counts_dataset(table: pd.DataFrame, manifest: Mapping[str, Any] | None = None) -> Dataset:
    """A dataset with these counts and no tracks."""
    no_tracks = pd.DataFrame(np.empty((0, 4)), columns=Tracks.columns()).astype({"track": np.int64})
    return Dataset({"tracks": no_tracks, "counts": checked_counts(table)}, manifest=manifest or {})


def recording_periods(t: Floats) -> tuple[Floats, Floats]:
    """The starts and ends of the periods in which a sensor was on, judged by the times of its detections (s)."""
    t = np.unique(t)
    gaps = np.flatnonzero(np.diff(t) > RECORDING_GAP)
    return t[np.append(0, gaps + 1)], t[np.append(gaps, -1)]
