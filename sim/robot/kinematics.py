"""One step of the robot on its wheels: by its script, or by a policy's action."""

import math

from passerby.core.geometry import clamp, cross, direction, dot, length, unit
from passerby.core.jit import inline, jitable
from passerby.sim.people.itinerary import ROBOT_RANK
from passerby.sim.physics.contacts import find_contacts, free_share
from passerby.sim.state import NOBODY, ROBOT, Body, Crowd, RobotBase, StepSettings
from passerby.sim.world.navigation import Site

PERSONAL_SPACE = 1.2  # m between centres (Hall 1968)
STOPPED = 0.05  # m/s
GENTLE = 0.4  # the share of its braking that the robot plans on near people, so that it does not herd them
_BLOCKING = 0.6  # m between surfaces, within which someone who is not getting on is in the robot's way
_IMPATIENCE = 4.0  # it asks for way this much sooner than a walker, since it cannot jostle


@jitable
def drive(crowd: Crowd, settings: StepSettings, count: int, wanted: complex) -> bool:
    """Turn and roll towards the wanted velocity, and say whether the robot has come to rest.

    The contacts are its safety sensor: it never goes faster than lets it stop short of the nearest.
    """
    me, base = crowd.bodies[ROBOT], crowd.base[0]
    facing = wanted if wanted != 0 or me.walking else crowd.legs[me.leg].facing
    error = math.atan2(cross(base.forward, facing), dot(base.forward, facing)) if facing != 0 else 0.0
    most = min(settings.turn_rate, math.sqrt(settings.turn_acceleration * abs(error)))
    _turn(base, settings, clamp(4.0 * error, -most, most) if abs(error) > 0.002 else 0.0)

    creep = settings.acceleration * settings.dt  # the change of speed in one step, so also a speed it can stop from
    speed = length(wanted) * max(dot(base.forward, unit(wanted)), 0.0) ** 3
    for n in range(count):
        room = crowd.contacts[n].gap * (1.0 if crowd.contacts[n].body == NOBODY else GENTLE)
        speed = min(speed, max(math.sqrt(2 * settings.acceleration * room) - creep, creep))
    _roll(crowd, settings, count, speed)
    return bool(base.speed == 0 and base.turn_rate == 0)


@jitable
def apply_action(crowd: Crowd, site: Site, settings: StepSettings) -> None:
    """Do as the action says. Nothing brakes for it: the robot stops dead against what it runs into."""
    me, base = crowd.bodies[ROBOT], crowd.base[0]
    count = find_contacts(crowd, site, ROBOT, _BLOCKING)
    _turn(base, settings, base.asked_turn)
    base.impact, base.struck = _roll(crowd, settings, count, base.asked_speed), NOBODY
    nearest, blocked = _BLOCKING, False
    for n in range(count):
        contact = crowd.contacts[n]
        ahead = dot(contact.normal, base.forward)
        if ahead > 0 and contact.gap < nearest * ahead:
            nearest, base.struck = contact.gap / ahead, contact.body
        if contact.body != NOBODY and ahead > 0.3:
            other, now = crowd.bodies[contact.body], crowd.clock[0].now
            blocked |= other.stalled > 1.0 or not other.walking or now < max(other.paused_until, other.yields_until)
    # As for the scripted robot, those who hold it up make way. It is never the one that must.
    me.stalled = me.stalled + _IMPATIENCE * settings.dt if blocked and base.speed < 2 * STOPPED else 0.0
    me.aim, me.pace, me.moving = base.forward, base.speed, base.speed > 2 * STOPPED
    me.rank, me.yields_until = ROBOT_RANK, 0.0


@jitable
def caution(offset: complex, velocity: complex) -> float:
    """The share of its speed that a `stopping` robot keeps for a walker at this offset and relative velocity."""
    distance = length(offset)
    if distance < PERSONAL_SPACE or dot(offset, velocity) < 0:
        return clamp((distance - PERSONAL_SPACE - 0.3) / 1.2, 0.0, 1.0)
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


@inline
def _turn(base: RobotBase, settings: StepSettings, rate: float) -> None:
    most = settings.turn_acceleration * settings.dt
    base.turn_rate += clamp(rate - base.turn_rate, -most, most)
    base.heading = (base.heading + base.turn_rate * settings.dt + math.pi) % math.tau - math.pi
    base.forward = direction(base.heading)


@inline
def _roll(crowd: Crowd, settings: StepSettings, count: int, speed: float) -> float:
    """Roll on as far as the contacts allow, and return the speed that they took away."""
    me, base, creep = crowd.bodies[ROBOT], crowd.base[0], settings.acceleration * settings.dt
    free = base.speed + clamp(speed - base.speed, -creep, creep)
    base.speed = free * free_share(crowd.contacts, count, base.forward * (free * settings.dt))
    me.velocity = base.forward * base.speed
    me.at += me.velocity * settings.dt
    me.guard = (base.speed + creep) ** 2 / (2 * settings.acceleration)
    return float(free - base.speed)
