"""From the direction that a policy wants to its action, and the safety stop that stands between them."""

import cmath
import math
from typing import NamedTuple

from passerby.core.geometry import clamp, dot, length, unit
from passerby.core.jit import inline, kernel
from passerby.experiments.policies.planning.people import WALKING, People, expected
from passerby.experiments.policies.planning.proximity import NOTHING, WALL, Scan

RECENT = 1.0  # s since a person was seen, within which the robot brakes for them
# The next numbers were chosen by hand on generated floor plans.
STANDING_GAP = 0.08  # m between surfaces that it never closes to someone who stands
_WALL_GAP, _LEAST_WALL_GAP = 0.025, 0.008  # m that it keeps from a wall, and that it keeps once it is nearer than that
_GRAZING = 0.004  # m by which it may then close in on the wall, so that it can still drive along it
_BRAKING = 0.75  # the share of its braking that it counts on
_LEVELS, _MOMENTS = 8, 5  # the speeds that the safety stop tries, and the moments of braking that it checks
_RESTLESS_FOR = 1.5  # s after someone halts, during which they may as well walk on
_USUAL_PACE = 1.3  # m/s at which someone may be coming straight at it, until their velocity has been measured
# A robot that needs long to stop allows for less of a swerve. Otherwise it would never dare to move in a crowd.
_SWERVES_FOR, _GOOD_BRAKES = 0.9, 0.8  # s, and m/s²
_FREE = 1e3  # m of room where nothing is in the way
_TURN_PERIODS, _QUICKEST_TURN = 1.3, 0.2  # periods, and s, in which a heading error is removed without overshoot


class RobotLimits(NamedTuple):
    """The robot's limits, in metres, radians and seconds."""

    speed: float
    reverse_speed: float
    acceleration: float
    turn_rate: float
    turn_acceleration: float
    holonomic: bool
    radius: float
    touching: float  # between its centre and a person's
    period: float  # between actions
    step: float  # between a forecast's moments


class SafetyStop(NamedTuple):
    """How the robot brakes for a walker in its path. It also brakes for all that `proximity` shows."""

    gap: float = 0.12  # m between surfaces
    swerve: float = 0.6  # m/s by which their velocity may change while the robot brakes
    enabled: bool = True


def steer(limits: RobotLimits, forward: complex, aim: complex, share: float) -> tuple[complex, float]:
    """The velocity (m/s) and the turn rate (rad/s) to go along `aim` at a share of the top speed.

    The robot turns to face `aim`. With a negative share, it backs away from it.
    """
    error = cmath.phase(aim / forward) if aim else 0.0
    most = math.sqrt(limits.turn_acceleration * abs(error))
    turn = clamp(error / max(_TURN_PERIODS * limits.period, _QUICKEST_TURN), -most, most)
    course = unit(aim) if limits.holonomic else forward * max(math.cos(error), 0.0) ** 3
    return course * (share * limits.speed), turn


def follow(limits: RobotLimits, forward: complex, way: complex, velocity: complex) -> tuple[complex, float]:
    """The velocity and the turn rate with which the robot comes nearest to a velocity in any direction.

    A holonomic robot faces the `way` meanwhile. One that can reverse does so to retreat, and keeps facing the way.
    """
    if limits.holonomic:
        return velocity, steer(limits, forward, way, 0.0)[1]
    if limits.reverse_speed and dot(velocity, way) < 0 and dot(velocity, forward) < 0:
        return steer(limits, forward, -velocity, -abs(velocity) / limits.speed)
    return steer(limits, forward, velocity or way, abs(velocity) / limits.speed)


def action_for(limits: RobotLimits, forward: complex, velocity: complex, turn: float) -> tuple[float, ...]:
    """The action that asks for this velocity on the map (m/s) and this turn rate (rad/s)."""
    own, turn = velocity / forward, clamp(turn / limits.turn_rate, -1.0, 1.0)
    if limits.holonomic:
        own *= cmath.rect(1 / limits.speed, -0.5 * turn * limits.turn_rate * limits.period)  # it turns meanwhile
        return clamp(own.real, -1.0, 1.0), turn, clamp(own.imag, -1.0, 1.0)
    return clamp(own.real / (limits.speed if own.real >= 0 else limits.reverse_speed or math.inf), -1.0, 1.0), turn


@kernel
def braked(
    limits: RobotLimits,
    stop: SafetyStop,
    scan: Scan,
    people: People,
    now: float,
    at: complex,
    moving: complex,
    wanted: complex,
) -> complex:
    """The `wanted` velocity, slowed so that the robot can stop short of whatever is in its path."""
    if limits.holonomic and length(moving) > limits.acceleration * limits.period:  # it will slide on for a while
        course = unit(moving)
        if length(moving) > _safe_speed(limits, stop, scan, people, now, at, course) and dot(wanted, course) > 0:
            wanted -= course * dot(wanted, course)
    return unit(wanted) * min(length(wanted), _safe_speed(limits, stop, scan, people, now, at, unit(wanted)))


@inline
def _safe_speed(
    limits: RobotLimits, stop: SafetyStop, scan: Scan, people: People, now: float, at: complex, course: complex
) -> float:
    room, to_course = _FREE, course.conjugate()
    for beam in range(len(scan.points)):
        if scan.kinds[beam] != NOTHING:
            offset, keep = (scan.points[beam] - at) * to_course, limits.radius + STANDING_GAP
            if scan.kinds[beam] == WALL:
                keep = clamp(length(offset) - _GRAZING, limits.radius + _LEAST_WALL_GAP, limits.radius + _WALL_GAP)
            room = min(room, _room_before(offset, keep))
    braking = _BRAKING * limits.acceleration
    speed = min(math.sqrt((braking * limits.period) ** 2 + 2 * braking * room) - braking * limits.period, limits.speed)
    for person in people.slots:
        if person.present and now - person.seen < RECENT:
            offset = (expected(person, now) - at) * to_course
            velocity = person.velocity * to_course if person.timed else unit(offset) * -_USUAL_PACE
            restless = 1.0 if now - person.walked < _RESTLESS_FOR else min(length(velocity) / WALKING, 1.0) ** 2
            while speed > 0 and _may_hit(limits, stop, offset, velocity, restless, speed):
                speed = max(speed - limits.speed / _LEVELS, 0.0)
    return speed


@inline
def _may_hit(
    limits: RobotLimits, stop: SafetyStop, offset: complex, velocity: complex, restless: float, speed: float
) -> bool:
    """Whether the robot may drive into someone, if it goes along the x axis at this speed for a period and brakes."""
    swerve = stop.swerve * restless * min(limits.acceleration / _GOOD_BRAKES, 1.0)
    seconds, keep = limits.period + speed / limits.acceleration, limits.touching + stop.gap * restless
    for moment in range(1, _MOMENTS + 1):
        ahead = seconds * moment / _MOMENTS
        driven = speed * ahead - 0.5 * limits.acceleration * max(ahead - limits.period, 0.0) ** 2
        then, doubt = offset + velocity * ahead - driven, swerve * min(ahead, _SWERVES_FOR)
        if length(then) < keep + doubt and (offset.real > 0 or then.real > -0.5 * doubt):
            return True
    return False


@inline
def _room_before(offset: complex, keep: float) -> float:
    """How far (m) the robot can go along the x axis before it is within `keep` of a point."""
    if offset.real <= 0 or abs(offset.imag) >= keep:
        return _FREE
    return max(offset.real - math.sqrt(keep * keep - offset.imag**2), 0.0)
