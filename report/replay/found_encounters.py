"""The encounters of data that have none of their own."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from passerby.core.arrays import Ints, points
from passerby.report.replay.excerpt import DAY, Excerpt, spans
from passerby.tracks import Dataset, InputError, Tracks
from passerby.tracks.passing import WITHIN, close_passes, find_encounters


def with_found_encounters(excerpt: Excerpt, wide: bool) -> Dataset | None:
    """Find the encounters of the shown tracks. If `wide`, add those of the days around as training data.

    Each has the number that `find_encounters` gives it in the whole dataset, so that it is the same in every replay.
    """
    tracks, dataset = excerpt.tracks, excerpt.dataset
    if "robot" not in dataset or not dataset.rows("robot"):
        return None
    chosen, (first, last) = excerpt.shows(tracks), spans(tracks).T
    labelled = "truth" in dataset and "labels" in dataset and "person" in dataset.labels
    if wide and labelled:
        chosen |= (first > excerpt.clips.min() - DAY) & (last < excerpt.clips.max() + DAY)
    tables = {name: dataset.tables[name] for name in ("robot", *("truth", "labels") * labelled)}
    with suppress(InputError):  # nobody came near
        found = find_encounters(replace(dataset, tables={**tables, "tracks": tracks[chosen].to_table()}))
        table, so_far = found.encounters, tracks[first <= first[chosen].max()]
        earlier = table["track"].map(dict(zip(so_far.ids, _earlier_passes(so_far, excerpt.whole), strict=True)))
        numbers = earlier + table["encounter"] - table.groupby("track")["encounter"].transform("min")
        return replace(found, tables={**found.tables, "encounters": table.assign(encounter=numbers)})
    return None


def _earlier_passes(tracks: Tracks, dataset: Dataset) -> Ints:
    """For each track, the number of encounters in the tracks before it."""
    robot = dataset.table("robot", ["t", "x", "y"]).sort_values("t")
    robot_at = np.interp(tracks.t, robot["t"], points(robot[["x", "y"]].to_numpy()), left=np.inf, right=np.inf)
    distance, passes = np.asarray(abs(points(tracks.xy) - robot_at), np.float64), np.zeros(len(tracks), np.int64)
    for number in np.flatnonzero(np.fmin.reduceat(distance, tracks.first) <= WITHIN):
        rows = slice(*tracks.offsets[number : number + 2])
        passes[number] = len(list(close_passes(tracks.t[rows], distance[rows], WITHIN)))
    order = tracks.chronological()
    return np.asarray(passes[order].cumsum()[np.argsort(order)] - passes)
