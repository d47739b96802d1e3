"""Draw the start of an episode: a planned walk, a place on the patrol, and a moment that brings the two together."""

import math

from passerby.core.arrays import Points
from passerby.core.cells import CELL, SLIM
from passerby.core.geometry import crosses, direction, dot, length, unit
from passerby.core.jit import jitable
from passerby.core.rng import Stream, uniform
from passerby.sim.envs.state import Episode, EpisodeMetrics, Timetable
from passerby.sim.envs.tasks import FURTHEST, GRACE, PATROLLED, REACHED
from passerby.sim.state import NOBODY, Body, RobotBase
from passerby.sim.world.navigation import Site, can_walk

UNSUITABLE = -1.0  # in place of a moment
WARM_UP = 1.0  # s for which the robot stands and looks before an episode begins
_RUN_UP = 6.0  # m, at most, that the robot drives before it meets the walker in `corridor`
_WALK_LEFT = 3.0  # s, at least, that the person has yet to walk in `approach`
_MUST_DRIVE = 0.5  # m


@jitable
def pick(stream: Stream, count: int) -> int:
    """One of so many, evenly."""
    return int(uniform(stream) * count)


@jitable
def start_route(
    timetable: Timetable,
    episode: Episode,
    metrics: EpisodeMetrics,
    robot: Body,
    base: RobotBase,
    point: int,
    metres: float,
) -> None:
    """From a point of the patrol to the next waypoint, and through more until the route has this length."""
    count, first = len(timetable.waypoints) - 1, _stretch_of(timetable, point)
    _put_on_patrol(timetable, episode, robot, base, point)
    metrics.shortest, episode.waypoints_left = (timetable.waypoints[first + 1] - point) * CELL, 1
    while metrics.shortest < metres and episode.waypoints_left < count:
        stretch = (first + episode.waypoints_left) % count
        metrics.shortest += (timetable.waypoints[stretch + 1] - timetable.waypoints[stretch]) * CELL
        episode.waypoints_left += 1
    metrics.shortest -= REACHED * (2 * episode.waypoints_left - 1)


@jitable
def start_avoid(
    stream: Stream,
    timetable: Timetable,
    episode: Episode,
    metrics: EpisodeMetrics,
    robot: Body,
    base: RobotBase,
    setting_out: float,
) -> float:
    """From a waypoint through the next few, while the walk sets out at any time along the way."""
    first = pick(stream, len(timetable.waypoints) - 1)
    start_route(timetable, episode, metrics, robot, base, timetable.waypoints[first], PATROLLED)
    return max(setting_out - WARM_UP + 5.0 - uniform(stream) * metrics.shortest / robot.speed, 0.0)


@jitable
def start_corridor(
    stream: Stream,
    timetable: Timetable,
    episode: Episode,
    metrics: EpisodeMetrics,
    robot: Body,
    base: RobotBase,
    setting_out: float,
    way: Points,
    pace: float,
) -> float:
    """To the next waypoint, timed so that the walker comes the other way or the same way at a point of it."""
    meeting = pick(stream, len(timetable.patrol))
    stretch, at = _stretch_of(timetable, meeting), timetable.patrol[meeting]
    first, end = timetable.waypoints[stretch], timetable.waypoints[stretch + 1]
    if (meeting - first) * CELL < 2.0 or (end - meeting) * CELL < 1.5 or len(way) < 3:
        return UNSUITABLE
    nearest = 1
    for n in range(1, len(way) - 1):
        nearest = n if length(way[n] - at) < length(way[nearest] - at) else nearest
    alignment = dot(unit(way[nearest + 1] - way[nearest - 1]), unit(timetable.patrol[meeting + 1] - at))
    if length(way[nearest] - at) > 0.8 or abs(alignment) < 0.8:
        return UNSUITABLE
    start = max(first, meeting - int(_RUN_UP / CELL))
    start_route(timetable, episode, metrics, robot, base, start, 0.0)
    return setting_out + nearest * CELL / pace - (meeting - start) * CELL / robot.speed - WARM_UP


@jitable
def start_approach(
    stream: Stream,
    timetable: Timetable,
    episode: Episode,
    metrics: EpisodeMetrics,
    robot: Body,
    base: RobotBase,
    setting_out: float,
    way: Points,
    pace: float,
    site: Site,
    sight: float,
    strict: bool,
    staged: int,
) -> float:
    """Anywhere on the patrol, with the walker in front at some distance, and a chance of reaching them in time.

    If `strict`, it is not enough to stand and wait for them. A `staged` robot is on its way from that point.
    """
    seen, warm_up = pick(stream, len(way)), int(WARM_UP * pace / CELL)
    first, end = 0, len(timetable.patrol)
    if staged != NOBODY:
        first, end = staged, timetable.waypoints[_stretch_of(timetable, staged) + 1]
    _put_on_patrol(timetable, episode, robot, base, first + pick(stream, end - first))
    offset, turned = way[seen] - robot.at, uniform(stream) - 0.5
    if seen < warm_up or (len(way) - seen) * CELL < _WALK_LEFT * pace:
        return UNSUITABLE
    if not (min(3.0, 0.6 * sight) < length(offset) and length(offset) < sight):
        return UNSUITABLE
    for segment in site.segments:
        if segment.opaque and crosses(offset, segment.start - robot.at, segment.span):
            return UNSUITABLE
    episode.sight, base.forward = offset, unit(offset) * direction(turned)
    base.heading = math.atan2(base.forward.imag, base.forward.real)
    metrics.shortest = math.inf
    for n in range((len(way) - 1 - seen) % 3 + seen, len(way), 3):
        to_go = length(way[n] - robot.at) - FURTHEST
        seconds = (n - seen) * CELL / pace + (GRACE if n == len(way) - 1 else 0.0)
        if to_go < min(metrics.shortest, (seconds - 1.0) * robot.speed) and can_walk(site, robot.at, way[n], SLIM):
            metrics.shortest = max(to_go, 0.0)
    if metrics.shortest == math.inf or (strict and metrics.shortest < _MUST_DRIVE):
        return UNSUITABLE
    return setting_out + (seen - warm_up) * CELL / pace


@jitable
def _stretch_of(timetable: Timetable, point: int) -> int:
    stretch = 0
    while timetable.waypoints[stretch + 1] <= point:
        stretch += 1
    return stretch


@jitable
def _put_on_patrol(timetable: Timetable, episode: Episode, robot: Body, base: RobotBase, point: int) -> None:
    """Facing along it, and bound for the next waypoint."""
    ahead = timetable.patrol[(point + 3) % len(timetable.patrol)] - timetable.patrol[point]
    robot.at, base.heading = timetable.patrol[point], math.atan2(ahead.imag, ahead.real)
    base.forward = direction(base.heading)
    episode.waypoint = (_stretch_of(timetable, point) + 1) % (len(timetable.waypoints) - 1)
