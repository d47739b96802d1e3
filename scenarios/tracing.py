"""From the pixels of a SLAM map to one clean floor, and its outlines."""

import math
from pathlib import Path
from typing import Any

import contourpy
import numpy as np
import shapely
from scipy import ndimage

from passerby.core.arrays import Bools, Floats
from passerby.core.errors import InputError
from passerby.core.files.output import PathLike
from passerby.scenarios.occupancy import MIN_FLOOR, OccupancyMap, read_map, rim
from passerby.scenarios.office_life import rounded
from passerby.scenarios.schema import Floor
from passerby.tracks.walked_floor import largest
from passerby.tracks.world import World

MAX_AREA = 40_000  # m² of bounding box, as in the simulator
_SPECK = 0.015  # m²; a smaller obstacle is noise, or a chair leg that has since moved
_CRACK = 0.3  # m; a narrower gap in a wall is closed, so nobody is seen through it
_FURNITURE = 2.0  # m²; a smaller free-standing obstacle is taken to be low, and is seen over
_COMPACT = 0.02  # area over squared perimeter; a square has 0.06, and a strip ten times as long as wide has 0.02
_SHORT_OUTLINE = 1.5  # m of perimeter; anything smaller is furniture whatever its shape; chosen by hand
_SIMPLIFY = 0.04  # m by which an outline may move when it is straightened
_ENTRANCE = 2.0  # m; the outdoors does not reach in through a narrower gap in a building's wall
_OPEN_RIM = 0.25  # of the image's edge; if more is free, the outdoors may have been drawn as floor
_BUILDING = 0.25  # the least share of the hull of all obstacles that a building's floor fills; a shed fills less
_SHELL = 0.9  # the least share of a building's outline that is wall; an aisle between shelves has less


def world_from_map(path: PathLike) -> World:
    """Trace the walls and furniture of a ROS map_server map.

    Args:
        path: The map's YAML file.

    Returns:
        The walls and furniture, in metres in the map's own frame.
    """
    return Floor.model_validate(outlines(read_floor(path))).geometry()


def read_floor(path: PathLike) -> OccupancyMap:
    """The map, cut down to its largest connected floor."""
    grid = _indoors(read_map(Path(path)))
    if grid.free.any():
        grid = grid.around(largest(grid.free), margin=2 * _CRACK)
        height, width = _size(grid)
        if height * width > MAX_AREA:
            raise InputError(
                f"{path}: the floor spans {width:.0f} by {height:.0f} m, past the limit of {MAX_AREA:,} m²; "
                "check resolution and negate"
            )
    floor = largest(_clean(grid))
    if not floor.any():
        raise InputError(f"{path}: the map has no free floor; check resolution and negate")
    return grid._replace(free=floor)


def depth(mask: Bools) -> Floats:
    """For each pixel, how many pixels away the nearest one outside the mask or the image is."""
    return np.asarray(ndimage.distance_transform_edt(np.pad(mask, 1))[1:-1, 1:-1])


def outlines(floor: OccupancyMap) -> dict[str, Any]:
    """The floor's edges as `walls` and `furniture`."""
    found: dict[str, Any] = {"walls": [], "furniture": []}
    contours: Any = contourpy.contour_generator(z=np.pad(floor.free, 1).astype(float), line_type="Separate").lines(0.5)
    rings = [shapely.Polygon(list(map(rounded, floor.to_world(*(line - 1).T)))) for line in contours]
    for number, ring in enumerate(sorted(rings, key=lambda ring: -ring.area)):
        outline = ring.simplify(_SIMPLIFY)
        corners = shapely.get_coordinates(outline).tolist()
        # A thin line on its own is a piece of wall, unless it is very short.
        compact = outline.area > _COMPACT * outline.length**2 or outline.length < _SHORT_OUTLINE
        if number and outline.area < _FURNITURE and compact and outline.is_valid:
            found["furniture"].append(corners[:-1])
        else:
            found["walls"].append(corners)
    return found


def _size(grid: OccupancyMap) -> Floats:
    return np.asarray(np.multiply(grid.free.shape, grid.resolution))


def _indoors(grid: OccupancyMap) -> OccupancyMap:
    """The building alone, if the map shows one with free space around it. An open yard or hall stays whole."""
    if rim(grid.free).mean() < _OPEN_RIM or not (solid := ~_despeckled(grid)).any():
        return grid
    built = grid._replace(free=~solid).around(solid, margin=0)
    if _size(built).prod() > MAX_AREA:
        return grid
    # The outdoors is all that a disc as wide as an entrance can sweep, coming from beyond the image.
    reach = _ENTRANCE / 2 / grid.resolution
    pad = math.ceil(reach) + 2
    free = np.pad(built.free, pad, constant_values=True)
    centres = ndimage.label(ndimage.distance_transform_edt(free) > reach)[0]
    outdoors = free & (ndimage.distance_transform_edt(centres != centres[0, 0]) <= reach + 1)
    floor = largest(free & ~outdoors)
    outline = ndimage.binary_dilation(floor) & ~floor
    hull = shapely.multipoints(np.argwhere(~free & ndimage.binary_dilation(free))).convex_hull
    if floor.sum() < max(MIN_FLOOR / grid.resolution**2, _BUILDING * hull.area) or (~free[outline]).mean() < _SHELL:
        return grid
    return built._replace(free=floor[pad:-pad, pad:-pad])


def _despeckled(grid: OccupancyMap) -> Bools:
    blobs = ndimage.label(~grid.free, np.ones((3, 3)))[0]
    return np.asarray(grid.free | (np.bincount(blobs.ravel()) * grid.resolution**2 < _SPECK)[blobs])


def _clean(grid: OccupancyMap) -> Bools:
    """The free pixels, without specks in the floor, cracks in the walls, or stray rays beyond them."""
    free = _despeckled(grid)
    size = round(_CRACK / grid.resolution) | 1
    diagonal = np.eye(round(size / 2**0.5) | 1, dtype=bool)
    lines = np.ones((1, size), bool), np.ones((size, 1), bool), diagonal, diagonal[::-1]
    free &= ~np.any([ndimage.binary_closing(~free, line) for line in lines], axis=0)  # a disc would miss thin walls
    reach = _CRACK / 2 / grid.resolution
    core = depth(free) > reach
    cleaned: Bools = free & (ndimage.distance_transform_edt(~core) <= reach + 0.5) & core.any()
    return cleaned
