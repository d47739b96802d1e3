"""Find out whether a policy may learn from the very people whom it is tested on."""

import numpy as np
import pandas as pd

from passerby.core.arrays import owners
from passerby.scenarios.from_recording import recorded_tracks

_POSES = 3  # in a row; single positions recur by chance in data that are rounded to pixels
_DECIMALS = 3  # of a metre, so that a copy in another format still matches


def shared_tracks(replayed: str, experience: str) -> float:
    """The share of the replayed tracks that mostly lie in the experience too, whatever their ids and clocks."""
    (track, own), (_, known) = _stretches(replayed), _stretches(experience)
    return float((pd.Series(np.isin(own, known)).groupby(track).mean() > 0.5).mean()) if len(own) else 0.0


def _stretches(path: str) -> tuple[np.ndarray, np.ndarray]:
    """For each run of a few poses, its track and a hash of its positions."""
    tracks = recorded_tracks(path)
    track, xy = owners(tracks.lengths), np.rint(tracks.xy * 10**_DECIMALS).astype(np.int64)
    rows = np.flatnonzero(track[: 1 - _POSES] == track[_POSES - 1 :])
    positions = pd.DataFrame(np.hstack([xy[rows + n] for n in range(_POSES)]))
    return track[rows], pd.util.hash_pandas_object(positions, index=False).to_numpy()
