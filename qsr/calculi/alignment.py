"""Which objects are present together, and where each one is in the frames that they have in common."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from passerby.core.arrays import Floats, Ints, Points, changes, offsets_of, owners, ranges
from passerby.tracks.paths import MAX_GAP

_GROUPS = 1 << 16  # listed at once
_SAME_FRAME = 1e-6  # s; times this close are one frame


class CommonFrames(NamedTuple):
    """Some groups of objects over their common frames, one group after another."""

    members: Ints  # [place in the group, group]
    lengths: Ints  # each group's frames
    t: Floats
    values: list[Points]  # for each place in the group: [quantity, frame]


class SceneObjects:
    """Paths, numbered from 0, and after them fixed objects that are always present.

    `values` is [quantity, row], such as position and size, with a row for each pose and then each fixed object.
    """

    def __init__(self, offsets: Ints, t: Floats, values: Points) -> None:
        self.t, self.values, self.paths = t, values, len(offsets) - 1
        self.objects = self.paths + values.shape[1] - len(t)
        times, time = np.unique(t, return_inverse=True)
        self._frame = (np.diff(times, prepend=-np.inf) > _SAME_FRAME).cumsum()[time]
        self._span = len(times) + 2
        self._keys = owners(np.diff(offsets)) * self._span + self._frame  # rising, so one search serves all paths
        fixed = np.zeros(self.objects - self.paths, dtype=np.int64)
        self._start = np.append(self._frame[offsets[:-1]], fixed)
        self._end = np.append(self._frame[offsets[1:] - 1], fixed + self._span - 1)

    def groups(self, size: int) -> Iterator[Ints]:
        """Every set of `size` objects, with a path among them, whose spans overlap; as `members`, in parts."""
        order = np.append(np.argsort(self._start[: self.paths], kind="stable"), np.arange(self.paths, self.objects))
        # In that order, the paths that begin during one are those that follow it, up to its `reach`.
        reach = self._start[order[: self.paths]].searchsorted(self._end[order], "right")

        def grown(groups: Ints) -> Iterator[Ints]:
            if len(groups) == size:
                yield order[groups]
                return
            after = groups[-1] + 1
            starts = np.column_stack([after, np.maximum(after, self.paths)])
            counts = (np.column_stack([reach[groups].min(axis=0), np.full_like(after, self.objects)]) - starts).clip(0)
            for part in _parts(counts.sum(axis=1), _GROUPS):
                joining = ranges(starts[part].ravel(), counts[part].ravel())
                yield from grown(np.vstack([groups[:, part].repeat(counts[part].sum(axis=1), axis=1), joining]))

        return grown(np.arange(self.paths)[None])

    def common_frames(self, members: Ints, frames: int) -> Iterator[CommonFrames]:
        """The groups, whose first member is a path, in parts of about so many frames.

        A group's frames are those that all its paths have. If that is under half of the sparsest path's, they keep
        different clocks, and the others are interpolated to its times, except across their gaps.
        """
        start, end = self._start[members].max(axis=0), self._end[members].min(axis=0)
        first = self._keys.searchsorted(members * self._span + start)
        counts = self._keys.searchsorted(members * self._span + end, "right") - first
        sparsest = np.where(members < self.paths, counts, len(self.t) + 1).argmin(axis=0), np.arange(len(start))
        first, counts = first[sparsest], counts[sparsest]
        for part in _parts(counts, frames):
            yield self._align(members[:, part], ranges(first[part], counts[part]), counts[part])

    def _align(self, members: Ints, rows: Ints, counts: Ints) -> CommonFrames:
        group, member = owners(counts), members.repeat(counts, axis=1)
        wanted, is_fixed = member * self._span + self._frame[rows], member >= self.paths
        found = self._keys.searchsorted(wanted)
        between = (self._keys.take(found, mode="clip") != wanted) & ~is_fixed
        found = np.where(is_fixed, member - self.paths + len(self.t), found)
        if between.any():
            shared = ~between.any(axis=0)
            keep = shared | (2 * np.bincount(group[shared], minlength=len(counts)) < counts)[group]
            spanned = self.t.take(found, mode="clip") - self.t.take(found - 1, mode="clip")
            keep &= ~(between & (spanned > MAX_GAP)).any(axis=0)
            rows, found, between = rows[keep], found[:, keep], between[:, keep]
            counts = np.bincount(group[keep], minlength=len(counts))
        t, values = self.t[rows], [self.values.take(own, axis=1) for own in found]
        for value, own, missing in zip(values, found, between, strict=True):
            later = own[missing]
            back = (self.t[later] - t[missing]) / (self.t[later] - self.t[later - 1])
            value[:, missing] += back * (self.values[:, later - 1] - self.values[:, later])
        return CommonFrames(members, counts, t, values)


def _parts(sizes: Ints, total: int) -> Iterator[slice]:
    """Runs of items whose sizes add up to about `total`."""
    starts = np.flatnonzero(changes(offsets_of(sizes)[:-1] // total)).tolist()
    return map(slice, starts, [*starts[1:], len(sizes)])
