"""Where on a floor to put the landmarks and the robot's stops."""

from typing import Any, NamedTuple

import numpy as np
from scipy import ndimage

from passerby.core.arrays import Bools, Floats, Points
from passerby.scenarios.occupancy import OccupancyMap
from passerby.scenarios.office_life import observation_stop, rounded
from passerby.scenarios.schema import Robot, Walking
from passerby.scenarios.thoroughfares import passing_share, spread
from passerby.scenarios.tracing import depth
from passerby.tracks.walked_floor import largest

_SLACK = 0.09  # m of extra room asked of a route, for straightened outlines and for the simulator's grid
_MAX_WAYPOINTS = 8  # of a proposed patrol; chosen by hand
_APART = 1.3  # m between proposed landmarks
_QUIET = (0.08, 0.16, 0.32, 1.0)  # the share of all routes that may pass a landmark: the least that leaves room
_OFFICE_AREA = 10.0  # m² that can be walked; a smaller floor is cramped
_PASSABLE = 0.8  # m from every wall, where people can pass on either side of the usual robot
_SMALL_ROBOT = 0.2  # m; the least radius that a scenario allows, and about a TurtleBot's
_CLOSE = 0.9  # m between the places of a cramped floor: two bodies, and room to get up
_BAY = 0.53  # m from every wall; people can pass a small robot that stands at the side of such a space
# The rest were chosen by hand.
_STOPS_APART = 4.0  # m between the robot's stops, so that each shows another part of the floor
_BESIDE_WALL = (0.45, 0.65)  # m from the nearest wall to a landmark, as if furniture stood between the two
_PASSING_WINDOW = 1.0  # m; the side of the square around a landmark that must hold a passable point
_OPEN = 0.85  # m from every wall to a stop in the open, if the floor has that much room
_OFF_LANDMARKS = 1.0  # m from a stop to any landmark, so that the robot does not stand in someone's place
_VIEW = 5.0  # m; a standing robot faces the middle of the floor within this distance


class Placement(NamedTuple):
    """Places for landmarks, the remotest first; the robot's waypoints; and any other keys that the robot needs."""

    sites: Points
    patrol: list[dict[str, Any]]
    robot: dict[str, float]


class Space:
    """A floor, with the room around each pixel (m), and the part that people can walk on."""

    def __init__(self, floor: OccupancyMap) -> None:
        self.floor = floor
        self.room: Floats = (depth(floor.free) - 0.5) * floor.resolution
        self.walkable: Bools = largest(self.room >= Walking().radius + _SLACK)
        self.area = float(self.walkable.sum() * floor.resolution**2)
        self.points = floor.points(self.walkable)


def roomy_placement(space: Space, wanted: int, taken: Points) -> Placement | None:
    """Up to `wanted` sites near walls, as furniture is, with room to walk past; and stops in the open, if any fit."""
    floor, room = space.floor, space.room
    drivable = largest(space.walkable & (room >= Robot().radius + _SLACK))
    if space.area < _OFFICE_AREA or room[drivable].max(initial=0) < _PASSABLE:
        return None
    roomy = ndimage.maximum_filter(room, size=round(_PASSING_WINDOW / floor.resolution)) >= _PASSABLE
    places = floor.points(space.walkable & roomy & (room >= _BESIDE_WALL[0]) & (room <= _BESIDE_WALL[1]))
    sites = _quiet_sites(space, _away_from(taken, places, _APART), wanted, _APART)
    clear = floor.points(drivable & (room >= min(_OPEN, room[drivable].max())))
    clear = _away_from(np.append(taken, [complex(*rounded(at)) for at in sites]), clear, _OFF_LANDMARKS)
    if not len(clear):
        return None
    return Placement(sites, _observation_stops(space, clear[spread(clear, _MAX_WAYPOINTS, _STOPS_APART)]), {})


def cramped_placement(space: Space, wanted: int, taken: Points) -> Placement | None:
    """Sites close together, and a small robot that stops beside walls. Where it cannot be passed, it never stops."""
    bays = _away_from(taken, _bays(space), _CLOSE)
    ends = _away_from(taken, space.points, _CLOSE)
    if len(bays):
        stops = bays[spread(bays, _MAX_WAYPOINTS, _STOPS_APART)]
        patrol = _observation_stops(space, stops)
    elif len(stops := ends[spread(ends, _MAX_WAYPOINTS // 2, _STOPS_APART / 2)]) > 1:
        patrol = [{"at": rounded(at)} for at in _tour(stops)]
    else:
        return None
    places = _away_from(
        np.append(taken, stops), space.floor.points(space.walkable & (space.room <= _BESIDE_WALL[0])), _CLOSE
    )
    return Placement(_quiet_sites(space, places, wanted, _CLOSE), patrol, {"radius": _SMALL_ROBOT})


def _bays(space: Space) -> Points:
    """Points beside a wall of the largest open space. In the narrows beyond it, a moving robot would get stuck."""
    floor, middles = space.floor, largest(space.walkable & (space.room >= _BAY))
    free = np.pad(floor.free, 1)
    nearest = ndimage.distance_transform_edt(free, return_distances=False, return_indices=True)[:, 1:-1, 1:-1]
    obstacles = ndimage.label(~free, np.ones((3, 3)))[0]
    outer = middles & (obstacles[tuple(nearest)] == obstacles[0, 0])
    middles = outer if outer.any() else middles  # beside a pillar, the robot would block the gap to the next
    walls = floor.to_world(*(nearest[::-1, middles] - 1))
    away = floor.to_world(*np.nonzero(middles)[::-1]) - walls
    return np.asarray(walls + away / np.abs(away) * (_SMALL_ROBOT + _SLACK + floor.resolution / 2))


def _quiet_sites(space: Space, places: Points, wanted: int, apart: float) -> Points:
    """Those of `places` that the fewest people have to pass."""
    passing = passing_share(space.floor, space.walkable, space.room, places)
    for most in _QUIET:
        quiet = places[passing <= most]
        if len(sites := quiet[spread(quiet, wanted, apart)]) == wanted:
            break
    return sites


def _observation_stops(space: Space, stops: Points) -> list[dict[str, Any]]:
    return [observation_stop(rounded(at), _best_view(at, space.points)) for at in _tour(stops)]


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
    """The direction to the middle of the floor nearby."""
    return complex((floor[np.abs(floor - at) < _VIEW] - at).mean())
