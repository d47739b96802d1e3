"""Whether the ids of markers and of general detections follow people, or only number a list."""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from passerby.core.arrays import Floats
from passerby.core.errors import InputError
from passerby.tracks.ros.messages import OUR_MARKERS

_SWAP = 0.5  # m; a longer step is suspect, if it is also faster than anyone walks
_SPRINT = 5.0  # m/s
_ONE_BODY = 0.25  # m; the centres of two people are further apart
_SWAPS_PER_ID = 0.1  # a tracker has many ids and seldom swaps them; a list has few, and shifts whenever someone leaves
_ADVICE = "Record the output of a people tracker"


def marker_tracks(table: pd.DataFrame, topic: str) -> pd.DataFrame:
    """The sightings of markers, named by id and, if there are several, by namespace."""
    if (table["group"] == OUR_MARKERS).all():
        return table
    table = table.drop_duplicates(["scan", "track", "x", "y"])  # such as a body and a head with one id
    counted = (table.groupby(["group", "scan"]).cumcount().astype("str") == table["track"]).all()
    if table["group"].nunique() > 1:
        table = table.assign(track=table["group"] + "/" + table["track"])
    distinct = _in_scans(table.drop_duplicates(["scan", "track"]))
    if np.median(KDTree(distinct).query(distinct, k=2)[0][:, 1]) < _ONE_BODY:
        raise InputError(f"the markers of {topic} are not tracks: they draw several shapes for each person. {_ADVICE}")
    if _swapped(table) or (counted and (len(_jumps(table)) or not table["stamp"].any())):
        raise InputError(f"the markers of {topic} are not tracks: they are numbered afresh in each message. {_ADVICE}")
    return table


def detection_tracks(table: pd.DataFrame, topic: str) -> pd.DataFrame:
    """The sightings of a detector of any objects, which may or may not track them."""
    if len(classes := sorted(set(table["group"]) - {""})) > 1:
        raise InputError(
            f"{topic} has objects of the classes {', '.join(classes[:20])}, and does not say which are people; "
            "publish the classes by name, or record only the people"
        )
    named = table[table["track"] != ""]
    repeats = named.drop_duplicates(["scan", "track", "x", "y"]).duplicated(["scan", "track"]).sum()
    if repeats > _SWAPS_PER_ID * len(named) or _swapped(named):
        raise InputError(f"the detections of {topic} are not tracks: their ids do not stay with one person. {_ADVICE}")
    return table


def _in_scans(table: pd.DataFrame) -> Floats:
    """Points that are near each other only if they are of the same scan, which is one list of everyone."""
    return np.column_stack([table[["x", "y"]].fillna(0), table["scan"]]).astype(float)


def _jumps(table: pd.DataFrame) -> pd.DataFrame:
    """Where each impossible step ends, with the scan in which it began."""
    before = table.groupby("track")[["t", "x", "y", "scan"]].shift()
    length = np.hypot(table["x"] - before["x"], table["y"] - before["y"])
    return table.assign(scan=before["scan"])[length > np.maximum(_SWAP, _SPRINT * (table["t"] - before["t"]))]


def _swapped(table: pd.DataFrame) -> bool:
    """Whether ids often jump to where someone else has just been."""
    swaps = KDTree(_in_scans(table)).query(_in_scans(_jumps(table)))[0] < _SWAP
    return bool(swaps.sum() > _SWAPS_PER_ID * table["track"].nunique())
