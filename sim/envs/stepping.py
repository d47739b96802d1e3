"""The compiled step of any number of environments: the simulator's step, and then the task's."""

from typing import Any

from passerby.core.arrays import Ints
from passerby.core.geometry import capped, clamp, length
from passerby.core.intrinsics import clear, prefetch
from passerby.core.jit import inline, kernel, on_demand
from passerby.core.pinning import fetch
from passerby.sim.envs.perception import is_tracked, observe, smooth
from passerby.sim.envs.resetting import draw_start
from passerby.sim.envs.scoring import score_driving, score_outcome, score_people
from passerby.sim.envs.state import IMPOSSIBLE, REWARD, TERMINATED, TRUNCATED, WARM_UP, EnvState
from passerby.sim.envs.tasks.approach import FURTHEST
from passerby.sim.envs.tasks.base import START_ATTEMPTS
from passerby.sim.envs.tasks.registry import follow_task
from passerby.sim.sensing.sensor import scan_with
from passerby.sim.state import NOBODY, ROBOT
from passerby.sim.step import run

SLIVER = 1e-6  # of a step; less than this is an error of rounding
_CLEAR_START = 0.15  # m between the robot and anyone who ignores it, as an episode begins

_run = on_demand(run)


@kernel
def step_envs(kind: Any, addresses: Ints) -> None:
    """Apply each pinned environment's action, or begin its next episode if the last is over."""
    for n in range(len(addresses)):
        if n + 1 < len(addresses):  # many environments do not fit in the cache
            prefetch(fetch(kind, addresses[n + 1]).memory)
        env: EnvState = fetch(kind, addresses[n])
        crowd, episode, dt = env.crowd, env.episode[0], env.settings.dt
        clear(env.outcome)
        beginning, logging, failures = episode.over, episode.recording, 0
        for attempt in range(START_ATTEMPTS if beginning else 1):
            if not beginning:
                _read_action(env)
            elif not draw_start(env, attempt, failures > 0):
                continue
            clock, left = crowd.clock[0], float(round(WARM_UP / dt)) if beginning else episode.repeat
            while left > SLIVER:
                step, rest = clock.step, 1.0 - clock.done
                share = rest if left > rest - SLIVER else left
                clock.held, left = rest - share, left - share
                _run(crowd, env.site, env.settings, env.sensor, env.tracker, env.log, logging, step + 1, step + 2)
                smooth(env.buffers, env.tracker, env.mission[0], step, dt)
                if not beginning and _score_step(env, share * dt):
                    left = 0.0
                last_look = clock.step > step and left <= 1 - SLIVER  # no other scan would be observed
                if last_look and not (logging or episode.endless):
                    scan_with(env.sensor.scanner, env.sensor, crowd.bodies, crowd.base[0].forward)
            if beginning and _can_begin(env):
                episode.over, episode.first_step = False, crowd.clock[0].step
                break
            failures += 1
        env.outcome[IMPOSSIBLE] = beginning and episode.over
        if not episode.endless:
            observe(env)


@inline
def _read_action(env: EnvState) -> None:
    base, settings, fastest = env.crowd.base[0], env.settings, env.crowd.bodies[ROBOT].speed
    ahead, left = clamp(env.action[0], -1.0, 1.0), clamp(env.action[2], -1.0, 1.0)
    base.asked_turn = clamp(env.action[1], -1.0, 1.0) * settings.turn_rate
    if settings.sideways:
        base.asked_velocity = capped(complex(ahead, left), 1.0) * fastest
    else:
        base.asked_velocity = ahead * (fastest if ahead > 0 else settings.reverse_speed)


@inline
def _score_step(env: EnvState, dt: float) -> bool:
    """Score a step or a part of one, which took `dt` seconds, and say whether it ends the episode."""
    episode, reward = env.episode[0], score_people(env, dt)
    if episode.endless:
        return False
    reward += score_driving(env, dt)
    reward += env.rewards.progress * dt * follow_task(episode.task, env, dt)
    env.outcome[REWARD] += reward + score_outcome(env)
    env.outcome[TERMINATED], env.outcome[TRUNCATED] = env.mission[0].done, env.metrics[0].timeout
    episode.over = env.mission[0].done or env.metrics[0].timeout > 0
    return bool(episode.over)


@inline
def _can_begin(env: EnvState) -> bool:
    """After the warm-up, nobody may be on the robot. A person to approach must be tracked, walking and not yet near."""
    bodies, mission = env.crowd.bodies, env.mission[0]
    me, target = bodies[ROBOT], bodies[mission.target]
    for other in bodies[ROBOT + 1 :]:
        if other.present and other.ignores_robot and length(other.at - me.at) < me.radius + other.radius + _CLEAR_START:
            return False
    return mission.target == NOBODY or (
        is_tracked(env.tracker, mission.target, env.crowd.clock[0].step - 1)
        and target.walking
        and target.leg == mission.target_leg
        and length(target.at - me.at) > FURTHEST
    )
