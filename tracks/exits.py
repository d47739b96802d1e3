"""Where whole tracks begin and end."""

import numpy as np
import pandas as pd

from passerby.core.arrays import Floats, norm
from passerby.tracks.paths import Tracks
from passerby.tracks.world import landmark_table

EXIT_RADIUS = 2.5  # m; a track that ends further from every landmark has no known destination
_LEAST_SHARE = 0.02  # of all the ends, for a place to count as an exit
_SAMPLE = 2000  # the most track ends that are used, which bounds the time taken


def propose_exits(tracks: Tracks) -> pd.DataFrame:
    """Landmarks at the places where many tracks begin or end, the busiest first."""
    order = tracks.chronological()
    ends = tracks.xy[np.concatenate([tracks.first[order], tracks.last[order]])]
    ends = ends[:: len(ends) // _SAMPLE + 1]
    near = norm(ends[:, None] - ends) <= EXIT_RADIUS / 2
    free, exits = np.ones(len(ends), dtype=bool), list[tuple[str, str, float, float]]()
    while free.any():
        members = near[((near & free).sum(axis=1) * free).argmax()] & free
        if exits and members.sum() < max(_LEAST_SHARE * len(ends), 2):
            break
        x, y = ends[members].mean(axis=0).round(2)
        exits.append((f"exit_{len(exits) + 1}", "exit", x, y))
        free &= ~members & (norm(ends - [x, y]) > EXIT_RADIUS)
    return landmark_table(exits)


def nearest_exits(points: Floats, landmarks: pd.DataFrame) -> pd.Series:
    """The name of the landmark nearest each point; missing if none is within `EXIT_RADIUS`."""
    landmarks = landmarks.sort_values("name")  # which breaks ties
    distances = norm(points[:, None] - landmarks[["x", "y"]].to_numpy())
    names = landmarks["name"].iloc[distances.argmin(axis=1)].reset_index(drop=True)
    return names.where(distances.min(axis=1) <= EXIT_RADIUS)
