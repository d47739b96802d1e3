"""The map as the planner sees it: a grid that the robot builds for itself from the walls and the furniture."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import shapely

from passerby.core.arrays import Points, points
from passerby.core.jit import Records
from passerby.tracks import World
from passerby.tracks.floor_grid import FENCE, FloorGrid, walkable

Bounds = tuple[float, float, float, float]  # m: the least x and y, and then the greatest x and y

_DECIMALS = 6  # of a metre; rounding to this removes the error that a far origin adds to a coordinate
_CANDIDATES = 400  # free cells nearest to a landmark, which cover about a metre around it
_WALL_SIDE = 0.1  # m; a landmark this near a wall belongs to both of its sides


class FloorMap(NamedTuple):
    """Points are complex numbers in metres, measured from a corner of the map so that its origin does not matter."""

    origin: complex  # the lower left corner of the grid
    cells: Records  # [row, column] of Cell
    landmarks: Points  # for each landmark, the nearest place where a person can stand

    @classmethod
    def of(cls, world: World, bounds: Bounds, corner: complex, person_radius: float) -> "FloorMap":
        """Build the grid.

        Args:
            world: The map. It may have no walls, furniture or landmarks.
            bounds: The floor's extent on the map (m).
            corner: The point of the map that becomes (0, 0).
            person_radius: The room that a person needs at a landmark (m).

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
        free, tree = grid.centres[walkable(grid.cells, person_radius)], shapely.STRtree(walls)
        places = [_nearest_free(complex(*xy), free, tree) for xy in local(world.landmarks[["x", "y"]])]
        return cls(grid.origin, grid.cells, np.array(places, np.complex128))


def _nearest_free(at: complex, free: Points, walls: shapely.STRtree) -> complex:
    """The nearest of the free points, on this side of the walls if there is one."""
    near = free[np.argsort(abs(free - at), kind="stable")[:_CANDIDATES]]
    starts = at + _WALL_SIDE * np.sign(near - at)
    lines = shapely.linestrings(np.stack([starts, near], axis=1).view(np.float64).reshape(-1, 2, 2))
    return complex([*np.delete(near, walls.query(lines, "intersects")[0]), *near, at][0])
