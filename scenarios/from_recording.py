"""A world around a recording of real people: the floor that they walked on, and waypoints for the robot."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from scipy import ndimage

from passerby.core.arrays import Bools, Floats, Points, norm
from passerby.core.errors import InputError, reading
from passerby.scenarios.loader import load_scenario
from passerby.scenarios.schema import Scenario
from passerby.tracks.dataset import Dataset, as_paths
from passerby.tracks.loading import load
from passerby.tracks.paths import Tracks
from passerby.tracks.walked_floor import BODY_ROOM, WALKED_CELL, count_visits, floor_outline, largest, walked_cells
from passerby.tracks.world import World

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
    corner, counts = count_visits(tracks)
    floor = walked_cells(counts, len(tracks))
    if not (world.walls or world.furniture):
        world = own if own.walls or own.furniture else World(furniture=tuple(_outside(floor_outline(corner, floor))))
        changes["world.walls"] = [list(wall.coords) for wall in world.walls]
        changes["world.furniture"] = [list(piece.exterior.coords)[:-1] for piece in world.furniture]
        if world is not own:
            changes["tracker.false_tracks"] = 0  # its corners are not those of real furniture
    if not scenario.robot.patrol:
        stops = _waypoints(corner, counts, floor, world, scenario.robot.radius)
        changes["robot.patrol"] = [{"at": (stop.real, stop.imag)} for stop in stops.tolist()]
    return load_scenario(scenario, changes)


def _outside(floor: shapely.Polygon) -> Iterator[shapely.Polygon]:
    """All that is not floor, within a box around it, in pieces without holes."""
    yield from map(shapely.Polygon, floor.interiors)
    left, bottom, right, top = np.add(floor.bounds, [-BODY_ROOM, -BODY_ROOM, BODY_ROOM, BODY_ROOM])
    middle = left + round((right - left) / 2, 2) + 0.005  # between the outline's coordinates, so it cuts cleanly
    for half in (shapely.box(left, bottom, middle, top), shapely.box(middle, bottom, right, top)):
        yield from shapely.get_parts(half - shapely.Polygon(floor.exterior))


def _waypoints(corner: complex, counts: Floats, floor: Bools, world: World, radius: float) -> Points:
    """Places far apart on the well-used floor, in the order of their bearings from its middle."""
    rows, columns = np.nonzero(floor)
    centres = (columns + 1j * rows) * WALKED_CELL
    xy = np.column_stack([centres.real + corner.real, centres.imag + corner.imag])
    solids = shapely.STRtree([*world.walls, *world.furniture])
    room = np.zeros(floor.shape)
    room[floor] = solids.query_nearest(shapely.points(xy), return_distance=True, all_matches=False)[1].round(4)
    drivable = largest(room > radius + WALKED_CELL / 2)[floor]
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
