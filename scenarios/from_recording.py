"""A world around a recording of real people: the floor that they walked on, and waypoints for the robot."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import contourpy
import numpy as np
import shapely
from scipy import ndimage

from passerby.core.arrays import Bools, Floats, Points, norm, owners, ranges
from passerby.core.errors import InputError, reading
from passerby.scenarios.loader import load_scenario
from passerby.scenarios.schema import Scenario
from passerby.scenarios.tracing import largest
from passerby.tracks.dataset import Dataset, as_paths
from passerby.tracks.loading import load
from passerby.tracks.paths import MAX_GAP, Tracks
from passerby.tracks.world import World

_CELL = 0.2  # m
_MAX_SIDE = 400.0  # m
_BODY = 0.4  # m around a walker's centre that must have been free, with their arms and the room that they leave
_UNWALKED = 0.8  # m; a gap between paths that is narrower than twice this is floor that nobody happened to walk on
_TRACKS_PER_WITNESS = 500  # with this many more tracks, one more must confirm a cell, since trackers make false ones
_MOST_WITNESSES = 3
_JUMP, _FASTEST = 1.0, 4.0  # m and m/s between two poses; beyond both, it is neither noise nor running
_WAYPOINTS = 12
_ROOM = 0.35  # m around the robot at a waypoint, where the floor has so much
_WELL_USED = 0.25  # waypoints avoid this share of the floor, on which the fewest people walked


def version_of(path: str) -> tuple[int, ...]:
    """Something that changes when the file, or a file in the folder, does."""
    with reading(path):
        return tuple(file.stat().st_mtime_ns for file in (Path(path), *sorted(Path(path).rglob("*"))))


def recorded_tracks(path: str) -> Tracks:
    """The whole tracks of a scenario's `recording`, in the order in which they begin."""
    return _read(path, version_of(path))[0]


def around_recording(scenario: Scenario) -> Scenario:
    """Give a scenario with a `recording` the walls and the patrol that it lacks.

    The walls are the recording's own. Without any, all but the `walked_floor` becomes furniture, which blocks the robot
    but not its sight.
    """
    assert scenario.recording
    version = version_of(scenario.recording)
    return _around(scenario.model_dump_json(), version)


def walked_floor(tracks: Tracks) -> shapely.Polygon:
    """The floor of a place without a map: the largest connected area in which people walked.

    Args:
        tracks: Whole or partial tracks.

    Returns:
        The floor on the map (m). Its holes are where nobody walked, such as pillars.
    """
    corner, counts = _visits(tracks)
    return _outline(corner, _floor(counts, len(tracks)))


@lru_cache(maxsize=4)
def _read(path: str, version: object) -> tuple[Tracks, World]:
    data: Dataset = load(path)
    with reading(path):
        if "truth" in data:  # simulated or observed data, whose tracks are only the pieces that the robot saw
            truth = data.truth
            visits = truth["leaves"].groupby(truth["person"]).shift(fill_value=False).groupby(truth["person"]).cumsum()
            tracks = as_paths(truth.assign(track=truth.groupby(["person", visits]).ngroup()), Tracks)
        else:
            tracks = as_paths(data, Tracks)
        tracks = _cut_at_jumps(tracks)
        tracks = tracks[tracks.lengths > 1]
        if not len(tracks):
            raise InputError("no track has two poses, so there is nobody to replay")
    return tracks[np.argsort(tracks.t[tracks.first], kind="stable")], data.world


def _cut_at_jumps(tracks: Tracks) -> Tracks:
    """Where a tracker jumps from one person to another, nobody ran across the room. So the track ends there."""
    metres = norm(np.diff(tracks.xy, axis=0))
    jumps = np.flatnonzero((metres > _JUMP) & (metres > _FASTEST * np.diff(tracks.t))) + 1
    offsets = np.union1d(tracks.offsets, jumps)
    return Tracks(np.arange(len(offsets) - 1), offsets, tracks.t, tracks.xy)


@lru_cache(maxsize=8)
def _around(scenario_json: str, version: object) -> Scenario:
    scenario = Scenario.model_validate_json(scenario_json)
    assert scenario.recording
    (tracks, own), world, changes = _read(scenario.recording, version), scenario.world.geometry(), dict[str, Any]()
    corner, counts = _visits(tracks)
    floor = _floor(counts, len(tracks))
    if not (world.walls or world.furniture):
        world = own if own.walls or own.furniture else World(furniture=tuple(_outside(_outline(corner, floor))))
        changes["world.walls"] = [list(wall.coords) for wall in world.walls]
        changes["world.furniture"] = [list(piece.exterior.coords)[:-1] for piece in world.furniture]
        if world is not own:
            changes["tracker.false_tracks"] = 0  # its corners are not those of real furniture
    if not scenario.robot.patrol:
        stops = _waypoints(corner, counts, floor, world, scenario.robot.radius)
        changes["robot.patrol"] = [{"at": (stop.real, stop.imag)} for stop in stops.tolist()]
    return load_scenario(scenario, changes)


def _visits(tracks: Tracks) -> tuple[complex, Floats]:
    """The centre of the first cell, and for each cell the number of tracks that cross it."""
    low, high = np.quantile(tracks.xy, [1e-4, 1 - 1e-4], axis=0, method="nearest")  # without a tracker's wild jumps
    if (high - low).max() > _MAX_SIDE:
        raise InputError(f"the people spread over {(high - low).max():,.0f} m, past the limit of {_MAX_SIDE:g} m")
    margin = _BODY + _UNWALKED + 3 * _CELL
    xy, track = (tracks.xy - low).round(6) + margin, owners(tracks.lengths)
    moves = np.diff(xy, axis=0, append=xy[-1:])
    joined = (np.diff(track, append=-1) == 0) & (np.diff(tracks.t, append=np.inf) <= MAX_GAP) & (norm(moves) < 10)
    samples = np.where(joined, np.ceil(norm(moves) / _CELL), 1).clip(1).astype(np.int64)
    row = owners(samples)
    shares = ranges(np.zeros_like(samples), samples) / samples[row]
    cells = np.rint((xy[row] + moves[row] * shares[:, None]) / _CELL + 1e-6).astype(np.int64)
    columns, rows = np.ceil(((high - low).round(6) + 2 * margin) / _CELL).astype(int) + 1
    inside = ((cells * _CELL >= margin - _CELL) & (cells * _CELL <= high - low + margin + _CELL)).all(axis=1)
    visited = np.unique((track[row] * rows * columns + cells[:, 1] * columns + cells[:, 0])[inside])
    counts = np.bincount(visited % (rows * columns), minlength=rows * columns).reshape(rows, columns)
    return complex(*(low - margin)), counts.astype(float)


def _floor(counts: Floats, tracks: int) -> Bools:
    walked = counts >= min(1 + tracks // _TRACKS_PER_WITNESS, _MOST_WITNESSES)
    grown = ndimage.distance_transform_edt(~walked) * _CELL <= _BODY + _UNWALKED + 1e-6
    return largest(ndimage.distance_transform_edt(grown) * _CELL > _UNWALKED + 1e-6)


def _outline(corner: complex, floor: Bools) -> shapely.Polygon:
    rings = contourpy.contour_generator(z=ndimage.gaussian_filter(floor.astype(float), 1.0)).lines(0.5)
    area = shapely.build_area(shapely.MultiLineString([np.asarray(ring) * _CELL for ring in rings]))
    if area.is_empty:
        raise InputError("the people hardly move, so there is no floor to drive on")
    main = max(shapely.get_parts(area), key=shapely.area).simplify(_CELL / 2)
    return shapely.transform(main, lambda xy: np.add(xy.round(2), [corner.real, corner.imag]))


def _outside(floor: shapely.Polygon) -> Iterator[shapely.Polygon]:
    """All that is not floor, within a box around it, in pieces without holes."""
    yield from map(shapely.Polygon, floor.interiors)
    left, bottom, right, top = np.add(floor.bounds, [-_BODY, -_BODY, _BODY, _BODY])
    middle = left + round((right - left) / 2, 2) + 0.005  # between the outline's coordinates, so it cuts cleanly
    for half in (shapely.box(left, bottom, middle, top), shapely.box(middle, bottom, right, top)):
        yield from shapely.get_parts(half - shapely.Polygon(floor.exterior))


def _waypoints(corner: complex, counts: Floats, floor: Bools, world: World, radius: float) -> Points:
    """Places far apart on the well-used floor, in the order of their bearings from its middle."""
    rows, columns = np.nonzero(floor)
    centres = (columns + 1j * rows) * _CELL
    xy = np.column_stack([centres.real + corner.real, centres.imag + corner.imag])
    solids = shapely.STRtree([*world.walls, *world.furniture])
    room = np.zeros(floor.shape)
    room[floor] = solids.query_nearest(shapely.points(xy), return_distance=True, all_matches=False)[1].round(4)
    drivable = largest(room > radius + _CELL / 2)[floor]
    if drivable.sum() < 2:
        raise InputError(f"recording: the floor has no room for a robot {2 * radius:g} m wide; give robot.patrol")
    use = ndimage.uniform_filter(counts, 5)[floor].round(6)
    fit = drivable & (room[floor] >= min(radius + _ROOM, np.median(room[floor][drivable])))
    options = centres[fit & (use >= np.quantile(use[fit], _WELL_USED))]
    apart, chosen = np.abs(options - options.mean()).round(6), list[complex]()
    while len(chosen) < _WAYPOINTS and (len(chosen) < 2 or apart.max() > 4 * radius):
        chosen.append(options[apart.argmax()])
        apart = np.abs(options[:, None] - chosen).min(axis=1).round(6)
    stops = np.array(chosen)
    return np.asarray(stops[np.argsort(np.angle(stops - stops.mean()))] + corner)
