"""A world's walls and furniture as a grid of cells, on which paths are planned."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import shapely
from numpy.typing import NDArray

from passerby.core.arrays import Bools, Floats
from passerby.core.cells import CELL, CELL_SLACK, ROOM_LIMIT, Cell, Segment, measure_walls
from passerby.core.eikonal import FAR
from passerby.core.errors import InputError
from passerby.core.jit import Records
from passerby.tracks.world import World

MAX_CELLS = 4_000_000  # 200 m by 200 m
_SPARE = 0.02  # m of clearance, beyond a body's radius, that makes a cell walkable
FENCE = 1.0  # m beyond the world
_WALL_REACH = 0.5  # m from a body's surface, over which the penalty of a wall fades out; chosen by hand
_SQUEEZE = 1e4  # the slowness of a cell that a body can be pushed into, but should not plan to cross


class FloorGrid:
    """The floor in cells, with each one's room to the walls."""

    def __init__(self, world: World, inside: Sequence[complex] = ()) -> None:
        """Covers the world and the points `inside`, with a fence a metre beyond them."""
        outlines = [*world.walls, *(piece.exterior for piece in world.furniture)]
        xy = np.vstack([shapely.get_coordinates(outlines), *([p.real, p.imag] for p in inside)])
        low, high = xy.min(axis=0) - FENCE, xy.max(axis=0) + FENCE
        size = grid_size(low, high)
        self.origin = complex(*(low - 2 * CELL))
        self.segments = _segments([*outlines, shapely.box(*low, *high).exterior], opaque=len(world.walls))
        self.cells = Cell.array(int(np.prod(size))).reshape(int(size[1]), int(size[0]))
        rows, columns = np.indices(self.cells.shape)
        self.centres = self.origin + (columns + 0.5 + 1j * (rows + 0.5)) * CELL

        self.cells["clearance"], self.cells["width"] = ROOM_LIMIT, 2 * ROOM_LIMIT
        ends = np.stack([self.segments["start"], self.segments["start"] + self.segments["span"]])
        boxes = np.array([self._box(pair, ROOM_LIMIT) for pair in ends.T])
        measure_walls(self.cells, self.origin, self.segments, boxes)
        self.cells["clearance"][~_shrunk(self.cells.shape)] = 0.0
        for piece in world.furniture:
            corners = shapely.get_coordinates(piece).view(np.complex128)
            window = self.window(corners, 0.0)
            covered = shapely.contains_xy(piece, self.centres[window].real, self.centres[window].imag)
            self.cells["clearance"][window][covered] = 0.0

    def window(self, points: NDArray[np.complex128] | complex, reach: float) -> tuple[slice, slice]:
        """The rows and columns within `reach` of the box around `points`."""
        bottom, top, left, right = self._box(np.atleast_1d(points), reach)
        return slice(bottom, top), slice(left, right)

    def _box(self, points: NDArray[np.complex128], reach: float) -> list[int]:
        box = []
        offsets = points - self.origin
        for values, size in zip((offsets.imag, offsets.real), self.cells.shape, strict=True):
            box += [max(int((values.min() - reach) / CELL), 0), min(int((values.max() + reach) / CELL) + 1, size)]
        return box


def grid_size(low: Floats, high: Floats) -> Floats:
    """The columns and rows that cover a fence with these corners."""
    with np.errstate(over="ignore"):
        if np.prod(size := np.ceil((high - low) / CELL) + 4) <= MAX_CELLS:
            return np.asarray(size)
    (left, bottom), (right, top) = low + FENCE, high - FENCE
    raise InputError(
        f"the world spans x {left:.10g} to {right:.10g} and y {bottom:.10g} to {top:.10g}, "
        f"past the limit of {MAX_CELLS * CELL**2:,.0f} m²; is a coordinate wrong, or not in metres?"
    )


def _shrunk(shape: tuple[int, ...]) -> Bools:
    return np.pad(np.ones((shape[0] - 4, shape[1] - 4), dtype=bool), 2)


def _segments(outlines: Sequence[shapely.Geometry], opaque: int) -> Records:
    pieces = [
        (a, b - a, number < opaque, number == len(outlines) - 1)
        for number, outline in enumerate(outlines)
        for a, b in pairwise(shapely.get_coordinates(outline).view(np.complex128).ravel())
        if a != b
    ]
    return np.array(pieces, dtype=Segment.array(0).dtype)


def walkable(cells: Records, radius: float) -> Bools:
    """The cells that a body of this radius (m) may plan to cross."""
    return np.asarray(cells["clearance"] >= radius + _SPARE)


def slowness_of(cells: Records, radius: float, wall_penalty: float = 2.0) -> Floats:
    """The cost of a metre through each cell, for a body of `radius` (m). `wall_penalty` is added beside a wall."""
    clearance = cells["clearance"]
    cost = 1 + wall_penalty * np.clip(1 - (clearance - radius) / _WALL_REACH, 0, 1) ** 2
    return np.select([clearance >= radius + _SPARE, clearance >= radius - CELL_SLACK], [cost, _SQUEEZE], FAR)
