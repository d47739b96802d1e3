"""The robot's map: how far it is from anywhere to a goal, and which way."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from passerby.core.arrays import Floats
from passerby.core.cells import CELL, locate
from passerby.core.eikonal import FAR, WAY_SCALE, march, point_the_way
from passerby.core.geometry import dot, length, unit
from passerby.core.jit import inline, kernel
from passerby.experiments.policies.planning.floor_map import FloorMap
from passerby.tracks.floor_grid import slowness_of

STRIDE = 2  # cells between the places of a rough field
_WALL_PENALTY = 0.5  # extra cost of a metre beside a wall; small, so that ways stay near the shortest
_BLOCKED = 10.0  # a cell that is slower than this is too near a wall for the body
_OBSTRUCTED = 25.0  # extra cost of a metre, for each cell of depth into the room that someone takes up
_KEPT = 32  # fields over the whole floor; more than a patrol has waypoints
_LONGEST = 2000.0  # m for which a way is followed to measure it
_STRAIGHT = 0.5  # m from the goal, within which the grid is too coarse and the way is a straight line


class DistanceField(NamedTuple):
    """The best way to one goal, over a window on the floor's cells."""

    bottom: int  # the floor's row at which the window begins
    left: int  # and its column
    goal: complex
    metres: NDArray[np.float32]
    ways: NDArray[np.int8]  # [row, column, x or y]; the direction to the goal, times WAY_SCALE


class Costmap:
    """For a robot of this radius (m). `cost` is what a second in each cell costs, in seconds of delay."""

    def __init__(self, floor: FloorMap, radius: float) -> None:
        self._floor, self.slowness = floor, slowness_of(floor.cells, radius, _WALL_PENALTY)
        self._nearest_free = ndimage.distance_transform_edt(
            self.slowness > _BLOCKED, return_distances=False, return_indices=True
        )
        self.cost: Floats = np.zeros(floor.cells.shape)
        self._whole: dict[tuple[int, int], DistanceField] = {}

    def plus(self, cost: Floats) -> "Costmap":
        """A new costmap, in which each cell costs so much more."""
        new = object.__new__(Costmap)
        new._floor, new._nearest_free, new._whole = self._floor, self._nearest_free, {}
        new.slowness, new.cost = self.slowness * (1 + cost), self.cost + cost
        return new

    def to(self, goal: complex) -> DistanceField:
        """Over the whole floor. It is kept, since a patrol comes back to the same goals."""
        if (cell := locate(self._floor, goal)) not in self._whole:
            if len(self._whole) == _KEPT:
                del self._whole[next(iter(self._whole))]
            self._whole[cell] = self.around(goal, math.inf)
        return self._whole[cell]._replace(goal=goal)

    def around(self, goal: complex, reach: float, avoiding: Sequence[complex] = (), by: float = 0.0) -> DistanceField:
        """Within `reach` (m) of the goal on each axis. Where they can, ways keep `by` m from the points to avoid."""
        bottom, left, metres = self._march(self.slowness, 1, goal, reach, avoiding, by)
        point_the_way(ways := np.zeros((*metres.shape, 2), np.int8), metres)
        return DistanceField(bottom, left, goal, metres, ways)

    def roughly(self, goal: complex, reach: float, avoiding: Sequence[complex] = (), by: float = 0.0) -> DistanceField:
        """The same much faster, but without ways, and with `metres` only for every `STRIDE`th row and column."""
        bottom, left, metres = self._march(self._coarse, STRIDE, goal, reach, avoiding, by)
        return DistanceField(bottom, left, goal, metres * STRIDE, np.zeros((0, 0, 2), np.int8))

    @cached_property
    def _coarse(self) -> Floats:
        """The least of each block of cells, so that no door closes. The band along a wall is wider than a block."""
        rows, columns = (size // STRIDE for size in self.slowness.shape)
        blocks = self.slowness[: rows * STRIDE, : columns * STRIDE].reshape(rows, STRIDE, columns, STRIDE)
        return np.asarray(blocks.min(axis=(1, 3)))

    def _march(
        self, grid: Floats, stride: int, goal: complex, reach: float, avoiding: Sequence[complex], by: float
    ) -> tuple[int, int, NDArray[np.float32]]:
        cell, size, rim = locate(self._floor, goal), CELL * stride, 3 // stride
        row, column = (int(index[cell]) // stride for index in self._nearest_free)
        span = math.ceil(min(reach / size, max(grid.shape))) + rim
        bottom, left = max(row - span, 0), max(column - span, 0)
        slowness = grid[bottom : row + span + 1, left : column + span + 1].copy()
        for point in avoiding:
            obstruct(slowness, (point - self._floor.origin) / size - complex(left + 0.5, bottom + 0.5), by / size)
        slowness[:rim] = slowness[-rim:] = slowness[:, :rim] = slowness[:, -rim:] = FAR
        metres, queue = np.full_like(slowness, FAR, np.float32), np.zeros((2, slowness.size), np.int64)
        columns = metres.shape[1]
        march(metres.ravel(), slowness.ravel(), columns, (row - bottom) * columns + column - left, queue)
        return bottom * stride, left * stride, metres


def obstruct(slowness: Floats, centre: complex, radius: float) -> None:
    """Slow down a disc, given in cells. Its middle is slowest, so a way that must cross it keeps to its rim."""
    rows, columns = (
        np.arange(max(int(middle - radius), 0), min(int(middle + radius) + 2, size))
        for middle, size in zip((centre.imag, centre.real), slowness.shape, strict=True)
    )
    depth = radius - np.abs(columns + 1j * rows[:, None] - centre)
    slowness[np.ix_(rows, columns)] += _OBSTRUCTED * depth.clip(0)


@kernel
def measure_way(floor: FloorMap, field: DistanceField, at: complex) -> tuple[float, float]:
    """The length of the best way from a point (m), and its cost, in metres on a free floor."""
    cost = query_field(floor, field, at)[0]
    for steps in range(int(min(cost, _LONGEST) / CELL) + 1):  # no way is longer than its cost
        if length(field.goal - at) < _STRAIGHT:
            return steps * CELL + length(field.goal - at), cost
        at += unit(query_field(floor, field, at)[1]) * CELL
    return cost, cost


@kernel
def metres_from(floor: FloorMap, field: DistanceField, at: complex) -> float:
    """The cost of the best way from a point, in metres on a free floor."""
    return query_field(floor, field, at)[0]


@inline
def query_field(floor: FloorMap, field: DistanceField, at: complex) -> tuple[float, complex, complex]:
    """At a point: the metres to the goal, the way there, and the offset to the nearest wall."""
    floor_row, floor_column = locate(floor, at)
    rows, columns = field.metres.shape
    row, column = min(max(floor_row - field.bottom, 1), rows - 2), min(max(floor_column - field.left, 1), columns - 2)
    way = complex(field.ways[row, column, 0], field.ways[row, column, 1]) * (1 / WAY_SCALE)
    inside = at - floor.origin - complex(floor_column + 0.5, floor_row + 0.5) * CELL
    cell = floor.cells[floor_row, floor_column]
    normal = cell.to_wall * (1 / max(cell.clearance, 1e-9)) if cell.to_wall != 0 else 1 + 0j
    onward = field.metres[row + round(way.imag), column + round(way.real)] + 2 * CELL  # out of a squeeze
    metres = min(field.metres[row, column] - dot(inside, way), onward)
    if metres < _STRAIGHT:
        metres, way = length(field.goal - at), unit(field.goal - at)
    return metres, way, normal * max(cell.clearance - dot(inside, normal), 1e-3)
