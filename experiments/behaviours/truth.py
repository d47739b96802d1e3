"""The tracks worth evaluating on, with what is known of them. Learners are only ever handed the tracks."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
import shapely

from passerby.core.arrays import Bools, Ints, changes, owners
from passerby.core.errors import lookup
from passerby.dynamics import flow
from passerby.qsr.behaviours.landmarks import propose_landmarks
from passerby.tracks import Dataset, Tracks, World, as_paths
from passerby.tracks.paths import MIN_DISPLACEMENT, UNIX_TIMES

CHUNK = 0.4  # s of a track that a live system gets at a time, as in the first paper
HORIZON = flow.HORIZON  # s after a track's last pose, at which the target area is tested
_WEEK, _UNIX_MONDAY = 7 * 86400, 4 * 86400
_WEEKS, _LEAST_IN_WEEK = (3, 12), 20  # weeks, and tracks in each, for which a week is a useful fold
_BLOCKS = 5  # folds otherwise
_KNOWN = ["person", "origin", "destination", "anomaly"]


@dataclass(frozen=True, eq=False)
class KnownTracks:
    """Tracks in order of time. `truth` has a row for each: `_KNOWN`, and `future`, all missing if unknown."""

    tracks: Tracks
    truth: pd.DataFrame
    world: World

    @classmethod
    def of(cls, dataset: Dataset, *, region: str | None = None, min_displacement: float = MIN_DISPLACEMENT) -> Self:
        """Those that move far enough, and that begin in the region."""
        tracks = as_paths(dataset, Tracks)
        keep = tracks.moves(min_displacement)
        if region:
            keep &= shapely.intersects_xy(lookup("region", region, dataset.world.regions), *tracks.xy[tracks.first].T)
        order = tracks.chronological()
        tracks = tracks[order[keep[order]]]
        labels = dataset.labels.set_index("track") if "labels" in dataset else pd.DataFrame()
        truth = labels.reindex(index=tracks.ids, columns=_KNOWN).reset_index(drop=True)
        future = np.full(len(tracks), np.nan, dtype=np.complex128)
        if "truth" in dataset:
            rows, poses = truth.groupby("person").indices, dataset.table("truth", ["person", "t", "x", "y"])
            t, x, y = (poses[name].to_numpy() for name in "txy")
            when = tracks.t[tracks.last] + HORIZON
            for person, own in poses.groupby("person").indices.items():
                if person in rows:
                    own = own[np.argsort(t[own], kind="stable")]
                    future[rows[person]] = np.interp(when[rows[person]], t[own], x[own] + 1j * y[own])
        return cls(tracks, truth.assign(future=future), dataset.world)

    def __len__(self) -> int:
        return len(self.tracks)

    def __getitem__(self, rows: np.ndarray | slice) -> Self:
        return type(self)(self.tracks[rows], self.truth.iloc[rows].reset_index(drop=True), self.world)

    @property
    def anomalous(self) -> Bools:
        """Which tracks are known to be anomalies."""
        return np.asarray(self.truth["anomaly"].eq(True))

    def with_landmarks(self, seen: Tracks) -> Self:
        """If the world has no landmarks, a copy with some that are proposed from the tracks `seen`."""
        if not self.world.landmarks.empty:
            return self
        return replace(self, world=replace(self.world, landmarks=propose_landmarks(seen)))

    def dataset(self) -> Dataset:
        """The tracks and their world, without the truth."""
        return Dataset({"tracks": self.tracks.to_table()}, self.world)

    def folds(self) -> tuple[str, Ints]:
        """Each track's fold: its calendar week, if there are 3 to 12 well-filled ones, or else its fifth of them."""
        starts = self.tracks.t[self.tracks.first]
        weeks = changes((starts - _UNIX_MONDAY * (starts[0] > UNIX_TIMES[0])) // _WEEK).cumsum() - 1
        if _WEEKS[0] <= weeks[-1] + 1 <= _WEEKS[1] and np.bincount(weeks).min() >= _LEAST_IN_WEEK:
            return "week", weeks
        return "block", np.arange(len(self)) * _BLOCKS // len(self)


def seen_part(tracks: Tracks, fraction: float) -> Tracks:
    """Each track up to this fraction of its 0.4 s chunks, rounded up, as a live system would have it."""
    track = owners(tracks.lengths)
    chunk = np.floor((tracks.t - tracks.t[tracks.first][track]) / CHUNK + 1e-6)
    seen = np.bincount(track, chunk < np.ceil((chunk[tracks.last] + 1) * fraction - 1e-9)[track]).astype(np.int64)
    return tracks.cut(np.zeros_like(seen), np.clip(seen, np.minimum(tracks.lengths, 2), None))
