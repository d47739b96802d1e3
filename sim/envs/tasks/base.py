"""What a task is, and the helpers that all tasks share."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from passerby.core.cells import CELL
from passerby.core.geometry import direction
from passerby.core.jit import inline, jitable
from passerby.sim.envs.state import EnvState, Mission, PlannedWalk, Route
from passerby.sim.robot.motion import driving_time
from passerby.sim.state import NOBODY, ROBOT, Crowd
from passerby.sim.world.navigation import Site, trace, way_at

UNSUITABLE = -1.0  # in place of a moment
START_ATTEMPTS = 20_000
_PATIENCE, _SPARE = 3.0, 10.0  # an episode may take that many times as long as it should, and these seconds


class Task(NamedTuple):
    """An entry of `TASKS`.

    Attributes:
        env_id: Its name in Gymnasium.
        description: What the robot must do, in one sentence for reports.
        scenario: The built-in scenario that it runs in by default.
        start: A compiled function `start(env, walk, attempt)`. It is given a planned walk, drawn at random, and the
            number of earlier attempts. It places the robot and fills in `env.mission`, drawing only from `env.stream`.
            It returns the time of that walk's day at which the warm-up begins, or `UNSUITABLE` to try another walk.
        follow: A compiled function `follow(env, dt)`, called after each `dt` seconds. It sets `done` in `env.mission`
            once the task is done, and returns the robot's speed of progress (m/s).
        needs_walkers: Whether it is impossible where nobody walks.
        needs_patrol: Whether it drives along the patrol.
        no_start: What is lacking if `start` never succeeds, for the message.
        takes_route: Whether it reads the scenario's `navigate` section, and the start and goal of `reset`.
    """

    env_id: str
    description: str
    scenario: str
    start: Callable[[EnvState, PlannedWalk, int], float]
    follow: Callable[[EnvState, float], float]
    needs_walkers: bool
    needs_patrol: bool
    no_start: str
    takes_route: bool = False


@inline
def time_allowed(expected: float) -> float:
    """The usual time limit of an episode that should take so many seconds."""
    return _PATIENCE * max(expected, 0.0) + _SPARE


@inline
def time_to_drive(env: EnvState, metres: float) -> float:
    """From rest, as fast as the robot can. Meetings are timed by this, so that a sluggish robot does not miss them."""
    return driving_time(metres, env.crowd.bodies[ROBOT].speed, env.settings.acceleration)


@inline
def put_robot(crowd: Crowd, at: complex, facing: complex) -> None:
    """Stand the robot at a point, facing along a vector."""
    base = crowd.base[0]
    crowd.bodies[ROBOT].at, base.heading = at, np.arctan2(facing.imag, facing.real)
    base.forward = direction(base.heading)


@inline
def way_to_goal(site: Site, route: Route, mission: Mission, at: complex) -> complex:
    """The direction of the map's best way from a point to the robot's goal."""
    return way_at(site, route.ways if mission.field == NOBODY else site.ways[mission.field], at)


@jitable
def trace_walk(env: EnvState, walk: PlannedWalk) -> int:
    """Fill `env.walker_way` with where the walker is every `CELL / walk.pace` seconds from setting out, and count."""
    crowd, site, points = env.crowd, env.site, env.walker_way
    leg, t, at = crowd.legs[walk.leg], crowd.recorded_t, crowd.recorded_at
    if walk.body == NOBODY:
        return 0
    if walk.way_to:
        for n in range(walk.way_to - walk.way_from):
            points[n] = env.timetable.ways[np.uint64(walk.way_from + n)]
        return walk.way_to - walk.way_from
    if not len(t):
        return trace(site, site.ways[leg.goal], site.goals[walk.origin].at, site.goals[leg.goal].at, points)
    count, pose = min(int(walk.seconds * walk.pace / CELL) + 1, len(points)), leg.first_pose
    for n in range(count):
        now = walk.sets_out + n * CELL / walk.pace
        while pose + 1 < leg.last_pose and t[pose + 1] <= now:
            pose += 1
        points[n] = at[pose] + (at[pose + 1] - at[pose]) * ((now - t[pose]) / (t[pose + 1] - t[pose]))
    return count
