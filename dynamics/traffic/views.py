"""How often people walk into a view."""

import numpy as np
from scipy import sparse

from passerby.core.arrays import Floats, Ints, Points, owners
from passerby.dynamics.traffic.grid import SIDE, STEPS, TrafficGrid

_SUDDEN = 3.0  # m; someone who appears from further off leaves the robot two seconds or more


def inflow(grid: TrafficGrid, visible: sparse.csr_array, flow: Floats, zones: Ints, known: sparse.csr_array) -> Floats:
    """The people who step into each view in a second, from a cell that is not `known`.

    Args:
        grid: The cells.
        visible: A row of cells for each view.
        flow: People for each metre of width and second, by cell and direction.
        zones: The zone of each cell.
        known: The same rows, with the cells from which a step does not count. They include the visible ones.

    Returns:
        The rate by view and zone.
    """
    view, cell, total = owners(np.diff(visible.indptr)), visible.indices, np.zeros(visible.nnz)
    for way, step in enumerate(STEPS if visible.nnz else ()):
        behind = grid.neighbours[(way + len(STEPS) // 2) % len(STEPS), cell]
        total += flow[cell, way] * (SIDE / abs(step)) * (known[view, behind] == 0)
    return np.asarray(sparse.coo_array((total, (view, zones[cell])), (visible.shape[0], zones.max() + 1)).toarray())


def from_behind_walls(grid: TrafficGrid, at: Points, flow: Floats, zones: Ints) -> Floats:
    """By point and zone, the people in a second who come out from behind a wall within `_SUDDEN` of the point."""
    return inflow(grid, grid.visible(at, _SUDDEN), flow, zones, grid.visible(at, _SUDDEN + 2 * SIDE))
