"""Walking distance to a goal from every cell of a floor, and the direction to walk in."""

import math

import numpy as np
from numpy.typing import NDArray

from passerby.core.arrays import Floats, Ints
from passerby.core.cells import CELL
from passerby.core.geometry import unit
from passerby.core.jit import jitable, kernel

FAR = 1e30  # the cost of a cell that cannot be reached
WAY_SCALE = 127


@kernel
def march(cost: NDArray[np.float32], slowness: Floats, columns: int, goal: int, queue: Ints) -> None:
    """Solve the eikonal equation outwards from the cell `goal`, on flattened grids.

    Cells are corrected in first-in, first-out order until none improves, which needs no heap. `queue` is
    scratch space of two zeroed rows as long as the grid. The grid's rim must be `FAR` slow.
    """
    cost[goal], queue[0, 0] = 0.0, goal
    march_from(cost, slowness, columns, 1, queue)


@jitable
def march_from(cost: NDArray[np.float32], slowness: Floats, columns: int, sources: int, queue: Ints) -> None:
    """The same from several cells that have their costs already. They are the first `sources` of `queue[0]`."""
    ring, queued, head, tail = queue[0], queue[1], 0, sources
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


@jitable
def _arrival(a: float, b: float, step: float) -> float:
    """When a front reaches a cell, given when it reached its best neighbour on each axis."""
    if abs(a - b) >= step:
        return min(a, b) + step
    return 0.5 * (a + b + math.sqrt(2 * step * step - (a - b) ** 2))


@kernel
def point_the_way(ways: NDArray[np.int8], cost: NDArray[np.float32]) -> None:
    """Store each cell's direction of steepest descent, blended with that a little further on."""
    for row in range(1, cost.shape[0] - 1):
        for column in range(1, cost.shape[1] - 1):
            here = _descent(cost, row, column)
            further = _descent(cost, row + round(2.4 * here.imag), column + round(2.4 * here.real))
            way = unit(here * 1.01 + further) * WAY_SCALE
            ways[row, column, 0], ways[row, column, 1] = round(way.real), round(way.imag)


@jitable
def _descent(cost: NDArray[np.float32], row: int, column: int) -> complex:
    """From the better neighbour on each axis, so that on a ridge it picks a side instead of stalling."""
    here = cost[row, column]
    if here >= 0.5 * FAR:
        return 0j
    west, east = here - cost[row, column - 1], here - cost[row, column + 1]
    south, north = here - cost[row - 1, column], here - cost[row + 1, column]
    x = max(east, 0.0) if east > west else -max(west, 0.0)
    y = max(north, 0.0) if north > south else -max(south, 0.0)
    return unit(complex(x, y))
