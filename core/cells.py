"""A floor as square cells, each with its clearance from the walls."""

from typing import Protocol

from passerby.core.arrays import Ints
from passerby.core.geometry import dot, length, to_segment
from passerby.core.jit import Record, Records, inline, kernel

CELL = 0.1  # m
CELL_SLACK = 0.075  # m; no point is further than this from the centre of its cell
SLIM = 0.16  # m; the least radius for which `clear_line` cannot slip through a thin wall
ROOM_LIMIT = 2.5  # m; more room than this is not measured


class Segment(Record):
    """A straight piece of a wall or of furniture."""

    start: complex
    span: complex
    opaque: bool
    fence: bool  # keeps bodies on the grid of a world without outer walls; it is never sensed


class Cell(Record):
    """What the step knows about a square of floor."""

    to_wall: complex  # to the nearest wall or furniture
    clearance: float  # the length of that
    width: float  # from that wall across to the one facing it
    door: int  # the number of the passage too narrow for two that this is part of, or 0
    near_door: bool
    walls_from: int  # the range of `Site.cell_walls` that a body here may touch
    walls_to: int


@kernel
def measure_walls(cells: Records, origin: complex, segments: Records, boxes: Ints) -> None:
    """Fill in `to_wall`, `clearance` and `width`. `boxes` bound the cells within reach of each segment."""
    for facing in range(2):  # first the nearest wall, then the one that faces it
        for s in range(len(segments)):
            for row in range(boxes[s, 0], boxes[s, 1]):
                for column in range(boxes[s, 2], boxes[s, 3]):
                    cell = cells[row, column]
                    centre = origin + complex(column + 0.5, row + 0.5) * CELL
                    to_wall = to_segment(centre, segments[s].start, segments[s].span)
                    distance = length(to_wall)
                    if not facing and distance < cell.clearance:
                        cell.clearance, cell.to_wall = distance, to_wall
                    elif facing and dot(to_wall, cell.to_wall) < -0.7 * distance * cell.clearance:
                        cell.width = min(cell.width, distance + cell.clearance)


class Gridded(Protocol):
    """A site, or a window on one."""

    @property
    def origin(self) -> complex: ...
    @property
    def cells(self) -> Records: ...


@inline
def locate(site: Gridded, point: complex) -> tuple[int, int]:
    """The row and column of the cell at `point`, or of the nearest one that is not on the rim."""
    offset = (point - site.origin) * (1 / CELL)
    rows, columns = site.cells.shape
    return min(max(int(offset.imag), 1), rows - 2), min(max(int(offset.real), 1), columns - 2)


@kernel
def clear_line(cells: Records, start: complex, end: complex, radius: float) -> bool:
    """Whether a body can walk straight between two points on the grid, given from its origin."""
    samples = int(length(end - start) / CELL) + 1
    for sample in range(1, samples + 1):
        point = (start + (end - start) * (sample / samples)) * (1 / CELL)
        if cells[int(point.imag), int(point.real)].clearance < radius - CELL_SLACK:
            return False
    return True
