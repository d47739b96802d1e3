"""The map as the planner sees it: a grid that the robot builds for itself from the walls and the furniture."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import shapely

from passerby.core.arrays import points
from passerby.core.jit import Records
from passerby.tracks import World
from passerby.tracks.floor_grid import FENCE, FloorGrid

Bounds = tuple[float, float, float, float]  # m: the least x and y, and then the greatest x and y

_DECIMALS = 6  # of a metre; rounding to this removes the error that a far origin adds to a coordinate


class FloorMap(NamedTuple):
    """Points are complex numbers in metres, measured from a corner of the map so that its origin does not matter."""

    origin: complex  # the lower left corner of the grid
    cells: Records  # [row, column] of Cell

    @classmethod
    def of(cls, world: World, bounds: Bounds, corner: complex) -> "FloorMap":
        """Build the grid.

        Args:
            world: The map. It may have no walls or furniture.
            bounds: The floor's extent on the map (m).
            corner: The point of the map that becomes (0, 0).

        Returns:
            The grid, with a fence at the bounds.
        """

        def local(xy: Any) -> Any:
            return np.round(np.asarray(xy, float) - (corner.real, corner.imag), _DECIMALS)

        walls, furniture = (
            tuple(shapely.transform(one, local) for one in own) for own in (world.walls, world.furniture)
        )
        inside = points(local(np.reshape(bounds, (2, 2)) + np.array([[FENCE], [-FENCE]])))
        grid = FloorGrid(replace(world, walls=walls, furniture=furniture), inside.tolist())
        return cls(grid.origin, grid.cells)
