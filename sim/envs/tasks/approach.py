"""The task `approach`: meet a walking person, and stand facing them at a social distance."""

import math

from passerby.core.cells import CELL, SLIM
from passerby.core.geometry import crosses, direction, dot, length, unit
from passerby.core.jit import inline, on_demand
from passerby.core.rng import pick, uniform
from passerby.sim.envs.state import WARM_UP, EnvState, Mission, PlannedWalk
from passerby.sim.envs.tasks.base import START_ATTEMPTS, UNSUITABLE, Task, put_robot, time_allowed, trace_walk
from passerby.sim.envs.tasks.patrol import stretch_of
from passerby.sim.robot.motion import STOPPED
from passerby.sim.sensing.sensor import behind_wall
from passerby.sim.state import NOBODY, ROBOT, Body
from passerby.sim.world.navigation import can_walk

NEAREST, FURTHEST = 0.8, 1.5  # m between centres, at which an approach succeeds
FACING = math.radians(30)  # either side of the robot's heading
HOLD = 1.0  # s for which both must stand so
STANDING = 0.2  # m/s; a slower person stands
GRACE = 5.0  # s after the person's arrival, within which the robot must be there
WAIT, AHEAD = 1.0, math.radians(45)  # a walker stops for a robot that has stood so long, so near to their heading
_STOP_WITHIN = 1.4  # m at which they begin to stop, so as to halt within the social distance
_PAUSE = 4.0  # s for which they stand
_WALK_LEFT = 3.0  # s, at least, that the person has yet to walk at the start
_LEAST_SIGHT, _LEAST_SIGHT_SHARE = 3.0, 0.6  # they start at least so many m away, or this share of the sensor's range
_MUST_DRIVE = 0.5  # m
_REACTION = 1.0  # s that the robot is allowed for starting and turning
_STRIDE = 3  # points of the walker's way between those that are tried
_ROUNDING = 1e-6  # s


@on_demand
def start(env: EnvState, walk: PlannedWalk, attempt: int) -> float:
    """Anywhere on the patrol, with the walker in front at some distance, and a chance of reaching them in time.

    For the first half of the attempts, it must not be enough to stand and wait for them.
    """
    site, timetable, mission, sight = env.site, env.timetable, env.mission[0], env.sensor.range
    if not walk.stops:
        return UNSUITABLE
    way = env.walker_way[: trace_walk(env, walk)]
    seen, warm_up = pick(env.stream, len(way)), int(WARM_UP * walk.pace / CELL)
    first, end = 0, len(timetable.patrol)
    if walk.start != NOBODY:  # a staged robot is on its way from that point
        first, end = walk.start, timetable.waypoints[stretch_of(timetable, walk.start) + 1]
    at = timetable.patrol[first + pick(env.stream, end - first)]
    offset, turned = way[seen] - at, uniform(env.stream) - 0.5
    if seen < warm_up or (len(way) - seen) * CELL < _WALK_LEFT * walk.pace:
        return UNSUITABLE
    if not (min(_LEAST_SIGHT, _LEAST_SIGHT_SHARE * sight) < length(offset) and length(offset) < sight):
        return UNSUITABLE
    for segment in site.segments:
        if segment.opaque and crosses(offset, segment.start - at, segment.span):
            return UNSUITABLE
    put_robot(env.crowd, at, offset * direction(turned))
    mission.shortest = math.inf
    for n in range((len(way) - 1 - seen) % _STRIDE + seen, len(way), _STRIDE):
        to_go = length(way[n] - at) - FURTHEST
        seconds = (n - seen) * CELL / walk.pace - _REACTION + (GRACE if n == len(way) - 1 else -2 * WAIT)
        reachable = to_go < seconds * env.crowd.bodies[ROBOT].speed or to_go < _MUST_DRIVE
        if reachable and to_go < mission.shortest and can_walk(site, at, way[n], SLIM):
            mission.shortest = max(to_go, 0.0)
    if mission.shortest == math.inf or (attempt < START_ATTEMPTS // 2 and mission.shortest < _MUST_DRIVE):
        return UNSUITABLE
    mission.target, mission.target_leg, mission.sight, mission.goal = walk.body, walk.leg, offset, way[seen]
    left = (len(way) - seen) * CELL / walk.pace
    mission.time_limit = left + GRACE + HOLD if len(env.crowd.recorded_t) else time_allowed(left + GRACE)
    return float(walk.sets_out + (seen - warm_up) * CELL / walk.pace)


@inline
def follow(env: EnvState, dt: float) -> float:
    """Note the person's arrival or the robot's success, and return its speed towards a social distance."""
    crowd, mission = env.crowd, env.mission[0]
    me, other = crowd.bodies[ROBOT], crowd.bodies[mission.target]
    if not other.walking or other.leg != mission.target_leg:
        mission.time_limit = min(mission.time_limit, env.metrics[0].time + GRACE + HOLD)
    offset = other.at - me.at
    distance = length(offset)
    waiting = me.pace < STOPPED and other.present and not behind_wall(env.sensor, me.at, offset)
    _stop_for_the_robot(mission, other, -offset, waiting, crowd.clock[0].now, dt)
    facing = dot(crowd.base[0].forward, offset) >= math.cos(FACING) * distance
    met = waiting and facing and length(other.velocity) < STANDING and (distance >= NEAREST) & (distance <= FURTHEST)
    mission.held = mission.held + dt if met else 0.0
    mission.done = mission.held >= HOLD - _ROUNDING
    return dot(me.velocity, unit(offset)) * (1.0 if distance > (NEAREST + FURTHEST) / 2 else -1.0)


@inline
def _stop_for_the_robot(
    mission: Mission, walker: Body, to_robot: complex, waiting: bool, now: float, dt: float
) -> None:
    """Once the robot has waited in front of them, they stop on coming near it, as long as it stays there."""
    if not waiting:
        mission.waited, mission.greeted = 0.0, False
    elif mission.waited < WAIT - _ROUNDING:
        ahead = walker.walking and dot(walker.aim, to_robot) >= math.cos(AHEAD) * length(to_robot)
        mission.waited = mission.waited + dt if ahead else 0.0
    elif length(to_robot) < _STOP_WITHIN and not (mission.greeted or walker.ignores_robot):
        walker.paused_until, mission.greeted = max(walker.paused_until, now + _PAUSE), True


APPROACH = Task(
    "Approach-v0",
    "The robot must meet a walker, so that for a second both stand 0.8 to 1.5 m apart and it faces them.",
    "office",
    start,
    follow,
    needs_walkers=True,
    needs_patrol=False,
    no_start="no walker who could stop is tracked within reach of the patrol; "
    "see sensor.range, tracker.confirmation and tracker.misses",
)
