"""What a second in each cell costs, for the people who are expected there but not seen."""

import numpy as np
from scipy import ndimage

from passerby.core.arrays import Floats
from passerby.core.cells import CELL
from passerby.dynamics.traffic.grid import SIDE
from passerby.dynamics.traffic.model import TrafficModel
from passerby.experiments.policies.planning.floor_map import FloorMap

_BUSIEST = 2.0  # times the usual traffic, above which no place counts as busier


def relative_traffic(model: TrafficModel, floor: FloorMap, corner: complex) -> Floats:
    """For each cell, the walkers within the robot's personal zone, as a multiple of those where people usually walk."""
    centres, density = model.density_grid()
    nearby = model.nearby(centres.reshape(-1, 2)).reshape(density.shape[:2])
    if not nearby.any():
        return np.zeros(floor.cells.shape)
    usual = np.average(nearby, weights=density.sum(axis=2))
    first = floor.origin + (0.5 + 0.5j) * CELL + (corner - complex(*centres[0, 0]))
    indices = (np.indices(floor.cells.shape) * CELL + np.reshape([first.imag, first.real], (2, 1, 1))) / SIDE
    relative = ndimage.map_coordinates(nearby / usual, indices.round(6), order=1, mode="nearest")
    return np.asarray(relative.clip(0, _BUSIEST))
