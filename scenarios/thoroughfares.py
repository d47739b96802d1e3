"""Where a floor's thoroughfares are: the places that many routes across it pass."""

import numpy as np

from passerby.core.arrays import Bools, Floats, Points, offsets_of
from passerby.scenarios.occupancy import OccupancyMap

_ENDS = 32  # places between which routes are drawn
_BESIDE = 1.0  # m from a route, on foot, within which a place is in its way
_CELL = 0.2  # m; walkable cells on either side of a wall are never neighbours
_COMFORT = 0.8  # m from a wall; routes avoid coming nearer


def spread(points: Points, most: int, apart: float) -> list[int]:
    """Farthest-point sampling: the indices of up to `most` points, at least `apart` metres from each other."""
    chosen: list[int] = []
    distance = np.abs(points - points.mean()) + apart if len(points) else np.full(1, -1.0)
    while len(chosen) < most and distance.max() >= apart:
        chosen.append(int(distance.argmax()))
        distance = np.minimum(distance if len(chosen) > 1 else np.inf, np.abs(points - points[chosen[-1]]))
    return chosen


def passing_share(floor: OccupancyMap, walkable: Bools, room: Floats, places: Points) -> Floats:
    """For each place, the share of the routes between spots all over the floor that pass it by."""
    from scipy.sparse import csgraph, csr_array  # slow to import, and only a map needs them
    from scipy.spatial import KDTree

    stride = max(round(_CELL / floor.resolution), 1)
    rows, columns = np.argwhere(walkable[::stride, ::stride]).T * stride
    cells, size = floor.to_world(columns, rows), stride * floor.resolution
    tree = KDTree(np.column_stack([cells.real, cells.imag]))
    pairs = tree.query_pairs(1.5 * size, output_type="ndarray").astype(np.int32)
    start, end = np.concatenate([pairs, pairs[:, ::-1]]).T
    slowness = np.maximum(_COMFORT / room[rows, columns], 1.0) ** 2
    effort = csr_array((np.abs(cells[start] - cells[end]) * slowness[end], (start, end)), (len(cells), len(cells)))

    ends, routes = spread(cells, _ENDS, 1.0), list[list[int]]()
    for number, origin in enumerate(ends[:-1], 1):
        before = csgraph.dijkstra(effort, indices=origin, return_predecessors=True)[1]
        for goal in ends[number:]:
            routes.append(route := [goal])
            while before[route[-1]] >= 0:
                route.append(before[route[-1]])
    offsets = offsets_of(np.array([len(route) for route in routes]))
    near = csr_array((np.ones(offsets[-1], bool), np.concatenate(routes), offsets), (len(routes), len(cells)))
    for _ in range(round(_BESIDE / size)):
        near = near + near @ effort.astype(bool)
    return np.asarray(near.sum(axis=0)[tree.query(np.column_stack([places.real, places.imag]))[1]] / len(routes))
