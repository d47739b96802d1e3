"""Landmarks for data that come without any."""

import numpy as np
import pandas as pd

from passerby.core.arrays import norm
from passerby.tracks.paths import Tracks
from passerby.tracks.world import landmark_table

PROPOSED = "place"  # the type of a proposed landmark
_FLOOR_EACH = 12.0  # m² of walked floor for each landmark; tuned by hand
_FEWEST, _MOST = 4, 40  # landmarks, in a very small and in a very large place
_APART = 1.0  # m; closer landmarks would be in each other's innermost distance band


def propose_landmarks(tracks: Tracks) -> pd.DataFrame:
    """Places spread over the floor that is walked on, and drawn to where tracks begin and end."""
    from sklearn.cluster import KMeans  # slow to import, and most data have landmarks

    tracks = tracks[tracks.chronological()]
    corner = tracks.xy.min(axis=0)
    xy = (tracks.xy - corner).round(6)  # the same numbers, wherever the origin is
    floor = len(np.unique(np.floor(xy[:: len(xy) // 200_000 + 1]), axis=0))
    # Each spot counts by the root of its use, so that quiet corners get a landmark too.
    ends, uses = np.unique(xy[np.append(tracks.first, tracks.last)].round(1), axis=0, return_counts=True)
    count = min(int(np.clip(floor / _FLOOR_EACH, _FEWEST, _MOST)), len(ends))
    centres = KMeans(count, n_init=3, random_state=0).fit(ends, sample_weight=np.sqrt(uses)).cluster_centers_
    centres = centres[~np.tril(norm(centres[:, None] - centres) < _APART, -1).any(axis=1)]
    places = sorted((corner + centres.round(2)).round(6).tolist())
    return landmark_table([(f"place_{i}", PROPOSED, x, y) for i, (x, y) in enumerate(places, 1)])
