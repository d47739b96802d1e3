"""Judge each step by the truth: the metrics, the reward, and whether the task is done."""

import math

from passerby.core.geometry import dot, length, unit
from passerby.core.jit import inline, jitable
from passerby.sim.envs.state import Episode, EpisodeMetrics, Timetable
from passerby.sim.envs.tasks import FACING, FURTHEST, GRACE, NEAREST, REACHED, Rewards
from passerby.sim.robot.kinematics import PERSONAL_SPACE, STOPPED
from passerby.sim.sensing.sensor import SensorState, behind_wall
from passerby.sim.state import NOBODY, ROBOT, Crowd
from passerby.sim.world.navigation import Site, downhill

LONGEST_TO_COLLISION = 10.0  # s
_STALL = 2.0  # s of standing still
_ONE_COLLISION = 1.0  # s within which further impacts are the same one
_SHORT_PATH = 0.5  # m; shorter paths count as this long in SPL


@inline
def score_people(crowd: Crowd, episode: Episode, metrics: EpisodeMetrics, rewards: Rewards, dt: float) -> float:
    """Add up how close the robot is to people and how much they are held up, and return the reward for it."""
    me, now, reward = crowd.bodies[ROBOT], crowd.clock[0].now, 0.0
    for i in range(ROBOT + 1, len(crowd.bodies)):
        other = crowd.bodies[i]
        if not other.present:
            continue
        offset, closing = other.at - me.at, me.velocity - other.velocity
        squared = dot(offset, offset)
        if squared < metrics.min_distance**2:
            metrics.min_distance = math.sqrt(squared)
        approach, rate = dot(offset, closing), dot(closing, closing)
        overlap = approach * approach - rate * (squared - (me.radius + other.radius) ** 2)
        if (approach > 0) & (overlap > 0):
            metrics.time_to_collision = min(metrics.time_to_collision, (approach - math.sqrt(overlap)) / rate)
        if other.walking and now >= other.paused_until:
            headway = dot(other.velocity, other.aim) / other.speed if now >= other.yields_until else 0.0
            metrics.lost += (1.0 - headway) * dt
            if squared < PERSONAL_SPACE**2:
                metrics.intrusions += dt
                reward += rewards.intrusion * dt * (i != episode.target)
    return reward


@inline
def score_driving(
    crowd: Crowd,
    sensor: SensorState,
    episode: Episode,
    metrics: EpisodeMetrics,
    rewards: Rewards,
    dt: float,
    step: float,
) -> float:
    """Add up how the robot moved and what it ran into in `dt` seconds of a `step`, and return the reward for it."""
    me, base, clock, reward = crowd.bodies[ROBOT], crowd.base[0], crowd.clock[0], rewards.time * dt
    metrics.time = (clock.step - episode.first_step + clock.done) * step
    metrics.path_length += base.speed * dt
    if clock.done == 0:  # over whole steps, so that the jerk does not depend on where actions divide them
        acceleration = (me.velocity - episode.velocity) * (1 / step)
        metrics.jerk += (length(acceleration - episode.acceleration) - metrics.jerk * step) / metrics.time
        episode.velocity, episode.acceleration = me.velocity, acceleration
    still_for = episode.still_for + dt if base.speed < STOPPED else 0.0
    metrics.stalls += (episode.still_for < _STALL) & (still_for >= _STALL)
    episode.still_for = still_for
    if base.impact > STOPPED:
        if metrics.time > episode.struck_at + _ONE_COLLISION:
            person = base.struck != NOBODY
            metrics.bumps += not person
            metrics.collisions += person
            metrics.seen_collisions += person and sensor.visible[base.struck]
            reward += rewards.collision if person else rewards.bump
        episode.struck_at = metrics.time
    return reward


@inline
def follow_route(crowd: Crowd, site: Site, timetable: Timetable, episode: Episode, metrics: EpisodeMetrics) -> float:
    """Tick off a waypoint that is reached, and return the robot's speed along its way."""
    me = crowd.bodies[ROBOT]
    progress = dot(me.velocity, downhill(site, me.goal, me.at))
    if dot(episode.goal - me.at, episode.goal - me.at) < REACHED**2:
        episode.waypoints_left -= 1
        metrics.success = episode.waypoints_left == 0
        if not metrics.success:
            episode.waypoint = (episode.waypoint + 1) % (len(timetable.waypoints) - 1)
            me.goal = timetable.first_goal + episode.waypoint
            episode.goal = site.goals[me.goal].at
    return progress


@inline
def follow_target(crowd: Crowd, sensor: SensorState, episode: Episode, metrics: EpisodeMetrics) -> float:
    """Note the person's arrival or the robot's success, and return its speed towards a social distance."""
    me, base, other = crowd.bodies[ROBOT], crowd.base[0], crowd.bodies[episode.target]
    if not other.walking or other.leg != episode.target_leg:
        episode.deadline = min(episode.deadline, crowd.clock[0].now + GRACE)
    offset = other.at - me.at
    distance = length(offset)
    metrics.success = (
        other.present
        and base.speed < STOPPED
        and (distance >= NEAREST) & (distance <= FURTHEST)
        and dot(base.forward, offset) >= math.cos(FACING) * distance
        and not behind_wall(sensor, me.at, offset)
    )
    return dot(me.velocity, unit(offset)) * (1.0 if distance > (NEAREST + FURTHEST) / 2 else -1.0)


@jitable
def weigh_success(metrics: EpisodeMetrics) -> None:
    """Success weighted by path length (Anderson et al. 2018)."""
    shortest = max(metrics.shortest, _SHORT_PATH)
    metrics.spl = metrics.success * shortest / max(metrics.path_length, shortest)
