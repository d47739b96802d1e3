"""The grids that are computed once for a world: room to walls, and the way to each goal."""

import math

import numpy as np
from numpy.typing import NDArray

from passerby.sim.compiled import Record, Records, kernel, part
from passerby.sim.geometry import dot, length, to_segment
from passerby.tracks.arrays import Floats, Ints

CELL = 0.1  # m
FAR = 1e30  # the cost of a cell that cannot be reached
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


@kernel
def march(cost: NDArray[np.float32], slowness: Floats, columns: int, goal: int, queue: Ints) -> None:
    """Solve the eikonal equation outwards from the cell `goal`, on flattened grids.

    Cells are corrected in first-in, first-out order until none improves, which needs no heap. `queue` is
    scratch space of two zeroed rows as long as the grid. The grid's rim must be `FAR` slow.
    """
    ring, queued = queue[0], queue[1]
    cost[goal], ring[0] = 0.0, goal
    head, tail = 0, 1
    while head != tail:
        changed = ring[head]
        head = head + 1 if head + 1 < len(ring) else 0
        queued[changed] = 0
        for cell in (changed - 1, changed + 1, changed - columns, changed + columns):
            if slowness[cell] < FAR and cost[cell] > cost[changed]:
                across = min(cost[cell - 1], cost[cell + 1])
                along = min(cost[cell - columns], cost[cell + columns])
                arrival = _arrival(across, along, slowness[cell] * CELL)
                if arrival < cost[cell] * (1 - 1e-5):
                    cost[cell] = arrival
                    if not queued[cell]:
                        queued[cell], ring[tail] = 1, cell
                        tail = tail + 1 if tail + 1 < len(ring) else 0


@part
def _arrival(a: float, b: float, step: float) -> float:
    """When a front reaches a cell, given when it reached its best neighbour on each axis."""
    if abs(a - b) >= step:
        return min(a, b) + step
    return 0.5 * (a + b + math.sqrt(2 * step * step - (a - b) ** 2))
