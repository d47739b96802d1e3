"""The task `avoid`: drive a part of the patrol, while people go about their day."""

from passerby.core.jit import on_demand
from passerby.core.rng import pick, uniform
from passerby.sim.envs.state import WARM_UP, EnvState, PlannedWalk
from passerby.sim.envs.tasks.base import Task
from passerby.sim.envs.tasks.patrol import follow_route, start_route
from passerby.sim.robot.motion import driving_time
from passerby.sim.state import NOBODY, ROBOT

PATROLLED = 20.0  # m; a route is at least this long, unless the whole patrol is shorter
_HEAD_START = 5.0  # s by which the walker may have set out before the episode


@on_demand
def start(env: EnvState, walk: PlannedWalk, attempt: int) -> float:
    """From a waypoint through the next few, while the walk sets out at any time along the way."""
    timetable, mission, staged = env.timetable, env.mission[0], walk.start != NOBODY
    point = walk.start if staged else timetable.waypoints[pick(env.stream, len(timetable.waypoints) - 1)]
    start_route(env.crowd, env.site, timetable, mission, point, PATROLLED)
    if staged:
        return walk.moment
    # A robot that gathers speed slowly starts earlier. Otherwise it would come late, and so meet fewer people.
    metres = uniform(env.stream) * mission.shortest
    driven = driving_time(metres, env.crowd.bodies[ROBOT].speed, env.settings.acceleration)
    return float(max(walk.sets_out - WARM_UP + _HEAD_START - driven, 0.0))


AVOID = Task(
    "Avoid-v0",
    "The robot must drive a stretch of its patrol, and keep out of people's way.",
    "office",
    start,
    follow_route,
    needs_walkers=False,
    needs_patrol=True,
    no_start="there is always somebody on the robot's waypoints",
)
