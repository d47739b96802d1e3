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
from passerby.sim.envs.state import IMPOSSIBLE, REWARD, TERMINATED, TRUNCATED, EnvState, Episode
from passerby.sim.envs.tasks import APPROACH, FREE, FURTHEST
from passerby.sim.sensing.tracker import TrackerState
from passerby.sim.state import ROBOT, Crowd
from passerby.sim.step import run

_TRIES = 20_000  # to draw a start
SLIVER = 1e-6  # of a step; less than this is an error of rounding


@kernel
def step_envs(kind: Any, addresses: Ints) -> None:
    """Apply each pinned world's action, or begin its next episode if the last is over.

    Both go through one call of `run`, since numba compiles it again for every function that calls it.
    """
    for address in addresses:
        env: EnvState = fetch(kind, address)
        crowd, episode, dt = env.crowd, env.episode[0], env.settings.dt
        for n in range(len(env.outcome)):
            env.outcome[n] = 0.0
        beginning, failures = episode.over, 0
        for tried in range(_TRIES if beginning else 1):
            if beginning and not draw_start(kind, address, tried < _TRIES // 2, failures > 0):
                continue
            crowd.base[0].asked_speed = 0.0 if beginning else clamp(env.action[0], 0.0, 1.0) * crowd.bodies[ROBOT].speed
            crowd.base[0].asked_turn = 0.0 if beginning else clamp(env.action[1], -1.0, 1.0) * env.settings.turn_rate
            clock, left = crowd.clock[0], float(round(WARM_UP / dt)) if beginning else episode.repeat
            while left > SLIVER:
                step, rest = clock.step, 1.0 - clock.done
                share = rest if left > rest - SLIVER else left
                clock.held, left = rest - share, left - share
                for n in range(0 if episode.recording else len(env.log.rows)):
                    env.log.rows[n] = 0
                run(crowd, env.site, env.settings, env.sensor, env.tracker, env.log, step + 1, step + 2)
                smooth(env.buffers, env.tracker, episode, step, dt)
                if not beginning and _score_step(env, share * dt):
                    break
            if beginning and _can_begin(crowd, env.tracker, episode):
                episode.over, episode.first_step = False, crowd.clock[0].step
                break
            failures += 1
        env.outcome[IMPOSSIBLE] = beginning and episode.over
        observe(env.buffers, crowd, env.site, env.tracker, episode, dt)
        read_lidar(env.buffers, env.sensor.scanner)


@inline
def _score_step(env: EnvState, dt: float) -> bool:
    """Score a step or a part of one, which took `dt` seconds, and say whether it ends the episode."""
    crowd, episode, metrics, rewards = env.crowd, env.episode[0], env.metrics[0], env.rewards
    reward = score_people(crowd, episode, metrics, rewards, dt)
    if episode.task == FREE:
        return False
    reward += score_driving(crowd, env.sensor, episode, metrics, rewards, dt, env.settings.dt)
    if episode.task == APPROACH:
        reward += rewards.progress * dt * follow_target(crowd, env.sensor, episode, metrics)
    else:
        reward += rewards.progress * dt * follow_route(crowd, env.site, env.timetable, episode, metrics)
    weigh_success(metrics)
    episode.over = metrics.success > 0 or (crowd.clock[0].now >= episode.deadline and crowd.clock[0].done == 0)
    env.outcome[REWARD] += reward + rewards.success * metrics.success
    env.outcome[TERMINATED], env.outcome[TRUNCATED] = metrics.success, episode.over - metrics.success
    return bool(episode.over)


@inline
def _can_begin(crowd: Crowd, tracker: TrackerState, episode: Episode) -> bool:
    """After the warm-up, the person to approach must be tracked, on their walk, and not yet near."""
    other = crowd.bodies[episode.target]
    return episode.task != APPROACH or (
        is_tracked(tracker, episode.target, crowd.clock[0].step - 1)
        and other.walking
        and other.leg == episode.target_leg
        and length(other.at - crowd.bodies[ROBOT].at) > FURTHEST
    )
