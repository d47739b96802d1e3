"""The task `corridor`: drive to the next waypoint, while someone comes the other way or overtakes."""

from passerby.core.cells import CELL
from passerby.core.geometry import dot, length, unit
from passerby.core.jit import on_demand
from passerby.core.rng import pick
from passerby.sim.envs.state import WARM_UP, EnvState, PlannedWalk
from passerby.sim.envs.tasks.base import UNSUITABLE, Task, time_to_drive, trace_walk
from passerby.sim.envs.tasks.patrol import follow_route, start_route, stretch_of
from passerby.sim.state import NOBODY

_LEAST_RUN_UP, _RUN_UP = 2.0, 6.0  # m that the robot drives before it meets the walker
_RUN_OUT = 1.5  # m, at least, that it drives afterwards
_SHARED = 0.8  # m within which the two ways count as one
_ALIGNED = 0.8  # and the least cosine between them, in either direction


@on_demand
def start(env: EnvState, walk: PlannedWalk, attempt: int) -> float:
    """Time the start so that the walker and a robot at full speed meet at a point of the patrol."""
    timetable, mission = env.timetable, env.mission[0]
    if walk.start != NOBODY:
        start_route(env.crowd, env.site, timetable, mission, walk.start, 0.0)
        return walk.moment
    meeting = pick(env.stream, len(timetable.patrol))
    stretch, at = stretch_of(timetable, meeting), timetable.patrol[meeting]
    first, end = timetable.waypoints[stretch], timetable.waypoints[stretch + 1]
    if (meeting - first) * CELL < _LEAST_RUN_UP or (end - meeting) * CELL < _RUN_OUT:
        return UNSUITABLE
    way, nearest = env.walker_way[: trace_walk(env, walk)], 1
    if len(way) < 3:
        return UNSUITABLE
    for n in range(1, len(way) - 1):
        nearest = n if length(way[n] - at) < length(way[nearest] - at) else nearest
    alignment = dot(unit(way[nearest + 1] - way[nearest - 1]), unit(timetable.patrol[meeting + 1] - at))
    if length(way[nearest] - at) > _SHARED or abs(alignment) < _ALIGNED:
        return UNSUITABLE
    point = max(first, meeting - int(_RUN_UP / CELL))
    start_route(env.crowd, env.site, timetable, mission, point, 0.0)
    driving = time_to_drive(env, (meeting - point) * CELL)
    return float(walk.sets_out + nearest * CELL / walk.pace - driving - WARM_UP)


CORRIDOR = Task(
    "Corridor-v0",
    "The robot must reach its next waypoint, while someone comes the other way or from behind.",
    "corridor",
    start,
    follow_route,
    needs_walkers=True,
    needs_patrol=True,
    no_start="no walk shares 3.5 m of its way with the patrol",
)
