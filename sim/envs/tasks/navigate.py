"""The task `navigate`: from a start to a goal, among people."""

from passerby.core.arrays import Points
from passerby.core.cells import CELL
from passerby.core.geometry import dot
from passerby.core.jit import jitable, on_demand
from passerby.core.rng import pick, uniform
from passerby.sim.envs.state import WARM_UP, EnvState, PlannedWalk
from passerby.sim.envs.tasks.base import UNSUITABLE, Task, put_robot, time_allowed, time_to_drive, trace_walk
from passerby.sim.envs.tasks.patrol import LOOK_AHEAD, follow_route, make_for
from passerby.sim.state import NOBODY, ROBOT
from passerby.sim.world.navigation import trace

_SHORTEST, _LONGEST = 5.0, 40.0  # m of a route between waypoints, where the patrol allows it
_CHOOSY_ATTEMPTS = 60  # after which any route will do, and so will a walk that does not meet it
_MEETING = 0.7  # m within which two ways meet
_RUN_UP = 2.0  # m that the robot drives before a meeting
_MEETING_WITHIN = 1.0  # s by which the walker may be early or late
_STRIDE = 4  # points of a way between those that are compared


@on_demand
def start(env: EnvState, walk: PlannedWalk, attempt: int) -> float:
    """Take the fixed route, or else one between two waypoints. Unless the scenario times its people, time the walk."""
    site, route, mission, speed = env.site, env.route, env.mission[0], env.crowd.bodies[ROBOT].speed
    choosy, origin = attempt < _CHOOSY_ATTEMPTS, route.start
    mission.goal, mission.field = route.goal, NOBODY
    if not len(route.ways):
        waypoints = len(env.timetable.waypoints) - 1
        first = pick(env.stream, waypoints)
        origin = site.goals[env.timetable.first_goal + first].at
        make_for(site, env.timetable, mission, (first + 1 + pick(env.stream, waypoints - 1)) % waypoints)
    count = trace(
        site, route.ways if len(route.ways) else site.ways[mission.field], origin, mission.goal, env.robot_way
    )
    way, metres = env.robot_way[:count], count * CELL
    if not len(route.ways) and (metres < 2 * route.goal_radius or (choosy and not (_SHORTEST < metres < _LONGEST))):
        return UNSUITABLE
    put_robot(env.crowd, origin, way[min(LOOK_AHEAD, count - 1)] - origin)
    mission.way_points, mission.waypoints_left, mission.shortest = count, 1, metres - route.goal_radius
    mission.goal_radius, mission.contact_fails = route.goal_radius, route.contact_fails
    mission.time_limit = route.time_limit if route.time_limit else time_allowed(mission.shortest / speed)
    if env.timetable.timed or walk.body == NOBODY:
        return walk.sets_out
    theirs = env.walker_way[: trace_walk(env, walk)]
    walked, driven = _meeting(theirs, way, uniform(env.stream))
    if driven == NOBODY:
        return UNSUITABLE if choosy else walk.sets_out
    error = (2 * uniform(env.stream) - 1) * _MEETING_WITHIN
    return float(walk.sets_out + walked * CELL / walk.pace - time_to_drive(env, driven * CELL) - WARM_UP + error)


@jitable
def _meeting(walker: Points, robot: Points, share: float) -> tuple[int, int]:
    """The points of both ways at a meeting, searched for from this share of the robot's way on; or NOBODY twice."""
    first = int(_RUN_UP / CELL)
    span = len(robot) - first
    for step in range(0, span, _STRIDE):
        driven = first + (int(share * span) + step) % span
        for walked in range(0, len(walker), _STRIDE):
            if dot(walker[walked] - robot[driven], walker[walked] - robot[driven]) < _MEETING**2:
                return walked, driven
    return NOBODY, NOBODY


NAVIGATE = Task(
    "Navigate-v0",
    "The robot must drive from a start to a goal in time, without driving into anyone.",
    "circle-crossing",
    start,
    follow_route,
    needs_walkers=False,
    needs_patrol=True,
    no_start="the waypoints are too close together, or somebody is always at the start",
    takes_route=True,
)
