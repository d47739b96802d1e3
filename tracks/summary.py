"""What a dataset holds, in a few numbers that show a wrong unit at a glance."""

from typing import Any

import numpy as np

from passerby.core.arrays import norm
from passerby.tracks.dataset import Dataset, as_paths
from passerby.tracks.paths import Tracks
from passerby.tracks.tables.plausibility import walking_speed


def summarise(dataset: Dataset) -> dict[str, Any]:
    """Describe a dataset in a few numbers that would show a wrong unit.

    Args:
        dataset: The data to describe.

    Returns:
        Counts, the duration, the usual rate and speed, the extent, and the rows dropped on import. A key ends with
        its unit, as in `duration_s`.
    """
    if "counts" in dataset:
        counts = dataset.table("counts")
        return {
            "regions": counts["region"].nunique(),
            "periods": len(counts),
            "duration_s": round(float(np.ptp(counts["t"])), 2),
            "watched_s": round(float(counts["seconds"].sum()), 2),
        }
    tracks = as_paths(dataset, Tracks)
    summary: dict[str, Any] = {"tracks": len(tracks), "poses": len(tracks.t)}
    within = np.delete(np.arange(len(tracks.t)), tracks.last)
    if len(within):
        within = within[:: len(within) // 1_000_000 + 1]
        dt = tracks.t[within + 1] - tracks.t[within]
        speeds = norm(tracks.xy[within + 1] - tracks.xy[within]) / dt
        summary |= {
            "duration_s": round(float(np.ptp(tracks.t)), 2),
            "rate_hz": round(1 / float(np.median(dt)), 2),
            "median_speed_m_s": round(float(np.median(speeds)), 2),
            "walking_speed_m_s": None if (walking := walking_speed(tracks)) is None else round(walking, 2),
            "extent_m": [round(float(np.ptp(axis)), 1) for axis in tracks.xy.T],
        }
    if "robot" in dataset:
        summary["robot_poses"] = dataset.rows("robot")
    summary["landmarks"] = len(dataset.world.landmarks)
    if "encounters" in dataset:
        encounters = dataset.encounters.drop_duplicates("encounter")
        summary["encounters"] = len(encounters)
        if "label" in encounters:
            summary["classes"] = encounters["label"].value_counts().to_dict()
    if skipped := dataset.manifest.get("skipped_files"):
        summary["skipped_files"] = skipped
    return summary | {"dropped_rows": dataset.manifest.get("dropped_rows", {})}
