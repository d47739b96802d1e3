"""Turn a SLAM map into a scenario that runs as it is: walls, and proposed landmarks, people and a patrol."""

from pathlib import Path
from typing import Any

import contourpy
import numpy as np
import shapely
from numpy.typing import NDArray
from scipy import ndimage

from passerby.scenarios.occupancy import OccupancyMap, read_map
from passerby.scenarios.office_life import office_scenario
from passerby.scenarios.schema import Robot, Scenario, Walking
from passerby.tracks.arrays import Bools, Floats
from passerby.tracks.errors import InputError
from passerby.tracks.output import PathLike

Points = NDArray[np.complex128]

_SPECK = 0.015  # m²; a smaller obstacle is noise, or a chair leg that has since moved
_CRACK = 0.3  # m; a narrower gap in a wall is closed, so nobody is seen through it
_FURNITURE = 2.0  # m²; a smaller free-standing obstacle is taken to be low, and is seen over
_SIMPLIFY = 0.04  # m by which an outline may move when it is straightened
_SLACK = 0.09  # m of extra room asked of a route, for that and for the simulator's grid
_AMENITIES = ("exit", "kitchen", "meeting_table", "printer", "washroom", "cabinet")
_MAX_DESKS, _FLOOR_PER_DESK = 20, 12.0  # m²
_MAX_WAYPOINTS = 8


def scenario_from_map(path: PathLike) -> Scenario:
    """The scenario for a ROS map_server map, in the map's own frame. The proposals are for you to edit."""
    grid = read_map(Path(path))
    floor = _largest(_clean(grid))
    room = ndimage.distance_transform_edt(np.pad(floor, 1))[1:-1, 1:-1] * grid.resolution - grid.resolution / 2
    walkable = _largest(room >= Walking().radius + _SLACK)
    drivable = _largest(walkable & (room >= Robot().radius + _SLACK))
    area = walkable.sum() * grid.resolution**2
    if area < 10 or room[drivable].max(initial=0) < 0.7:
        raise InputError(f"{path}: only {area:.1f} m² of the map can be walked; check resolution and negate")

    wanted = len(_AMENITIES) + int(np.clip(area / _FLOOR_PER_DESK, 2, _MAX_DESKS))
    # Landmarks stand near walls, as furniture does, but only where there is room to walk past.
    roomy = ndimage.maximum_filter(room, size=round(1.0 / grid.resolution)) >= 0.8
    sites = _spread(_points(grid, walkable & roomy & (room >= 0.45) & (room <= 0.65)), wanted, 1.3)
    clear = _points(grid, drivable & (room >= min(0.85, room[drivable].max())))
    clear = clear[np.abs(clear[:, None] - sites).min(axis=1, initial=np.inf) >= 1.0]
    if len(sites) <= len(_AMENITIES) or not len(clear):
        raise InputError(f"{path}: the {area:.0f} m² that can be walked are too cramped to propose an office in")
    stops = _tour(_spread(clear, _MAX_WAYPOINTS, 4.0))

    names = [*_AMENITIES, *(f"desk_{i + 1}" for i in range(len(sites) - len(_AMENITIES)))]
    landmarks = {name: _landmark(name, at) for name, at in zip(names, sites, strict=True)}
    open_floor = _points(grid, walkable)
    patrol = [{"at": _xy(at), "observe": [120, 360], "heading": _best_view(at, open_floor)} for at in stops]
    world = {**_outlines(grid, floor), "landmarks": landmarks}
    return office_scenario(f"Office life on the map {Path(path).name}.", world, patrol)


def _clean(grid: OccupancyMap) -> Bools:
    """The free pixels, without specks in the floor, cracks in the walls, or stray rays beyond them."""
    blobs = ndimage.label(~grid.free, np.ones((3, 3)))[0]
    free = grid.free | (np.bincount(blobs.ravel()) * grid.resolution**2 < _SPECK)[blobs]
    size = round(_CRACK / grid.resolution) | 1
    diagonal = np.eye(round(size / 2**0.5) | 1, dtype=bool)
    lines = np.ones((1, size), bool), np.ones((size, 1), bool), diagonal, diagonal[::-1]
    free &= ~np.any([ndimage.binary_closing(~free, line) for line in lines], axis=0)  # a disc would miss thin walls
    reach = _CRACK / 2 / grid.resolution
    core = ndimage.distance_transform_edt(np.pad(free, 1))[1:-1, 1:-1] > reach
    cleaned: Bools = free & (ndimage.distance_transform_edt(~core) <= reach + 0.5) & core.any()
    return cleaned


def _largest(mask: Bools) -> Bools:
    parts = ndimage.label(mask)[0]
    largest: Bools = mask & (parts == np.bincount(parts[mask], minlength=1).argmax())
    return largest


def _to_world(grid: OccupancyMap, column: Floats, row: Floats) -> Points:
    return np.asarray(grid.origin + (column + 0.5 + 1j * (row + 0.5)) * grid.resolution * np.exp(1j * grid.yaw))


def _points(grid: OccupancyMap, mask: Bools) -> Points:
    """The pixels of a mask, thinned to about one in 10 cm."""
    stride = max(round(0.1 / grid.resolution), 1)
    row, column = np.argwhere(mask[::stride, ::stride]).T * float(stride)
    return _to_world(grid, column, row)


def _spread(points: Points, most: int, apart: float) -> Points:
    """Points as far from each other as can be, beginning with the most remote."""
    chosen: list[complex] = []
    distance = np.abs(points - points.mean()) + apart if len(points) else np.zeros(1)
    while len(chosen) < most and distance.max() >= apart:
        chosen.append(points[distance.argmax()])
        distance = np.minimum(distance if len(chosen) > 1 else np.inf, np.abs(points - chosen[-1]))
    return np.array(chosen, dtype=np.complex128)


def _tour(points: Points) -> Points:
    import networkx as nx  # slow to import, and only a map needs it

    if len(points) < 4:
        return points
    graph = nx.from_numpy_array(np.abs(points[:, None] - points))
    return np.asarray(points[nx.approximation.christofides(graph)[:-1]])


def _best_view(at: complex, floor: Points) -> float:
    """The heading towards the middle of the floor nearby."""
    return round(float(np.angle((floor[np.abs(floor - at) < 5.0] - at).mean())), 2)


def _landmark(name: str, at: complex) -> dict[str, Any]:
    radius = {"kitchen": 1.5, "meeting_table": 2.0, "cabinet": 1.5}.get(name, 0.9)
    return {"at": _xy(at), "type": "desk" if name.startswith("desk") else None, "radius": radius}


def _xy(point: complex) -> list[float]:
    return [round(float(point.real), 2), round(float(point.imag), 2)]


def _outlines(grid: OccupancyMap, floor: Bools) -> dict[str, Any]:
    """The floor's edges as `walls` and `furniture`."""
    found: dict[str, Any] = {"walls": [], "furniture": []}
    contours: Any = contourpy.contour_generator(z=np.pad(floor, 1).astype(float), line_type="Separate").lines(0.5)
    rings = [shapely.Polygon(list(map(_xy, _to_world(grid, *(line - 1).T)))) for line in contours]
    for number, ring in enumerate(sorted(rings, key=lambda ring: -ring.area)):
        outline = ring.simplify(_SIMPLIFY)
        corners = shapely.get_coordinates(outline).tolist()
        # A thin line on its own is a piece of wall, however small it is.
        compact = outline.area > 0.02 * outline.length**2 or outline.length < 1.5
        if number and outline.area < _FURNITURE and compact and outline.is_valid:
            found["furniture"].append(corners[:-1])
        else:
            found["walls"].append(corners)
    return found
