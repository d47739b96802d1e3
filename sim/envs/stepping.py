"""The compiled step of any number of environments: the simulator's step, and then the task's."""

from typing import Any

import numpy as np

from passerby.sim.chance import normal_pair, uniform
from passerby.sim.envs.perception import is_tracked, observe, read_lidar, smooth
from passerby.sim.envs.placing import place_people
from passerby.sim.envs.scoring import (
    LONGEST_TO_COLLISION,
    follow_route,
    follow_target,
    score_driving,
    score_people,
    weigh_success,
)
from passerby.sim.envs.starts import WARM_UP, pick, start_approach, start_avoid, start_corridor
from passerby.sim.envs.state import IMPOSSIBLE, REWARD, TERMINATED, TRUNCATED, World
from passerby.sim.envs.tasks import APPROACH, AVOID, FREE, FURTHEST, GRACE
from passerby.sim.fields import CELL
from passerby.sim.geometry import clamp, length
from passerby.sim.navigation import clearance_at, trace
from passerby.sim.neighbours import NEAR_ROBOT
from passerby.sim.pinning import fetch
from passerby.sim.state import NEVER, NOBODY, ROBOT
from passerby.sim.step import run
from passerby.tracks.arrays import Ints
from passerby.tracks.compiled import Records, inline, kernel, part

_TRIES = 20_000  # to draw a start
_PATIENCE, _SPARE = 3.0, 10.0  # an episode may take that many times as long as it should, and these seconds


@kernel
def step_worlds(kind: Any, addresses: Ints) -> None:
    """Apply each pinned world's action, or begin its next episode if the last is over."""
    for address in addresses:
        world: World = fetch(kind, address)
        for n in range(len(world.outcome)):
            world.outcome[n] = 0.0
        if world.episode[0].over:
            _begin(kind, address)
        else:
            _act(world)
        observe(world.senses, world.crowd, world.site, world.faults, world.episode[0], world.rules.dt)
        read_lidar(world.senses, world.eyes.scanner)


@inline
def _tick(world: World) -> None:
    step = world.crowd.clock[0].step
    for n in range(0 if world.episode[0].recording else len(world.log.rows)):
        world.log.rows[n] = 0
    run(world.crowd, world.site, world.rules, world.eyes, world.faults, world.log, step + 1, step + 2)
    smooth(world.senses, world.faults, world.episode[0], step, world.rules.dt)


@inline
def _act(world: World) -> None:
    crowd, episode, tally, rewards, dt = world.crowd, world.episode[0], world.tally[0], world.rewards, world.rules.dt
    crowd.base[0].asked_speed = clamp(world.action[0], 0.0, 1.0) * crowd.bodies[ROBOT].speed
    crowd.base[0].asked_turn = clamp(world.action[1], -1.0, 1.0) * world.rules.turn_rate
    reward = 0.0
    for _ in range(episode.repeat):
        _tick(world)
        reward += score_people(crowd, episode, tally, rewards, dt)
        if episode.task == FREE:
            continue
        reward += score_driving(crowd, world.eyes, episode, tally, rewards, dt)
        if episode.task == APPROACH:
            reward += rewards.progress * dt * follow_target(crowd, world.eyes, episode, tally)
        else:
            reward += rewards.progress * dt * follow_route(crowd, world.site, world.timetable, episode, tally)
        if tally.success or crowd.clock[0].now >= episode.deadline:
            episode.over = True
            break
    weigh_success(tally)
    world.outcome[REWARD] = reward + rewards.success * tally.success
    world.outcome[TERMINATED] = tally.success
    world.outcome[TRUNCATED] = episode.over and not tally.success


@part
def _begin(kind: Any, address: int) -> None:
    """Draw starts until one suits the task. The world is fetched again, which is cheaper than passing it."""
    world: World = fetch(kind, address)
    crowd, episode, tally = world.crowd, world.episode[0], world.tally[0]
    for tried in range(_TRIES):
        if not _draw(world, tried < _TRIES // 2):
            continue
        for _ in range(round(WARM_UP / world.rules.dt)):
            _tick(world)
        other = crowd.bodies[episode.target]
        if episode.task != APPROACH or (
            is_tracked(world.faults, episode.target, crowd.clock[0].step - 1)
            and other.walking
            and other.leg == episode.target_leg
            and length(other.at - crowd.bodies[ROBOT].at) > FURTHEST
        ):
            episode.over, episode.first_step = False, crowd.clock[0].step
            tally.min_distance, tally.time_to_collision = NEAR_ROBOT, LONGEST_TO_COLLISION
            return
    world.outcome[IMPOSSIBLE] = 1.0


@inline
def _draw(world: World, strict: bool) -> bool:
    """Try one walk, and set the world up if it suits."""
    crowd, site, timetable, stream = world.crowd, world.site, world.timetable, world.stream
    episode, tally, me, base = world.episode[0], world.tally[0], crowd.bodies[ROBOT], crowd.base[0]
    day, body, leg, sets_out, pace, count = 0, NOBODY, NOBODY, 0.0, 1.0, 0
    if len(timetable.walks):
        walk = timetable.walks[pick(stream, len(timetable.walks))]
        day, body, leg, sets_out = walk.day, walk.body, walk.leg, timetable.starts[walk.leg]
        pace, count = (
            timetable.bodies[day, body].speed,
            trace(site, crowd.legs[leg].goal, site.goals[walk.origin].at, world.path),
        )
    way = world.path[:count]
    _clear(world.tally)
    _clear(crowd.base)
    crowd.bodies[ROBOT] = timetable.bodies[day, ROBOT]
    if episode.task == AVOID:
        moment = start_avoid(stream, timetable, episode, tally, me, base, sets_out)
    elif episode.task == APPROACH:
        moment = start_approach(
            stream, timetable, episode, tally, me, base, sets_out, way, pace, site, world.eyes.range, strict
        )
    else:
        moment = start_corridor(stream, timetable, episode, tally, me, base, sets_out, way, pace)
    if moment < 0 or clearance_at(site, me.at) < me.radius:
        return False

    _forget(world)
    clock, approaching = crowd.clock[0], episode.task == APPROACH
    clock.step, clock.stale = int(moment / world.rules.dt), True
    clock.now = clock.step * world.rules.dt
    for i in range(ROBOT + 1, len(crowd.bodies)):
        crowd.bodies[i] = timetable.bodies[day, i]
    base.commanded, me.wake, me.in_sight, me.walking = True, NEVER, True, not approaching
    me.goal = timetable.first_goal + episode.waypoint
    expected = count * CELL / pace + GRACE if approaching else max(tally.shortest, 0.0) / me.speed
    episode.day, episode.deadline = day, clock.now + WARM_UP + min(_PATIENCE * expected + _SPARE, episode.longest)
    episode.target, episode.target_leg, episode.goal = body if approaching else NOBODY, leg, site.goals[me.goal].at
    episode.velocity, episode.acceleration, episode.still_for, episode.struck_at = 0j, 0j, 0.0, -NEVER
    place_people(crowd, site, timetable, day, world.path)
    for i in range(ROBOT + 1, len(crowd.bodies)):  # so that a walk under way is logged with its origin
        world.log.previous[i].goal = crowd.legs[crowd.bodies[i].leg - crowd.bodies[i].walking].goal
    return True


@inline
def _forget(world: World) -> None:
    """Leave nothing of the last episode in the crowd, the tracker or the log."""
    crowd, faults, log = world.crowd, world.faults, world.log
    _clear(crowd.clock)
    _clear(faults.targets)
    _clear(faults.belief)
    _clear(log.previous)
    for counts in (crowd.claims, log.rows, log.spans_begun):
        for n in range(len(counts)):
            counts[n] = 0
    for i in range(len(faults.targets)):
        faults.targets[i].track = log.previous[i].walk = log.previous[i].span_track = NOBODY
    belief = faults.belief[0]
    belief.drift, belief.heading_drift = normal_pair(world.stream), normal_pair(world.stream)
    belief.robot_at = world.eyes.surroundings[0].at = 1e12
    faults.stream[0] = np.uint64(uniform(world.stream) * 2.0**53)


@part
def _clear(records: Records) -> None:
    memory = records.view(np.uint8)
    for n in range(len(memory)):
        memory[n] = 0
