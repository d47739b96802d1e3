"""Score each step by the truth: the metrics, and the reward for them."""

import math

from passerby.core.geometry import dot, length, to_segment, unit
from passerby.core.jit import inline
from passerby.core.proxemics import PERSONAL_SPACE
from passerby.sim.envs.metrics import EpisodeMetrics
from passerby.sim.envs.state import EnvState
from passerby.sim.physics.contacts import SKIN
from passerby.sim.physics.neighbours import NEAR_ROBOT
from passerby.sim.robot.motion import STOPPED
from passerby.sim.state import NOBODY, ROBOT, Body
from passerby.sim.world.navigation import clearance_at

_LONGEST_TO_COLLISION = 10.0  # s
_WIDEST_CLEARANCE = 0.5  # m; the site lists the walls only so far
_STALL = 2.0  # s of standing still
_ONE_BUMP = 1.0  # s within which further impacts are the same one
_TOUCH = 1.5 * SKIN  # m between two solid bodies; they never come closer than `SKIN`
_PARTED = 0.1  # m between surfaces at which a contact has ended
_SHORT_PATH = 0.5  # m; shorter paths count as this long in SPL
_HEADWAY, _HELD_WITHIN = 1.0, 3.0  # m that a walker must get on, and m from the robot, for `longest_wait`


@inline
def begin_scoring(metrics: EpisodeMetrics) -> None:
    """Give the metrics that only ever fall their greatest values. The others start at zero."""
    metrics.min_distance, metrics.time_to_collision = NEAR_ROBOT, _LONGEST_TO_COLLISION
    metrics.wall_clearance = _WIDEST_CLEARANCE


@inline
def score_people(env: EnvState, dt: float) -> float:
    """Add up how close the robot is to people and how much they are held up, and return the reward for it."""
    crowd, metrics, mission = env.crowd, env.metrics[0], env.mission[0]
    me, now, reward = crowd.bodies[ROBOT], crowd.clock[0].now, 0.0
    for i in range(ROBOT + 1, len(crowd.bodies)):
        other = crowd.bodies[i]
        if not other.present:
            other.touching = False
            continue
        offset, closing = other.at - me.at, me.velocity - other.velocity
        squared, walking = dot(offset, offset), other.walking and now >= other.paused_until
        if squared < metrics.min_distance**2:
            metrics.min_distance = math.sqrt(squared)
        approach, rate = dot(offset, closing), dot(closing, closing)
        overlap = approach * approach - rate * (squared - (me.radius + other.radius) ** 2)
        if (approach > 0) & (overlap > 0):
            metrics.time_to_collision = min(metrics.time_to_collision, max(approach - math.sqrt(overlap), 0.0) / rate)
        if walking and not other.ignores_robot:
            on_course = now >= other.yields_until and other.detour == 0
            env.episode[0].lost += (1.0 - (dot(other.velocity, other.aim) / other.speed if on_course else 0.0)) * dt
            if squared > _HELD_WITHIN**2 or dot(other.at - other.waits_at, other.at - other.waits_at) > _HEADWAY**2:
                other.waits_at, other.waited = other.at, 0.0
            else:
                other.waited += dt
                metrics.longest_wait = max(metrics.longest_wait, other.waited)
        elif not other.walking:
            other.waited = 0.0
        if walking and squared < PERSONAL_SPACE**2:
            metrics.intrusions += dt
            reward += env.rewards.intrusion * dt * (i != mission.target)
        if other.touching or squared < (me.radius + other.radius + _HELD_WITHIN) ** 2:
            touched, collided = _note_contact(me, other, crowd.base[0].struck == i and crowd.base[0].impact > STOPPED)
            metrics.contacts += touched
            metrics.collisions += collided
            metrics.seen_collisions += collided and env.sensor.visible[i]
            reward += env.rewards.collision * (touched if mission.contact_fails else collided)
    return float(reward)


@inline
def _note_contact(me: Body, other: Body, struck: bool) -> tuple[bool, bool]:
    """Whether a contact has begun in this step, and whether it has become a collision.

    Someone who ignores the robot passes through it, so only how that contact begins can be the robot's doing.
    """
    before, after = other.last_at - me.last_at, other.at - me.at
    nearest = to_segment(0j, before, after - before) if before != after else after
    gap = length(nearest) - me.radius - other.radius
    begins = not other.touching and (struck or gap < (0.0 if other.ignores_robot else _TOUCH))
    if begins:
        other.touching, other.blamed = True, False
    elif gap > _PARTED:
        other.touching = False
    collides = not other.blamed and (struck or (begins and dot(me.velocity, unit(before)) > STOPPED))
    other.blamed |= collides
    return begins, collides


@inline
def score_driving(env: EnvState, dt: float) -> float:
    """Add up how the robot moved in `dt` seconds of a step and what it ran into, and return the reward for it."""
    me, base, clock, step = env.crowd.bodies[ROBOT], env.crowd.base[0], env.crowd.clock[0], env.settings.dt
    episode, metrics, reward = env.episode[0], env.metrics[0], env.rewards.time * dt
    metrics.time = (clock.step - episode.first_step + clock.done) * step
    metrics.path_length += me.pace * dt
    metrics.wall_clearance = min(metrics.wall_clearance, clearance_at(env.site, me.at) - me.radius)
    if clock.done == 0:  # over whole steps, so that the jerk does not depend on where actions divide them
        acceleration = (me.velocity - episode.velocity) * (1 / step)
        metrics.jerk += (length(acceleration - episode.acceleration) - metrics.jerk * step) / metrics.time
        episode.velocity, episode.acceleration = me.velocity, acceleration
    still_for = episode.still_for + dt if me.pace < STOPPED else 0.0
    metrics.stalls += (episode.still_for < _STALL) & (still_for >= _STALL)
    metrics.stalled_time += dt * (still_for > 0)
    episode.still_for = still_for
    if base.impact > STOPPED and base.struck == NOBODY:
        bumps = episode.bumped_at == 0 or metrics.time > episode.bumped_at + _ONE_BUMP
        metrics.bumps += bumps
        episode.bumped_at, reward = metrics.time, reward + env.rewards.bump * bumps
    return float(reward)


@inline
def score_outcome(env: EnvState) -> float:
    """Decide on success or a timeout, weigh it by path length (Anderson et al. 2018), and return the reward."""
    metrics, mission = env.metrics[0], env.mission[0]
    metrics.success = mission.done and (metrics.contacts if mission.contact_fails else metrics.collisions) == 0
    metrics.timeout = not mission.done and metrics.time >= mission.time_limit and env.crowd.clock[0].done == 0
    shortest = max(mission.shortest, _SHORT_PATH)
    metrics.spl = metrics.success * shortest / max(metrics.path_length, shortest)
    return float(env.rewards.success * metrics.success)
