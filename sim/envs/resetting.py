"""Set a world up for a new episode."""

from typing import Any

import numpy as np

from passerby.core.cells import CELL
from passerby.core.jit import Records, inline, jitable
from passerby.core.pinning import fetch
from passerby.core.rng import normal_pair, uniform
from passerby.sim.envs.placing import place_people
from passerby.sim.envs.scoring import (
    LONGEST_TO_COLLISION,
)
from passerby.sim.envs.starts import WARM_UP, pick, start_approach, start_avoid, start_corridor, start_route
from passerby.sim.envs.state import EnvState
from passerby.sim.envs.tasks import APPROACH, AVOID, GRACE, PATROLLED
from passerby.sim.physics.neighbours import NEAR_ROBOT
from passerby.sim.state import NEVER, NOBODY, ROBOT
from passerby.sim.world.navigation import clearance_at, trace

_PATIENCE, _SPARE = 3.0, 10.0  # an episode may take that many times as long as it should, and these seconds


@jitable
def draw_start(kind: Any, address: int, strict: bool, crowded: bool) -> bool:
    """Try one walk, and set the pinned world up if it suits. Fetching the world is cheaper than passing it.

    If it is `crowded`, a view of the person to approach is cleared.
    """
    env: EnvState = fetch(kind, address)
    crowd, site, timetable, stream = env.crowd, env.site, env.timetable, env.stream
    episode, metrics, me, base = env.episode[0], env.metrics[0], crowd.bodies[ROBOT], crowd.base[0]
    day, body, leg, sets_out, pace, count = 0, NOBODY, NOBODY, 0.0, 1.0, 0
    staged, moment = NOBODY, 0.0
    if len(timetable.walks):
        walk = timetable.walks[pick(stream, len(timetable.walks))]
        day, body, leg, sets_out = walk.day, walk.body, walk.leg, timetable.starts[walk.leg]
        staged, moment = walk.start, walk.moment
        pace, count = (
            timetable.bodies[day, body].speed,
            trace(site, crowd.legs[leg].goal, site.goals[walk.origin].at, env.path),
        )
    way = env.path[:count]
    _clear(env.metrics.view(np.uint8))
    _clear(crowd.base.view(np.uint8))
    crowd.bodies[ROBOT] = timetable.bodies[day, ROBOT]
    if episode.task == APPROACH:
        moment = start_approach(
            stream, timetable, episode, metrics, me, base, sets_out, way, pace, site, env.sensor.range, strict, staged
        )
    elif staged != NOBODY:
        start_route(timetable, episode, metrics, me, base, staged, PATROLLED if episode.task == AVOID else 0.0)
    elif episode.task == AVOID:
        moment = start_avoid(stream, timetable, episode, metrics, me, base, sets_out)
    else:
        moment = start_corridor(stream, timetable, episode, metrics, me, base, sets_out, way, pace)
    if moment < 0 or clearance_at(site, me.at) < me.radius:
        return False

    _forget(env)
    clock, approaching = crowd.clock[0], episode.task == APPROACH
    clock.step, clock.stale = int(moment / env.settings.dt), True
    clock.now = clock.step * env.settings.dt
    for i in range(ROBOT + 1, len(crowd.bodies)):
        crowd.bodies[i] = timetable.bodies[day, i]
    base.commanded, me.wake, me.in_sight, me.walking = True, NEVER, True, not approaching
    me.goal = timetable.first_goal + episode.waypoint
    expected = count * CELL / pace + GRACE if approaching else max(metrics.shortest, 0.0) / me.speed
    episode.day, episode.deadline = day, clock.now + WARM_UP + min(_PATIENCE * expected + _SPARE, episode.longest)
    episode.target, episode.target_leg, episode.goal = body if approaching else NOBODY, leg, site.goals[me.goal].at
    episode.velocity, episode.acceleration, episode.still_for, episode.struck_at = 0j, 0j, 0.0, -NEVER
    metrics.min_distance, metrics.time_to_collision = NEAR_ROBOT, LONGEST_TO_COLLISION
    place_people(crowd, site, timetable, day, env.path, body, episode.sight if crowded else 0j)
    for i in range(ROBOT + 1, len(crowd.bodies)):  # so that a walk under way is logged with its origin
        env.log.previous[i].goal = crowd.legs[crowd.bodies[i].leg - crowd.bodies[i].walking].goal
    return True


@inline
def _forget(env: EnvState) -> None:
    """Leave nothing of the last episode in the crowd, the tracker or the log."""
    crowd, tracker, log = env.crowd, env.tracker, env.log
    _clear(crowd.clock.view(np.uint8))
    _clear(tracker.targets.view(np.uint8))
    _clear(tracker.status.view(np.uint8))
    _clear(log.previous.view(np.uint8))
    for counts in (crowd.claims, log.rows, log.spans_begun):
        for n in range(len(counts)):
            counts[n] = 0
    for i in range(len(tracker.targets)):
        tracker.targets[i].track = log.previous[i].walk = log.previous[i].span_track = NOBODY
    status = tracker.status[0]
    status.drift, status.heading_drift = normal_pair(env.stream), normal_pair(env.stream)
    status.robot_at = env.sensor.surroundings[0].at = 1e12
    tracker.stream[0] = np.uint64(uniform(env.stream) * 2.0**53)


@jitable
def _clear(memory: Records) -> None:
    for n in range(len(memory)):
        memory[n] = 0
