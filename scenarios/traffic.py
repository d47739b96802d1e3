"""Where a floor's thoroughfares are: the places that many routes across it pass."""

from itertools import combinations

import numpy as np

from passerby.scenarios.occupancy import OccupancyMap, Points
from passerby.tracks.arrays import Bools, Floats

_ENDS = 32  # places between which routes are drawn
_BESIDE = 1.2  # m from a route, on foot, within which a place is in its way
_CELL = 0.15  # m
_COMFORT = 0.8  # m from a wall; routes shun less


def spread(points: Points, most: int, apart: float) -> list[int]:
    """The numbers of points as far from each other as can be, beginning with the most remote."""
    chosen: list[int] = []
    distance = np.abs(points - points.mean()) + apart if len(points) else np.full(1, -1.0)
    while len(chosen) < most and distance.max() >= apart:
        chosen.append(int(distance.argmax()))
        distance = np.minimum(distance if len(chosen) > 1 else np.inf, np.abs(points - points[chosen[-1]]))
    return chosen


def passing_share(floor: OccupancyMap, walkable: Bools, room: Floats, places: Points) -> Floats:
    """For each place, the share of the routes between spots all over the floor that pass it by."""
    from scipy.sparse.csgraph import dijkstra  # slow to import, and only a map needs them
    from scipy.spatial import KDTree

    stride = max(int(_CELL / floor.resolution), 1)
    rows, columns = np.argwhere(walkable[::stride, ::stride]).T * stride
    cells = floor.to_world(columns, rows)
    tree = KDTree(np.column_stack([cells.real, cells.imag]))
    # Walkable cells on either side of a wall are further apart than this.
    steps = tree.sparse_distance_matrix(
        tree, max(1.5 * stride * floor.resolution, 0.35), output_type="coo_matrix"
    ).tocsr()
    effort = steps.multiply(np.maximum(_COMFORT / room[rows, columns], 1.0) ** 2).tocsr()
    ends = spread(cells, _ENDS, 1.0)
    before = dijkstra(effort, indices=ends, return_predecessors=True)[1]
    nearest = tree.query(np.column_stack([places.real, places.imag]))[1]
    passes, pairs = np.zeros(len(places)), list(combinations(range(len(ends)), 2))
    for start, end in pairs:
        route = [ends[end]]
        while before[start, route[-1]] >= 0:
            route.append(before[start, route[-1]])
        passes += dijkstra(steps, indices=route, min_only=True, limit=_BESIDE)[nearest] <= _BESIDE
    return passes / max(len(pairs), 1)
