"""One step of the robot on its wheels, whoever drives it."""

import math

from passerby.core.geometry import clamp, direction, length
from passerby.core.jit import inline
from passerby.sim.physics.contacts import free_share
from passerby.sim.robot.registry import accelerate
from passerby.sim.state import ROBOT, Crowd, RobotBase, StepSettings

STOPPED = 0.05  # m/s; a slower robot stands


@inline
def driving_time(metres: float, speed: float, acceleration: float) -> float:
    """The least time in which a robot with this top speed and acceleration drives so far from rest (s)."""
    if metres < speed * speed / (2 * acceleration):
        return math.sqrt(2 * metres / acceleration)
    return metres / speed + speed / (2 * acceleration)


@inline
def turn(base: RobotBase, settings: StepSettings, rate: float) -> None:
    """Turn for one step, at as near to `rate` (rad/s) as the drive can reach."""
    most = settings.turn_acceleration * settings.dt
    base.turn_rate += clamp(rate - base.turn_rate, -most, most)
    base.heading = (base.heading + base.turn_rate * settings.dt + math.pi) % math.tau - math.pi
    base.forward = direction(base.heading)


@inline
def roll(crowd: Crowd, settings: StepSettings, contacts: int, asked: complex) -> complex:
    """Move for one step, as far as the first `contacts` of `crowd.contacts` allow.

    `asked` is a velocity in the robot's frame. The result is the velocity that the robot would have had without the
    contacts, on the map.
    """
    me, base = crowd.bodies[ROBOT], crowd.base[0]
    free: complex = accelerate(settings.kinematics, base, settings, me.velocity * base.forward.conjugate(), asked)
    base.velocity = free * free_share(crowd.contacts, contacts, base.forward * (free * settings.dt))
    me.velocity, me.pace = base.forward * base.velocity, length(base.velocity)
    me.at += me.velocity * settings.dt
    return complex(base.forward * free)
