"""Many paths of different lengths in flat arrays: the form that every analysis works on."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from passerby.core.arrays import Bools, Floats, Ints, changes, norm, offsets_of, ranges
from passerby.core.errors import InputError as InputError  # the package exports it from here

UNIX_TIMES = (1e8, 9e9)  # s; from 1973 to 2255. A smaller time is counted from the start of a recording
MAX_GAP = 3.0  # s; no poses are invented inside a longer gap
MIN_DISPLACEMENT = 1.0  # m; Duckworth et al. (2016) drop tracks that move less, as noise or people standing


@dataclass(frozen=True, eq=False)
class Paths:
    """Many paths of different lengths, stored one after another in flat arrays.

    Indexing with a number, a slice, an index array or a mask selects whole paths, which is what scikit-learn's
    splitters need.

    Attributes:
        ids: The name of each path.
        offsets: Path `i` has the rows `offsets[i]:offsets[i + 1]` of `t` and `xy`.
        t: The time of each pose (s), rising within a path.
        xy: The coordinates of each pose (m).
    """

    KEY: ClassVar[str]
    COORDINATES: ClassVar[tuple[str, ...]]

    ids: NDArray[Any]
    offsets: Ints
    t: Floats
    xy: Floats

    @classmethod
    def columns(cls) -> tuple[str, ...]:
        """The columns of this kind of path as a table.

        Returns:
            The names of the id, the time and the coordinates.
        """
        return (cls.KEY, "t", *cls.COORDINATES)

    @classmethod
    def from_table(cls, table: pd.DataFrame) -> Self:
        """Group a clean table's rows into paths, in order of first appearance.

        Args:
            table: A table with the `columns`, without missing values or repeated times within a path.

        Returns:
            The paths, each sorted by time.
        """
        if missing := [name for name in cls.columns() if name not in table]:
            raise InputError(f"no column {', '.join(missing)}; expected {','.join(cls.columns())}")
        codes, ids = pd.factorize(table[cls.KEY])
        order = path_order(codes, table["t"].to_numpy(np.float64))
        t = table["t"].to_numpy(np.float64)[order]
        xy = np.empty((len(t), len(cls.COORDINATES)))
        for axis, name in enumerate(cls.COORDINATES):
            xy[:, axis] = table[name].to_numpy(np.float64)[order]
        if (codes < 0).any() or not (np.isfinite(t).all() and np.isfinite(xy).all()):
            raise InputError("the table has missing or infinite values; Dataset.from_table drops such rows")
        if not changes(codes[order], t).all():
            raise InputError(f"times repeat within one {cls.KEY}; Dataset.from_table merges such rows")
        return cls(np.asarray(ids), offsets_of(np.bincount(codes, minlength=len(ids))), t, xy)

    def to_table(self) -> pd.DataFrame:
        """Convert the paths to a table.

        Returns:
            A table with the `columns` and one row for each pose.
        """
        coordinates = dict(zip(self.COORDINATES, self.xy.T, strict=True))
        return pd.DataFrame({self.KEY: np.repeat(self.ids, self.lengths), "t": self.t, **coordinates})

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, key: Any) -> Self:
        chosen = np.atleast_1d(np.arange(len(self))[key])
        return self._take(chosen, self.offsets[chosen], self.lengths[chosen])

    def __iter__(self) -> Iterator[Self]:
        return self.blocks(1)

    def __repr__(self) -> str:
        return f"<{len(self)} {self.KEY}s of {len(self.t)} poses>"

    @property
    def shape(self) -> tuple[int]:
        """Tells scikit-learn to index this like an array."""
        return (len(self),)

    @property
    def lengths(self) -> Ints:
        """The number of poses in each path."""
        return self.offsets[1:] - self.offsets[:-1]

    @property
    def first(self) -> Ints:
        """The row of each path's first pose."""
        return self.offsets[:-1]

    @property
    def last(self) -> Ints:
        """The row of each path's last pose."""
        return self.offsets[1:] - 1

    @property
    def durations(self) -> Floats:
        """Seconds from each path's first pose to its last."""
        return self.t[self.last] - self.t[self.first]

    def blocks(self, poses: int) -> Iterator[Self]:
        """Split the paths into blocks, so that a calculation needs little memory.

        Args:
            poses: About how many poses each block should have.

        Yields:
            Consecutive whole paths, which share their memory with these.
        """
        starts = np.flatnonzero(changes(self.first // poses)).tolist()
        for start, stop in zip(starts, [*starts[1:], len(self)], strict=False):
            offsets = self.offsets[start : stop + 1]
            rows = slice(offsets[0], offsets[-1])
            yield type(self)(self.ids[start:stop], offsets - offsets[0], self.t[rows], self.xy[rows])

    def cut(self, starts: Ints, lengths: Ints) -> Self:
        """Take one piece from each path.

        Args:
            starts: For each path, the index of the first pose to keep.
            lengths: For each path, the number of poses to keep.

        Returns:
            The pieces, with the same ids.
        """
        return self._take(np.arange(len(self)), self.first + starts, lengths)

    def head(self, fraction: float) -> Self:
        """Take the beginning of each path.

        Args:
            fraction: The share of each path's poses to keep, from 0 to 1. The count is rounded up.

        Returns:
            The shortened paths, each with at least one pose.
        """
        lengths = np.clip(np.ceil(self.lengths * fraction - 1e-9), 1, self.lengths).astype(np.int64)
        return self.cut(np.zeros_like(lengths), lengths)

    def chronological(self) -> Ints:
        """Order the paths by their first time. Ties go by their poses, so a table's row order plays no part.

        Returns:
            The indices of the paths, earliest first.
        """
        middle = (self.first + self.last) // 2
        poses = [key for row in (self.first, self.last, middle) for key in (self.t[row], *self.xy[row].T)]
        order = np.lexsort(poses[::-1])
        if changes(*(key[order] for key in poses)).all():
            return order
        return np.lexsort([self.ids.astype(str), *poses[::-1]])

    def displacement(self) -> Floats:
        """Measure each path's greatest distance from its first pose.

        Returns:
            A distance for each path (m). For an encounter it is the human's.
        """
        reach = [np.empty(0)]
        for block in self.blocks(1 << 18):
            away = norm(block.xy[:, :2] - np.repeat(block.xy[block.first, :2], block.lengths, axis=0))
            reach.append(np.maximum.reduceat(away, block.first))
        return np.concatenate(reach)

    def localised(self) -> Self:
        """Move each path so that its first position is the origin.

        Returns:
            The moved paths, rounded to a micrometre so that they do not depend on where the origin was.
        """
        start = np.tile(self.xy[self.first[self.lengths > 0], :2], len(self.COORDINATES) // 2)
        xy = (self.xy - start.repeat(self.lengths[self.lengths > 0], axis=0)).round(6)
        return type(self)(self.ids, self.offsets, self.t, xy)

    def resample(self, step: float, window: float) -> Self:
        """A pose every `step` seconds, each the mean position over `window` seconds around its time.

        The mean is that of the line through the poses, so it does not depend on their rate. Only whole windows
        count: a path shorter than one has no poses, and a longer path only gains poses.

        Args:
            step: The time between the new poses (s).
            window: The time over which each is averaged (s).

        Returns:
            The smoothed paths, with the same ids.
        """
        from passerby.tracks.resampling import resample  # numba is slow to import, and reading data needs none

        return type(self)(self.ids, *resample(self.offsets, self.t, self.xy, step, window))

    def _take(self, paths: Ints, starts: Ints, lengths: Ints) -> Self:
        rows = ranges(starts, lengths)
        return type(self)(self.ids[paths], offsets_of(lengths), self.t[rows], self.xy.take(rows, axis=0))


class Tracks(Paths):
    """People's paths. `xy` has the columns x, y."""

    KEY = "track"
    COORDINATES = ("x", "y")

    def moves(self, min_displacement: float = MIN_DISPLACEMENT) -> Bools:
        """Which tracks move far enough to be learned from.

        Args:
            min_displacement: the distance in metres from its first pose that a track must reach. The default is 1.

        Returns:
            A mask with one value for each track.
        """
        return self.displacement() >= min_displacement


class Encounters(Paths):
    """Joint paths of a human and a robot. `xy` has the columns human x, y and robot x, y."""

    KEY = "encounter"
    COORDINATES = ("human_x", "human_y", "robot_x", "robot_y")


def path_order(codes: Ints, t: Floats) -> Ints:
    """The order of rows by path, then time. Most tables need only the first, cheaper sort."""
    order = _stable_order(codes)
    if ((np.diff(t[order]) < 0) & ~changes(codes[order])[1:]).any():
        order = np.argsort(t)
        return order[_stable_order(codes[order])]
    return order


def _stable_order(codes: Ints) -> Ints:
    """A stable argsort. Sorting values with the row packed into them is several times as fast."""
    rows = np.arange(len(codes))
    return np.sort(codes << 32 | rows) & 0xFFFFFFFF if (codes[1:] < codes[:-1]).any() else rows
