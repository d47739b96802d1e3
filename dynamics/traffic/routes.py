"""The quietest route within a limit on its length."""

import math
from dataclasses import replace

import numpy as np
import shapely
from scipy import ndimage

from passerby.core.arrays import Floats, Ints, Points
from passerby.core.cells import CELL
from passerby.core.errors import InputError
from passerby.core.proxemics import PERSONAL_SPACE
from passerby.dynamics.traffic.grid import TrafficGrid
from passerby.dynamics.traffic.grid_search import cheapest_path, straightened
from passerby.tracks.floor_grid import FloorGrid
from passerby.tracks.world import World

_STRIDE = 2  # cells of the floor for each node
_NODE = _STRIDE * CELL  # m
_SPARE = 0.035  # m of clearance beyond the robot's radius, for the way between two nodes
_SNAP = 1.5  # m; a start or a goal may be this far from where the robot fits
_SAME_PLACE = 0.15  # m; a start or a goal this near to a node takes its place
_EXCESS = 1.02  # the shortest route over the nodes may be this much longer than the truly shortest
_WEIGHTS = (0.25, 32.0)  # the least and the most that the shortest route's mean traffic may cost, in units of length
_BISECTIONS = 4


class Roadmap:
    """The nodes on which a robot fits, 0.2 m apart. Points are given from the origin of the traffic grid."""

    def __init__(self, grid: TrafficGrid, world: World, floor: shapely.Geometry | None, radius: float) -> None:
        """Keeps a robot of this radius (m) off the walls and furniture, and on the `floor` if there is one."""

        def local(shapes: object) -> tuple[shapely.Geometry, ...]:
            return tuple(shapely.transform(shapes, lambda xy: grid.local(xy)[:, None].view(np.float64)))

        edges = [] if floor is None else list(shapely.get_parts(floor.boundary))
        walls, furniture = (local(np.array(part, object)) for part in ([*world.walls, *edges], world.furniture))
        ground = FloorGrid(replace(world, walls=walls, furniture=furniture), grid.centres[[0, -1]].tolist())
        cells, centres = ground.cells[::_STRIDE, ::_STRIDE], ground.centres[::_STRIDE, ::_STRIDE]
        free = cells["clearance"].round(6) >= radius + _SPARE
        free[:2] = free[-2:] = free[:, :2] = free[:, -2:] = False
        if floor is not None:
            free[free] = shapely.contains_xy(local([floor])[0], centres[free].real, centres[free].imag)
        if not free.any():
            raise InputError(f"the floor has no room for a robot {2 * radius:g} m wide")
        self.grid, self.corner, self.free = grid, complex(centres[0, 0]), free
        self.nodes: Points = centres[free]
        self.clearance: Floats = cells["clearance"][free]  # m to the nearest wall
        self.width: Floats = cells["width"][free]  # m from that wall to the one that faces it
        self.around = grid.within(self.nodes, PERSONAL_SPACE)
        self._cells = np.flatnonzero(free)

    def route(self, start: complex, goal: complex, burden: Floats, detour: float) -> Points:
        """The corners of the route with the least `burden`, by node, that is at most `detour` times the shortest."""
        if not detour >= 1:
            raise InputError(f"the detour is a multiple of the shortest length, so it must be 1 or more, not {detour}")
        ends, costs = (self._node("start", start), self._node("goal", goal)), np.full(self.free.shape, np.inf)

        def search(weight: float) -> tuple[Points, float, float]:
            costs.flat[self._cells] = 1 + weight * burden
            path = cheapest_path(costs, *ends)
            if not len(path):
                raise InputError("there is no way from the start to the goal that is wide enough for the robot")
            nodes = self.corner + straightened(costs, straightened(costs, path)) * _NODE
            between = np.minimum(abs(nodes - start), abs(nodes - goal)) > _SAME_PLACE
            corners = np.concatenate([[start], nodes[between], [goal]])
            return corners, float(np.abs(np.diff(corners)).sum()), float(burden[self._numbers(path)].mean())

        best, shortest, usual = search(0.0)
        low, high = np.log(_WEIGHTS)
        for tried in range(_BISECTIONS + 1 if detour > _EXCESS and usual > 0 else 0):
            middle = (low + high) / 2 if tried else high
            corners, metres, _ = search(math.exp(middle) / usual)
            if metres > detour * shortest / _EXCESS:
                high = middle
                continue
            best, low = corners, middle
            if low == high:
                break
        return np.asarray(best[np.append(True, np.diff(best) != 0)])

    def reachable(self, start: complex) -> Ints:
        """The numbers of the nodes to which the robot can drive."""
        parts = ndimage.label(self.free, np.ones((3, 3)))[0]
        return np.flatnonzero(parts[self.free] == parts.flat[self._node("start", start)])

    def _numbers(self, path: Points) -> Ints:
        cells: Ints = (path.imag * self.free.shape[1] + path.real).astype(np.int64)
        return np.searchsorted(self._cells, cells)

    def _node(self, name: str, point: complex) -> int:
        apart = np.abs(self.nodes - point).round(6)
        near = np.flatnonzero(apart <= _SNAP)
        for node in near[np.argsort(apart[near], kind="stable")]:
            if not self.grid.hidden(point, self.nodes[node]):
                return int(self._cells[node])
        x, y = self.grid.on_map(np.array(point))
        raise InputError(f"the {name} {x:.10g},{y:.10g} is not on the floor: the robot fits nowhere within {_SNAP:g} m")
