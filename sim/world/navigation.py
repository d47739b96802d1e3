"""The world as the step sees it, and how to find the way in it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from passerby.core.arrays import Floats, Ints
from passerby.core.cells import CELL, CELL_SLACK, Cell, clear_line, locate
from passerby.core.eikonal import WAY_SCALE
from passerby.core.geometry import length, to_segment
from passerby.core.jit import Record, Records, inline, jitable, kernel
from passerby.core.references import by_reference

LONGEST_WAY = 8192  # cells


class Goal(Record):
    """A landmark or one of the robot's waypoints, with the spots around it where one can stand."""

    at: complex
    radius: float
    first_spot: int
    spots: int


@by_reference
class Site(NamedTuple):
    """Built once for a scenario. The step only reads it, so threads can share one."""

    origin: complex  # the lower left corner of the grids
    cells: Records  # [row, column] of Cell
    ways: NDArray[np.int8]  # [goal, row, column, x or y]; the direction to walk in, times WAY_SCALE
    distances: Floats  # [goal, goal]; m of walking, where those near walls count for more
    goals: Records
    spots: NDArray[np.complex128]
    segments: Records
    cell_walls: Ints  # numbers of segments


@inline
def cell_at(site: Site, point: complex) -> Cell:
    """The cell at `point`."""
    cell: Cell = site.cells[locate(site, point)]
    return cell


@jitable
def clearance_at(site: Site, point: complex) -> float:
    """The exact distance to the nearest wall or furniture, where that is near enough to matter."""
    cell = cell_at(site, point)
    clearance = cell.clearance + CELL_SLACK
    for n in range(cell.walls_from, cell.walls_to):
        segment = site.segments[site.cell_walls[n]]
        clearance = min(clearance, length(to_segment(point, segment.start, segment.span)))
    return clearance


@inline
def downhill(site: Site, goal: int, point: complex) -> complex:
    """The direction of the best way to `goal`, from anywhere. So someone who is pushed aside has already replanned."""
    return way_at(site, site.ways[goal], point)


@inline
def way_at(site: Site, ways: NDArray[np.int8], point: complex) -> complex:
    """The direction at a point, in a field like each of `site.ways`."""
    row, column = locate(site, point)
    return complex(ways[row, column, 0], ways[row, column, 1]) * (1 / WAY_SCALE)


@kernel
def trace(site: Site, ways: NDArray[np.int8], start: complex, end: complex, points: NDArray[np.complex128]) -> int:
    """Fill `points` with the way from `start` along a field to `end`, a cell's width apart, and count them."""
    count, at = 0, start
    while count < len(points) - 1 and length(end - at) > 1.5 * CELL:
        points[count] = at
        count, at = count + 1, at + way_at(site, ways, at) * CELL
    points[count] = at
    return count + 1


def way_between(site: Site, origin: int, goal: int) -> NDArray[np.complex128]:
    """The best way from one goal to another, in points a cell's width apart."""
    points = np.zeros(LONGEST_WAY, dtype=np.complex128)
    return points[: trace(site, site.ways[goal], site.goals[origin]["at"], site.goals[goal]["at"], points)].copy()


@inline
def can_walk(site: Site, start: complex, end: complex, radius: float) -> bool:
    """`clear_line` between two points of the world. It stops at the first wall, so stays on the grid."""
    return clear_line(site.cells, start - site.origin, end - site.origin, radius)
