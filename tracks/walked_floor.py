"""The floor of a place without a map, which is where people walked."""

import contourpy
import numpy as np
import shapely
from scipy import ndimage

from passerby.core.arrays import Bools, Floats, norm, owners, ranges
from passerby.core.errors import InputError
from passerby.tracks.paths import MAX_GAP, Tracks

WALKED_CELL = 0.2  # m
_MAX_SIDE = 400.0  # m
BODY_ROOM = 0.4  # m around a walker's centre that must have been free, with their arms and the room that they leave
_UNWALKED = 0.8  # m; a gap between paths that is narrower than twice this is floor that nobody happened to walk on
_TRACKS_PER_WITNESS = 500  # with this many more tracks, one more must confirm a cell, since trackers make false ones
_MOST_WITNESSES = 3


def walked_floor(tracks: Tracks) -> shapely.Polygon:
    """The floor of a place without a map: the largest connected area in which people walked.

    Args:
        tracks: Whole or partial tracks.

    Returns:
        The floor on the map (m). Its holes are where nobody walked, such as pillars.
    """
    corner, counts = count_visits(tracks)
    return floor_outline(corner, walked_cells(counts, len(tracks)))


def count_visits(tracks: Tracks) -> tuple[complex, Floats]:
    """The centre of the first cell, and for each cell the number of tracks that cross it."""
    low, high = np.quantile(tracks.xy, [1e-4, 1 - 1e-4], axis=0, method="nearest")  # without a tracker's wild jumps
    if (high - low).max() > _MAX_SIDE:
        raise InputError(f"the people spread over {(high - low).max():,.0f} m, past the limit of {_MAX_SIDE:g} m")
    margin = BODY_ROOM + _UNWALKED + 3 * WALKED_CELL
    xy, track = (tracks.xy - low).round(6) + margin, owners(tracks.lengths)
    moves = np.diff(xy, axis=0, append=xy[-1:])
    joined = (np.diff(track, append=-1) == 0) & (np.diff(tracks.t, append=np.inf) <= MAX_GAP) & (norm(moves) < 10)
    samples = np.where(joined, np.ceil(norm(moves) / WALKED_CELL), 1).clip(1).astype(np.int64)
    row = owners(samples)
    shares = ranges(np.zeros_like(samples), samples) / samples[row]
    cells = np.rint((xy[row] + moves[row] * shares[:, None]) / WALKED_CELL + 1e-6).astype(np.int64)
    columns, rows = np.ceil(((high - low).round(6) + 2 * margin) / WALKED_CELL).astype(int) + 1
    metres = cells * WALKED_CELL
    inside = ((metres >= margin - WALKED_CELL) & (metres <= high - low + margin + WALKED_CELL)).all(axis=1)
    visited = np.unique((track[row] * rows * columns + cells[:, 1] * columns + cells[:, 0])[inside])
    counts = np.bincount(visited % (rows * columns), minlength=rows * columns).reshape(rows, columns)
    return complex(*(low - margin)), counts.astype(float)


def walked_cells(counts: Floats, tracks: int) -> Bools:
    """The cells of the floor, from the visits of this many tracks."""
    walked = counts >= min(1 + tracks // _TRACKS_PER_WITNESS, _MOST_WITNESSES)
    grown = ndimage.distance_transform_edt(~walked) * WALKED_CELL <= BODY_ROOM + _UNWALKED + 1e-6
    return largest(ndimage.distance_transform_edt(grown) * WALKED_CELL > _UNWALKED + 1e-6)


def floor_outline(corner: complex, floor: Bools) -> shapely.Polygon:
    """The smoothed outline of these cells, of which the first has its centre at `corner`."""
    rings = contourpy.contour_generator(z=ndimage.gaussian_filter(floor.astype(float), 1.0)).lines(0.5)
    area = shapely.build_area(shapely.MultiLineString([np.asarray(ring) * WALKED_CELL for ring in rings]))
    if area.is_empty:
        raise InputError("the people hardly move, so there is no floor to drive on")
    main = max(shapely.get_parts(area), key=shapely.area).simplify(WALKED_CELL / 2)
    return shapely.transform(main, lambda xy: np.add(xy.round(2), [corner.real, corner.imag]))


def largest(mask: Bools) -> Bools:
    """The largest connected part."""
    parts = ndimage.label(mask)[0]
    found: Bools = mask & (parts == np.bincount(parts[mask], minlength=1).argmax())
    return found
