"""The world as the step sees it, and how to find the way in it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from passerby.sim.fields import CELL, WAY_SCALE, Cell
from passerby.sim.geometry import length
from passerby.tracks.arrays import Floats, Ints
from passerby.tracks.compiled import Record, Records, inline, kernel

CELL_SLACK = 0.075  # m; no point is further than this from the centre of its cell


class Goal(Record):
    """A landmark or one of the robot's waypoints, with the spots around it where one can stand."""

    at: complex
    radius: float
    first_spot: int
    spots: int


class Site(NamedTuple):
    """Built once for a scenario, and only read after that."""

    origin: complex  # the lower left corner of the grids
    cells: Records  # [row, column] of Cell
    ways: NDArray[np.int8]  # [goal, row, column, x or y]; the direction to walk in, times WAY_SCALE
    distances: Floats  # [goal, goal]; m of walking, where those near walls count for more
    goals: Records
    spots: NDArray[np.complex128]
    segments: Records
    cell_walls: Ints  # numbers of segments


@inline
def locate(site: Site, point: complex) -> tuple[int, int]:
    """The row and column of the cell at `point`, or of the nearest one that is not on the rim."""
    offset = (point - site.origin) * (1 / CELL)
    rows, columns = site.cells.shape
    return min(max(int(offset.imag), 1), rows - 2), min(max(int(offset.real), 1), columns - 2)


@inline
def cell_at(site: Site, point: complex) -> Cell:
    """The cell at `point`."""
    cell: Cell = site.cells[locate(site, point)]
    return cell


@inline
def downhill(site: Site, goal: int, point: complex) -> complex:
    """The direction of the best way to `goal`, from anywhere: who is pushed aside has already replanned."""
    row, column = locate(site, point)
    return complex(site.ways[goal, row, column, 0], site.ways[goal, row, column, 1]) * (1 / WAY_SCALE)


@kernel
def clear_line(cells: Records, start: complex, end: complex, radius: float) -> bool:
    """Whether a body can walk straight between two points on the grid, given from its origin."""
    samples = int(length(end - start) / CELL) + 1
    for sample in range(1, samples + 1):
        point = (start + (end - start) * (sample / samples)) * (1 / CELL)
        if cells[int(point.imag), int(point.real)].clearance < radius - CELL_SLACK:
            return False
    return True


@inline
def can_walk(site: Site, start: complex, end: complex, radius: float) -> bool:
    """`clear_line` between two points of the world. It stops at the first wall, so stays on the grid."""
    return clear_line(site.cells, start - site.origin, end - site.origin, radius)
