"""The robot of a dataset, which follows its patrol and never drives into anything."""

import math

from passerby.core.geometry import capped, clamp, cross, dot, length, unit
from passerby.core.jit import jitable
from passerby.core.proxemics import PERSONAL_SPACE
from passerby.sim.robot.motion import roll, turn
from passerby.sim.state import NOBODY, ROBOT, Body, Crowd, StepSettings

GENTLE = 0.4  # the share of its braking that the robot plans on near people, so that it does not herd them
_TURN_GAIN = 4.0  # rad/s for each radian of error
_ALIGNED = 0.002  # rad; a smaller error is left, so that the robot comes to rest
_HALT_MARGIN, _SLOWING = 0.3, 1.2  # m outside the personal zone at which `stopping` halts, and m over which it slows


@jitable
def drive(crowd: Crowd, settings: StepSettings, count: int, wanted: complex) -> bool:
    """Turn and roll towards the wanted velocity, and say whether the robot has come to rest.

    The contacts are its safety sensor: it never goes faster than lets it stop short of the nearest.
    """
    me, base = crowd.bodies[ROBOT], crowd.base[0]
    facing = wanted if wanted != 0 or me.walking else crowd.legs[me.leg].facing
    error = math.atan2(cross(base.forward, facing), dot(base.forward, facing)) if facing != 0 else 0.0
    most = min(settings.turn_rate, math.sqrt(settings.turn_acceleration * abs(error)))
    turn(base, settings, clamp(_TURN_GAIN * error, -most, most) if abs(error) > _ALIGNED else 0.0)

    creep = settings.acceleration * settings.dt  # the change of speed in one step, so also a speed it can stop from
    speed = length(wanted) * (1.0 if settings.sideways else max(dot(base.forward, unit(wanted)), 0.0) ** 3)
    for n in range(count):
        room = crowd.contacts[n].gap * (1.0 if crowd.contacts[n].body == NOBODY else GENTLE)
        speed = min(speed, max(math.sqrt(2 * settings.acceleration * room) - creep, creep))
    asked = capped(wanted * base.forward.conjugate(), speed) if settings.sideways else complex(speed, 0.0)
    roll(crowd, settings, count, asked)
    me.guard = (me.pace + min(creep, me.speed)) ** 2 / (2 * settings.acceleration)
    return bool(base.velocity == 0 and base.turn_rate == 0)


@jitable
def caution(offset: complex, velocity: complex) -> float:
    """The share of its speed that a `stopping` robot keeps for a walker at this offset and relative velocity."""
    distance = length(offset)
    if distance < PERSONAL_SPACE or dot(offset, velocity) < 0:
        return clamp((distance - PERSONAL_SPACE - _HALT_MARGIN) / _SLOWING, 0.0, 1.0)
    return 1.0


@jitable
def caution_among(crowd: Crowd, me: Body) -> float:
    """The least `caution` over the walkers near the robot."""
    share = 1.0
    for n in range(me.near):
        other = crowd.bodies[crowd.neighbours[ROBOT, n]]
        if other.present and other.walking and crowd.clock[0].now >= other.paused_until:
            share = min(share, caution(other.at - me.at, other.velocity - me.velocity))
    return share
