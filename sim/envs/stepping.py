"""The compiled step of any number of environments: the simulator's step, and then the task's."""

from typing import Any

from passerby.core.arrays import Ints
from passerby.core.geometry import clamp, length
from passerby.core.jit import inline, kernel
from passerby.core.pinning import fetch
from passerby.sim.envs.perception import is_tracked, observe, read_lidar, smooth
from passerby.sim.envs.resetting import draw_start
from passerby.sim.envs.scoring import (
    follow_route,
    follow_target,
    score_driving,
    score_people,
    weigh_success,
)
from passerby.sim.envs.starts import WARM_UP
from passerby.sim.envs.state import IMPOSSIBLE, REWARD, TERMINATED, TRUNCATED, Episode, World
from passerby.sim.envs.tasks import APPROACH, FREE, FURTHEST
from passerby.sim.sensing.tracker import Faults
from passerby.sim.state import ROBOT, Crowd
from passerby.sim.step import run

_TRIES = 20_000  # to draw a start
SLIVER = 1e-6  # of a step; less than this is an error of rounding


@kernel
def step_worlds(kind: Any, addresses: Ints) -> None:
    """Apply each pinned world's action, or begin its next episode if the last is over.

    Both go through one call of `run`, since numba compiles it again for every function that calls it.
    """
    for address in addresses:
        world: World = fetch(kind, address)
        crowd, episode, dt = world.crowd, world.episode[0], world.rules.dt
        for n in range(len(world.outcome)):
            world.outcome[n] = 0.0
        beginning, failures = episode.over, 0
        for tried in range(_TRIES if beginning else 1):
            if beginning and not draw_start(kind, address, tried < _TRIES // 2, failures > 0):
                continue
            crowd.base[0].asked_speed = (
                0.0 if beginning else clamp(world.action[0], 0.0, 1.0) * crowd.bodies[ROBOT].speed
            )
            crowd.base[0].asked_turn = 0.0 if beginning else clamp(world.action[1], -1.0, 1.0) * world.rules.turn_rate
            clock, left = crowd.clock[0], float(round(WARM_UP / dt)) if beginning else episode.repeat
            while left > SLIVER:
                step, rest = clock.step, 1.0 - clock.done
                share = rest if left > rest - SLIVER else left
                clock.held, left = rest - share, left - share
                for n in range(0 if episode.recording else len(world.log.rows)):
                    world.log.rows[n] = 0
                run(crowd, world.site, world.rules, world.eyes, world.faults, world.log, step + 1, step + 2)
                smooth(world.senses, world.faults, episode, step, dt)
                if not beginning and _judge(world, share * dt):
                    break
            if beginning and _can_begin(crowd, world.faults, episode):
                episode.over, episode.first_step = False, crowd.clock[0].step
                break
            failures += 1
        world.outcome[IMPOSSIBLE] = beginning and episode.over
        observe(world.senses, crowd, world.site, world.faults, episode, dt)
        read_lidar(world.senses, world.eyes.scanner)


@inline
def _judge(world: World, dt: float) -> bool:
    """Score a step or a part of one, which took `dt` seconds, and say whether it ends the episode."""
    crowd, episode, tally, rewards = world.crowd, world.episode[0], world.tally[0], world.rewards
    reward = score_people(crowd, episode, tally, rewards, dt)
    if episode.task == FREE:
        return False
    reward += score_driving(crowd, world.eyes, episode, tally, rewards, dt, world.rules.dt)
    if episode.task == APPROACH:
        reward += rewards.progress * dt * follow_target(crowd, world.eyes, episode, tally)
    else:
        reward += rewards.progress * dt * follow_route(crowd, world.site, world.timetable, episode, tally)
    weigh_success(tally)
    episode.over = tally.success > 0 or (crowd.clock[0].now >= episode.deadline and crowd.clock[0].done == 0)
    world.outcome[REWARD] += reward + rewards.success * tally.success
    world.outcome[TERMINATED], world.outcome[TRUNCATED] = tally.success, episode.over - tally.success
    return bool(episode.over)


@inline
def _can_begin(crowd: Crowd, faults: Faults, episode: Episode) -> bool:
    """After the warm-up, the person to approach must be tracked, on their walk, and not yet near."""
    other = crowd.bodies[episode.target]
    return episode.task != APPROACH or (
        is_tracked(faults, episode.target, crowd.clock[0].step - 1)
        and other.walking
        and other.leg == episode.target_leg
        and length(other.at - crowd.bodies[ROBOT].at) > FURTHEST
    )
