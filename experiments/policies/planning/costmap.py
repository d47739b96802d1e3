"""The robot's map: how far it is from anywhere to a goal, and which way."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from passerby.core.arrays import Floats, Points
from passerby.core.cells import CELL, locate
from passerby.core.eikonal import FAR, WAY_SCALE, march, point_the_way
from passerby.core.geometry import dot, length, unit
from passerby.core.jit import Records, inline
from passerby.experiments.policies.planning.floor_map import FloorMap
from passerby.tracks.floor_grid import slowness_of

_WALL_PENALTY = 0.5  # extra cost of a metre beside a wall; small, so that ways stay near the shortest
_BLOCKED = 10.0  # a cell that is slower than this is too near a wall for the body
_SEAT, _SEAT_COST = 0.5, 6.0  # m from a seat to the robot's edge, and the extra cost of a metre within that
_KEPT = 32  # fields over the whole floor; more than a patrol has waypoints
_STRAIGHT = 0.5  # m from the goal, within which the grid is too coarse and the way is a straight line


class DistanceField(NamedTuple):
    """The best way to one goal, over some or all of the floor's cells."""

    origin: complex
    goal: complex
    metres: NDArray[np.float32]
    ways: NDArray[np.int8]  # [row, column, x or y]; the direction to the goal, times WAY_SCALE
    cells: Records
    cost: Floats


class Costmap:
    """For a robot of this radius.

    `cost` is what a second in each cell costs, in seconds of delay. `detour` bends only the ways, in metres per metre:
    a cost so high would keep the planner from ever crossing a cell that it must.
    """

    def __init__(self, floor: FloorMap, radius: float, cost: Floats | float, detour: Floats | float) -> None:
        self._floor, self._slowness = floor, slowness_of(floor.cells, radius, _WALL_PENALTY)
        self._nearest_free = ndimage.distance_transform_edt(self._slowness > _BLOCKED, return_indices=True)[1]
        self._cost = np.zeros(floor.cells.shape) + cost
        self._slowness += self._cost + detour
        self._whole: dict[tuple[int, int], DistanceField] = {}

    def to(self, goal: complex) -> DistanceField:
        """Over the whole floor. It is kept, since a patrol comes back to the same goals."""
        if (cell := locate(self._floor, goal)) not in self._whole:
            if len(self._whole) == _KEPT:
                del self._whole[next(iter(self._whole))]
            self._whole[cell] = self.around(goal, CELL * max(self._slowness.shape))
        return self._whole[cell]._replace(goal=goal)

    def around(self, goal: complex, reach: float, *, ways: bool = True) -> DistanceField:
        """Within `reach` of the goal, on each axis."""
        row, column = (int(index[locate(self._floor, goal)]) for index in self._nearest_free)
        span = math.ceil(reach / CELL) + 3
        bottom, left = max(row - span, 0) // 2 * 2, max(column - span, 0) // 2 * 2  # so every other cell stays the same
        window = slice(bottom, row + span + 1), slice(left, column + span + 1)
        slowness = self._slowness[window].copy()
        slowness[:3] = slowness[-3:] = slowness[:, :3] = slowness[:, -3:] = FAR
        metres, queue = np.full_like(slowness, FAR, np.float32), np.zeros((2, slowness.size), np.int64)
        march(
            metres.ravel(), slowness.ravel(), metres.shape[1], (row - bottom) * metres.shape[1] + column - left, queue
        )
        directions = np.zeros((*metres.shape, 2), np.int8)
        if ways:
            point_the_way(directions, metres)
        origin = self._floor.origin + complex(left, bottom) * CELL
        raw = self._floor.cells.view(f"V{self._floor.cells.itemsize}")  # records would copy ten times slower
        cells, cost = (np.ascontiguousarray(grid[window]) for grid in (raw, self._cost))
        return DistanceField(origin, goal, metres, directions, cells.view(self._floor.cells.dtype), cost)


def ways_to_landmarks(floor: FloorMap, radius: float) -> NDArray[np.int8]:
    """The direction in which a body of this radius (m) would walk to each landmark, by [landmark, row, column]."""
    costmap, ways = Costmap(floor, radius, 0.0, 0.0), np.zeros((len(floor.landmarks), *floor.cells.shape, 2), np.int8)
    for own, landmark in zip(ways, floor.landmarks.tolist(), strict=True):
        own[:] = costmap.to(landmark).ways
    return ways


def seat_detour(floor: FloorMap, seats: Points, radius: float) -> Floats:
    """The extra cost of a metre in each cell for a robot of this radius (m), where someone may sit unseen."""
    rows, columns = np.indices(floor.cells.shape)
    centres, beside = floor.origin + (columns + 0.5 + 1j * (rows + 0.5)) * CELL, np.zeros(floor.cells.shape, bool)
    for seat in seats:
        beside |= abs(centres - seat) < radius + _SEAT
    return np.asarray(_SEAT_COST * beside)


@inline
def query_field(field: DistanceField, at: complex) -> tuple[float, complex, complex]:
    """At a point: the metres to the goal, the way there, and the offset to the nearest wall."""
    row, column = locate(field, at)
    way = complex(field.ways[row, column, 0], field.ways[row, column, 1]) * (1 / WAY_SCALE)
    inside = at - field.origin - complex(column + 0.5, row + 0.5) * CELL
    cell = field.cells[row, column]
    normal = cell.to_wall * (1 / max(cell.clearance, 1e-9)) if cell.to_wall != 0 else 1 + 0j
    onward = field.metres[row + round(way.imag), column + round(way.real)] + 2 * CELL  # out of a squeeze
    metres = min(field.metres[row, column] - dot(inside, way), onward)
    if metres < _STRAIGHT:
        metres, way = length(field.goal - at), unit(field.goal - at)
    return metres, way, normal * max(cell.clearance - dot(inside, normal), 1e-3)
