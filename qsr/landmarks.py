"""Landmarks for data that come without any."""

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans

from passerby.tracks.arrays import norm
from passerby.tracks.paths import Tracks
from passerby.tracks.world import landmark_table

_FLOOR_EACH = 12.0  # m² walked on
_FEWEST, _MOST = 4, 40
_APART = 1.0  # m


def propose_landmarks(tracks: Tracks, seed: int = 0) -> pd.DataFrame:
    """Places spread over the floor that is walked on, and drawn to where tracks begin and end."""
    floor = len(np.unique(np.floor(tracks.xy[:: len(tracks.t) // 200_000 + 1]), axis=0))
    # Each spot counts by the root of its use, so that quiet corners get a landmark too.
    ends, uses = np.unique(tracks.xy[np.append(tracks.first, tracks.last)].round(1), axis=0, return_counts=True)
    count = min(int(np.clip(floor / _FLOOR_EACH, _FEWEST, _MOST)), len(ends))
    centres = KMeans(count, n_init=3, random_state=seed).fit(ends, sample_weight=np.sqrt(uses)).cluster_centers_
    centres = centres[~np.tril(norm(centres[:, None] - centres) < _APART, -1).any(axis=1)]
    return landmark_table(
        [(f"place_{i}", "place", x, y) for i, (x, y) in enumerate(sorted(centres.round(2).tolist()), 1)]
    )
