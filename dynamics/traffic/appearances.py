"""Where people step out from behind walls."""

import numpy as np

from passerby.core.arrays import Floats, Points, owners
from passerby.dynamics.traffic.grid import SIDE, STEPS, TrafficGrid

_SUDDEN = 3.0  # m; someone who appears from further off leaves the robot two seconds or more


def from_behind_walls(grid: TrafficGrid, at: Points, flow: Floats) -> Floats:
    """For each point, the people in a second who step from a hidden cell to a visible one within `_SUDDEN` of it.

    `flow` has the people for each metre of width and second, by cell and direction.
    """
    near, in_sight = grid.visible(at, _SUDDEN), grid.visible(at, _SUDDEN + 2 * SIDE)
    view, cell, total = owners(np.diff(near.indptr)), near.indices, np.zeros(near.nnz)
    for way, step in enumerate(STEPS if near.nnz else ()):
        behind = grid.neighbours[(way + len(STEPS) // 2) % len(STEPS), cell]
        total += flow[cell, way] * (SIDE / abs(step)) * (in_sight[view, behind] == 0)
    return np.bincount(view, total, len(at)).astype(np.float64)
