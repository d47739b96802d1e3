"""Turn a SLAM map into a scenario that runs as it is: walls, and proposed landmarks, people and a patrol."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import ndimage

from passerby.scenarios.occupancy import OccupancyMap
from passerby.scenarios.office_life import AMENITIES, landmark, lookout, office_scenario, rounded
from passerby.scenarios.schema import Robot, Scenario, Walking
from passerby.scenarios.tracing import depth, largest, outlines, read_floor
from passerby.scenarios.traffic import passing_share, spread
from passerby.tracks.arrays import Bools, Floats, Points
from passerby.tracks.errors import InputError
from passerby.tracks.output import PathLike
from passerby.tracks.world import as_landmarks, read_landmarks

_SLACK = 0.09  # m of extra room asked of a route, for straightened outlines and for the simulator's grid
_MAX_DESKS, _FLOOR_PER_DESK = 20, 12.0  # m²
_MAX_WAYPOINTS = 8
_APART = 1.3  # m between proposed landmarks
_OFF_FLOOR = 1.0  # m; the simulator moves a landmark no further than this, to free floor
_QUIET = (0.08, 0.16, 0.32, 1.0)  # the share of all routes that may pass a landmark: the least that leaves room


def scenario_from_map(path: PathLike, *, landmarks: pd.DataFrame | PathLike | None = None) -> Scenario:
    """The scenario for a ROS map_server map, in the map's own frame.

    `landmarks` are your own, as a `name,type,x,y` table or a file of them. Any type that office life needs and
    they lack is proposed, away from the thoroughfares. The proposals are for you to edit.
    """
    floor = read_floor(path)
    room = (depth(floor.free) - 0.5) * floor.resolution
    walkable = largest(room >= Walking().radius + _SLACK)
    drivable = largest(walkable & (room >= Robot().radius + _SLACK))
    area, open_floor = walkable.sum() * floor.resolution**2, floor.points(walkable)
    if area < 10 or room[drivable].max(initial=0) < 0.7:
        raise InputError(f"{path}: only {area:.1f} m² of the map can be walked; check resolution and negate")

    marks = {} if landmarks is None else _own_landmarks(landmarks, open_floor)
    given = {mark["type"] for mark in marks.values()}
    amenities = [kind for kind in AMENITIES if kind not in given]
    desks = 0 if "desk" in given else int(np.clip(area / _FLOOR_PER_DESK, 2, _MAX_DESKS))
    sites = _sites(floor, walkable, room, len(amenities) + desks, _places(marks))
    for number, at in enumerate(sites):
        kind = amenities[number] if number < len(amenities) else "desk"
        name = f"desk_{number + 1 - len(amenities)}" if kind == "desk" else kind
        marks[f"proposed_{name}" if name in marks else name] = landmark(kind, rounded(at))

    clear = floor.points(drivable & (room >= min(0.85, room[drivable].max())))
    clear = _away_from(_places(marks), clear, 1.0)
    if len(sites) < len(amenities) + bool(desks) or not len(clear):
        raise InputError(f"{path}: the {area:.0f} m² that can be walked are too cramped to propose an office in")
    patrol = [
        lookout(rounded(at), _best_view(at, open_floor)) for at in _tour(clear[spread(clear, _MAX_WAYPOINTS, 4.0)])
    ]
    return office_scenario(
        f"Office life on the map {Path(path).name}.", {**outlines(floor), "landmarks": marks}, patrol
    )


def _own_landmarks(source: pd.DataFrame | PathLike, floor: Points) -> dict[str, dict[str, Any]]:
    """`Meeting Table`, and `desk_3` without a type, are of the office's types."""
    table = as_landmarks(source) if isinstance(source, pd.DataFrame) else read_landmarks(source)
    marks = {}
    for name, kind, x, y in table.itertuples(index=False):
        if (away := np.abs(floor - complex(x, y)).min()) > _OFF_FLOOR:
            raise InputError(
                f"the landmark {name!r} at ({x:g}, {y:g}) is {away:.1f} m from any floor that people can reach; "
                "give positions in metres, in the map's frame"
            )
        ours = re.sub(r"[\W_]+", "_", kind.lower()).rstrip("_0123456789")
        marks[name] = landmark(ours if ours in ("desk", *AMENITIES) else kind, [x, y])
    return marks


def _sites(floor: OccupancyMap, walkable: Bools, room: Floats, wanted: int, taken: Points) -> Points:
    """Places near walls, as furniture is, but with room to walk past, and where few have to."""
    roomy = ndimage.maximum_filter(room, size=round(1.0 / floor.resolution)) >= 0.8
    places = _away_from(taken, floor.points(walkable & roomy & (room >= 0.45) & (room <= 0.65)), _APART)
    passing = passing_share(floor, walkable, room, places)
    for most in _QUIET:
        quiet = places[passing <= most]
        if len(sites := quiet[spread(quiet, wanted, _APART)]) == wanted:
            break
    return sites


def _places(marks: dict[str, dict[str, Any]]) -> Points:
    return np.array([complex(*mark["at"]) for mark in marks.values()], dtype=np.complex128)


def _away_from(others: Points, points: Points, distance: float) -> Points:
    for other in others:
        points = points[np.abs(points - other) >= distance]
    return points


def _tour(points: Points) -> Points:
    import networkx as nx  # slow to import, and only a map needs it

    if len(points) < 4:
        return points
    graph = nx.from_numpy_array(np.abs(points[:, None] - points))
    return np.asarray(points[nx.approximation.christofides(graph)[:-1]])


def _best_view(at: complex, floor: Points) -> complex:
    """The way to the middle of the floor nearby."""
    return complex((floor[np.abs(floor - at) < 5.0] - at).mean())
