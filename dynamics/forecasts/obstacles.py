"""Walls and furniture as segments in a coarse grid, so that compiled code can test a move against them."""

from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.polygon import orient

from passerby.core.arrays import Bools, Ints, Points, offsets_of, owners, points, ranges
from passerby.core.geometry import clamp, cross, crosses, dot, to_segment, unit
from passerby.core.jit import inline, jitable, kernel
from passerby.tracks.world import World

_CELL, _MOST_CELLS = 1.0, 1000  # m, about one move; and cells along a side, past which they grow
_MARGIN = 0.05  # m that a move keeps from a wall, so that rounding cannot put its end on the other side


class Obstacles(NamedTuple):
    """Cell `row * columns + column` holds the segments `offsets[cell]:offsets[cell + 1]`."""

    start: Points
    span: Points
    one_sided: Bools  # furniture, whose inside is on the left; noise puts people there, and they may walk out
    offsets: Ints
    corner: complex
    cell: float
    rows: int
    columns: int

    @classmethod
    def of(cls, world: World, origin: complex) -> "Obstacles":
        """The world's obstacles, measured from `origin`."""
        outlines = [*world.walls, *(orient(piece).exterior for piece in world.furniture)]
        xy, outline = shapely.get_coordinates(outlines, return_index=True)
        at = (points(xy) - origin).round(6)
        joined = np.flatnonzero((outline[1:] == outline[:-1]) & (at[1:] != at[:-1]))
        if not len(joined):
            return cls(at[:0], at[:0], np.zeros(0, bool), np.zeros(1, np.int64), 0j, _CELL, 0, 0)
        start, end = at[joined], at[joined + 1]
        ends = np.array([[start.real, start.imag], [end.real, end.imag]])
        low, high = ends.min(axis=0) - 2 * _MARGIN, ends.max(axis=0) + 2 * _MARGIN
        corner = low.min(axis=1, keepdims=True)
        cell = max(_CELL, float((high - corner).max()) / _MOST_CELLS)
        first, last = (((side - corner) / cell).astype(np.int64) for side in (low, high))
        (columns, rows), size = (last.max(axis=1) + 1).tolist(), last - first + 1
        segment, place = owners(size.prod(axis=0)), ranges(np.zeros(len(start), np.int64), size.prod(axis=0))
        up, across = np.divmod(place, size[0, segment])
        cells = (first[1, segment] + up) * columns + first[0, segment] + across
        segment, offsets = segment[cells.argsort(kind="stable")], offsets_of(np.bincount(cells, None, rows * columns))
        one_sided = outline[joined][segment] >= len(world.walls)
        return cls(
            start[segment], (end - start)[segment], one_sided, offsets, complex(*corner[:, 0]), cell, rows, columns
        )


@inline
def blocker(obstacles: Obstacles, at: complex, to: complex) -> int:
    """A segment that the move from `at` to `to` crosses or ends too near, or else -1."""
    return _blocker(obstacles, at, to) if obstacles.rows else -1


@jitable
def _blocker(obstacles: Obstacles, at: complex, to: complex) -> int:
    a, b = (at - obstacles.corner) * (1 / obstacles.cell), (to - obstacles.corner) * (1 / obstacles.cell)
    right, top = obstacles.columns - 1.0, obstacles.rows - 1.0
    first, last = int(clamp(min(a.real, b.real), 0.0, right)), int(clamp(max(a.real, b.real), 0.0, right))
    for row in range(int(clamp(min(a.imag, b.imag), 0.0, top)), int(clamp(max(a.imag, b.imag), 0.0, top)) + 1):
        cells = row * obstacles.columns
        for segment in range(obstacles.offsets[cells + first], obstacles.offsets[cells + last + 1]):
            start, span = obstacles.start[segment], obstacles.span[segment]
            if obstacles.one_sided[segment] and cross(span, at - start) > 0:
                continue
            if crosses(to - at, start - at, span):
                return segment
            gap = to_segment(to, start, span)
            if dot(gap, gap) < _MARGIN**2:
                before = to_segment(at, start, span)
                if dot(gap, gap) < dot(before, before) * 0.999:  # a move along the wall is no nearer
                    return segment
    return -1


@kernel
def mark_visible(obstacles: Obstacles, targets: Points, places: Points, reach: float, visible: Bools) -> None:
    """For each target, whether it can be reached in a straight line from one of the places within `reach`."""
    for row in range(len(targets)):
        visible[row] = False
        for place in places:
            if (
                dot(targets[row] - place, targets[row] - place) < reach**2
                and blocker(obstacles, place, targets[row]) < 0
            ):
                visible[row] = True
                break


@inline
def slide(obstacles: Obstacles, at: complex, to: complex) -> complex:
    """Where a move ends: at `to`, or along the wall that is in its way, or in a corner where it began."""
    segment = blocker(obstacles, at, to)
    if segment < 0:
        return to
    along = unit(obstacles.span[segment])
    to = at + along * dot(to - at, along)
    return to if blocker(obstacles, at, to) < 0 else at
