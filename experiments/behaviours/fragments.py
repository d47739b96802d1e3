"""Partial tracks with a known destination, cut from whole ones."""

from dataclasses import replace

import numpy as np
import pandas as pd

from passerby.tracks import Dataset, Tracks, as_paths
from passerby.tracks.exits import nearest_exits, propose_exits

_POSES = (12, 30)  # about 3 m at the Edinburgh camera's rate


def fragments(whole: Dataset, seed: int = 0) -> Dataset:
    """One random window of 12 to 30 poses from each track. The whole tracks become the truth.

    The origin and destination are the landmarks within 2.5 m of the whole track's ends.
    """
    tracks, rng = as_paths(whole, Tracks), np.random.default_rng(seed)
    names = tracks.ids.astype(str)
    tracks = tracks[np.lexsort((names, np.char.str_len(names)))]  # so each gets its draws, whatever the rows' order
    landmarks = whole.world.landmarks if len(whole.world.landmarks) else propose_exits(tracks)
    lengths = np.minimum(rng.integers(*_POSES, size=len(tracks), endpoint=True), tracks.lengths)
    labels = {
        "track": tracks.ids,
        "person": tracks.ids,
        "origin": nearest_exits(tracks.xy[tracks.first], landmarks),
        "destination": nearest_exits(tracks.xy[tracks.last], landmarks),
        "is_false": False,
    }
    tables = {
        "tracks": tracks.cut(rng.integers(tracks.lengths - lengths + 1), lengths).to_table(),
        "truth": tracks.to_table().rename(columns={"track": "person"}),
        "labels": pd.DataFrame(labels),
    }
    return Dataset(
        tables, replace(whole.world, landmarks=landmarks), {"source": "fragments", "seed": seed}, whole.sources
    )
