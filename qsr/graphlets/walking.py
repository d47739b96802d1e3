"""Walking distance: where a landmark seems to be, for someone who must walk round walls to reach it."""

from functools import lru_cache

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy import ndimage

from passerby.core.arrays import Bools, Ints, Points
from passerby.core.cells import CELL
from passerby.core.eikonal import FAR, WAY_SCALE, march, point_the_way
from passerby.core.jit import kernel
from passerby.tracks.floor_grid import FENCE, MAX_CELLS, FloorGrid
from passerby.tracks.world import World

_CLEARANCE = 0.173  # m that a way keeps from walls; about half a body, and no cell is exactly so far from a wall
_REACH = 300  # cells on each side of a landmark that its field covers, which is 30 m
_STRIDE = 2  # cells between the values that are kept of a field
_UNIT = 0.01  # m in which distances are kept
_UNKNOWN = np.iinfo(np.uint16).max  # the distance of a cell from which no way was found
_MARGIN = 4 * FENCE  # m added to the width and to the height, which is more than the grid adds
_GRID_SHARE = 0.9  # of the most cells that a grid may have, so that rounding up stays within the limit
_LOOK_AHEAD = 3  # cells beyond a field's edge that `point_the_way` may read
_ON_EDGE = 1e-5  # of a cell; a point on an edge is in the next cell, wherever the origin is
_DIGITS = 6  # of a position in metres; the rest depends on where the origin is


def walking_fields(world: World, landmarks: Points, chosen: Ints) -> "WalkingFields":
    """`WalkingFields`. The latest are kept, since the folds of a cross-validation are all of one place."""
    return _latest_fields(tuple(world.walls), tuple(world.furniture), tuple(landmarks), tuple(chosen))


@lru_cache(maxsize=1)
def _latest_fields(
    walls: tuple[shapely.LineString, ...],
    furniture: tuple[shapely.Polygon, ...],
    at: tuple[complex, ...],
    chosen: tuple[int, ...],
) -> "WalkingFields":
    return WalkingFields(World(walls, furniture), np.array(at), np.array(chosen))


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
        self._scale = max(1.0, float(np.sqrt(np.prod(sides + _MARGIN) / (_GRID_SHARE * MAX_CELLS)) / CELL))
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
        self._corners = np.ascontiguousarray((goals - _REACH).clip(0, free.shape - size))  # of each landmark's window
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
            landmarks: rows of landmarks' numbers, with one column, or a column for each position.

        Returns:
            The point that lies as far from `at` as the walk is long, in the direction in which the walk starts. Where
            no way is known, it is the landmark itself.
        """
        unfolded, at = self._landmarks[landmarks] + np.zeros(len(at)), np.ascontiguousarray(at)
        fields = self._field_of[landmarks] + np.zeros(len(at), np.int64)
        _unfold(unfolded, at, self._cells(at), fields, self._corners, self._distances, self._ways, self._scale)
        return np.asarray(unfolded)

    def _cells(self, at: Points) -> Ints:
        """The rows, and the columns."""
        offset = ((at - self._low) / self._scale - self._grid_origin) / CELL + _ON_EDGE * (1 + 1j)
        return np.floor([offset.imag, offset.real]).astype(np.int64)


@kernel
def _unfold(
    unfolded: Points,
    at: Points,
    cells: Ints,
    fields: Ints,
    corners: Ints,
    distances: NDArray[np.uint16],
    ways: NDArray[np.int8],
    scale: float,
) -> None:
    """Overwrite the points for which a way is known."""
    for rank in range(fields.shape[0]):
        for i in range(len(at)):
            field = fields[rank, i]
            row = (cells[0, i] + _STRIDE // 2 - corners[field, 0]) // _STRIDE
            column = (cells[1, i] + _STRIDE // 2 - corners[field, 1]) // _STRIDE
            if field >= 0 and 0 <= row < distances.shape[1] and 0 <= column < distances.shape[2]:
                distance = distances[field, row, column]
                way = complex(ways[field, row, column, 0], ways[field, row, column, 1])
                if distance != _UNKNOWN and way != 0:
                    unfolded[rank, i] = at[i] + way * (distance * _UNIT * scale / WAY_SCALE)


def _field(free: Bools, goal: Ints) -> tuple[NDArray[np.float32], NDArray[np.int8]]:
    """The metres to the cell `goal` from each cell, and the direction to set off in."""
    slowness = np.pad(np.where(free[1:-1, 1:-1], 1.0, FAR), 1, constant_values=FAR)
    cost, columns = np.full(free.shape, FAR, np.float32), free.shape[1]
    march(cost.ravel(), slowness.ravel(), columns, int(goal[0] * columns + goal[1]), np.zeros((2, cost.size), np.int64))
    padded = np.pad(cost, _LOOK_AHEAD, constant_values=FAR)
    ways, inner = np.zeros((*padded.shape, 2), np.int8), slice(_LOOK_AHEAD, -_LOOK_AHEAD)
    point_the_way(ways, padded)
    return cost, ways[inner, inner]
