"""Walking distance: where a landmark seems to be, for someone who must walk round walls to reach it."""

import numpy as np
import shapely
from scipy import ndimage

from passerby.core.arrays import Ints, Points, points
from passerby.core.cells import CELL
from passerby.core.eikonal import FAR, WAY_SCALE, march, point_the_way
from passerby.tracks.floor_grid import FENCE, MAX_CELLS, FloorGrid
from passerby.tracks.world import World

_CLEARANCE = 0.173  # m that a way keeps from walls; about half a body, and no cell is exactly so far from a wall
_REACH = 300  # cells on each side of a landmark that its field covers, which is 30 m
_STRIDE = 2  # cells between the values that are kept of a field
_UNIT = 0.01  # m in which distances are kept
_UNKNOWN = np.iinfo(np.uint16).max  # the distance of a cell from which no way was found
_DIGITS = 6  # of a position in metres; the rest depends on where the origin is


class WalkingFields:
    """The length and the first direction of the shortest way to each landmark, from the floor around it.

    Args:
        world: a place with walls or furniture.
        landmarks: positions as x + iy, in metres.
        chosen: the numbers of those to find the ways to.
    """

    def __init__(self, world: World, landmarks: Points, chosen: Ints) -> None:
        self._landmarks, self._field_of = landmarks, np.full(len(landmarks), -1)
        self._field_of[chosen], landmarks = np.arange(len(chosen)), landmarks[chosen]
        corners = np.vstack([shapely.get_coordinates([*world.walls, *world.furniture]), landmarks[:, None].view(float)])
        low, sides = corners.min(axis=0), np.ptp(corners, axis=0).round(_DIGITS)
        # A site that is too large for one grid is drawn at a smaller scale.
        self._scale = max(1.0, float(np.sqrt(np.prod(sides + 4 * FENCE) / (0.9 * MAX_CELLS)) / CELL))
        walls, furniture = (
            tuple(shapely.transform(shape, lambda xy: (xy - low).round(_DIGITS) / self._scale) for shape in shapes)
            for shapes in (world.walls, world.furniture)
        )
        grid = FloorGrid(World(walls, furniture), (0j, complex(*sides / self._scale)))
        self._low, self._grid_origin = complex(*low), grid.origin
        free = grid.cells["clearance"] >= _CLEARANCE
        nearest_free = ndimage.distance_transform_edt(~free, return_distances=False, return_indices=True)
        size = np.minimum(free.shape, 2 * _REACH)
        goals = nearest_free[:, *self._cells(landmarks)].T
        self._corners = (goals - _REACH).clip(0, free.shape - size)  # of each landmark's window
        kept = -(-size // _STRIDE)
        self._distances = np.empty((len(landmarks), *kept), np.uint16)
        self._ways = np.empty((len(landmarks), *kept, 2), np.int8)
        for number, (goal, corner) in enumerate(zip(goals, self._corners, strict=True)):
            window = tuple(slice(start, start + length) for start, length in zip(corner, size, strict=True))
            cost, ways = _field(free[window], goal - corner)
            source = nearest_free[:, *window][:, ::_STRIDE, ::_STRIDE] - corner[:, None, None]
            rows, columns = source.clip(0, size[:, None, None] - 1)
            self._distances[number] = np.minimum(np.rint(cost[rows, columns] / _UNIT), _UNKNOWN)
            self._ways[number] = ways[rows, columns]

    def unfold(self, at: Points, landmarks: Ints) -> Points:
        """Straighten the way from each position to a landmark.

        Args:
            at: positions as x + iy, in metres.
            landmarks: numbers of landmarks, which broadcast against `at`.

        Returns:
            The point that lies as far from `at` as the walk is long, in the direction in which the walk starts. Where
            no way is known, it is the landmark itself.
        """
        (rows, columns), fields = self._distances.shape[1:], self._field_of[landmarks]
        row, column = (
            (cell + _STRIDE // 2 - self._corners[:, axis].take(fields)) // _STRIDE
            for axis, cell in enumerate(self._cells(at))
        )
        inside = (fields >= 0) & (row >= 0) & (row < rows) & (column >= 0) & (column < columns)
        cell = ((fields * rows + row) * columns + column) * inside
        distance = self._distances.take(cell)
        way = points(self._ways.reshape(-1, 2).take(cell.ravel(), axis=0).astype(np.float64)).reshape(cell.shape)
        unfolded = at + way * (distance * (_UNIT * self._scale / WAY_SCALE))
        return np.where(inside & (distance != _UNKNOWN) & (way != 0), unfolded, self._landmarks[landmarks])

    def _cells(self, at: Points) -> tuple[Ints, Ints]:
        offset = (((at - self._low) / self._scale - self._grid_origin) / CELL).round(_DIGITS - 1)
        return np.floor(offset.imag).astype(np.int64), np.floor(offset.real).astype(np.int64)


def _field(free: np.ndarray, goal: Ints) -> tuple[np.ndarray, np.ndarray]:
    """The metres to the cell `goal` from each cell, and the direction to set off in."""
    slowness = np.pad(np.where(free[1:-1, 1:-1], 1.0, FAR), 1, constant_values=FAR)
    cost, ways = np.full(free.shape, FAR, np.float32), np.zeros((*free.shape, 2), np.int8)
    columns = free.shape[1]
    march(cost.ravel(), slowness.ravel(), columns, int(goal[0] * columns + goal[1]), np.zeros((2, cost.size), np.int64))
    padded = np.pad(ways, ((3, 3), (3, 3), (0, 0)))  # `point_the_way` looks a few cells ahead
    point_the_way(padded, np.pad(cost, 3, constant_values=FAR))
    return cost, padded[3:-3, 3:-3]
